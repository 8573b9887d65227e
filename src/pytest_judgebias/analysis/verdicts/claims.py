"""An expectation as a range that an interval must lie in."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

from ...study.catalogue import Meaning
from ...study.expectations import Expectation
from ..schema import Outcome
from ..stats.arrays import TINY
from ..stats.intervals import Bounds, Interval, Linear, critical

LEAST_UNITS = 10

_MOST_GROWTH = 1000
_POWER = 0.8


@dataclass(frozen=True)
class Claim:
    low: float
    high: float
    alpha: float  # the chance that one bound is wrong
    denies_bias: bool  # a judge that ignores everything would meet it

    @classmethod
    def of(cls, expectation: Expectation, meaning: Meaning) -> Claim:
        value, margin = expectation.value, expectation.margin
        low, high, alpha = {
            "positive": (0, math.inf, 0.025),
            "negative": (-math.inf, 0, 0.025),
            "within": (value - margin, value + margin, 0.05),
            "no_worse_than": (-math.inf, margin, 0.05),
            "at_least": (value, math.inf, 0.05),
            "at_most": (-math.inf, value, 0.05),
        }[expectation.test]
        one_sided = expectation.test in ("at_least", "at_most")
        includes_zero = low <= 0 <= high if one_sided else low < 0 < high
        return cls(low, high, alpha, meaning.is_bias and includes_zero)

    @property
    def direction(self) -> int:
        """1 where it only caps the effect, −1 where it only sets a floor, and otherwise 0."""
        return math.isinf(self.low) - math.isinf(self.high)

    @property
    def margin(self) -> float:
        """The size of its furthest limit."""
        return max(abs(limit) for limit in (self.low, self.high) if math.isfinite(limit))

    def outcome(self, bounds: Bounds) -> Outcome:
        if self.low + TINY < bounds[0] and bounds[1] < self.high - TINY:
            return "pass"
        return "fail" if bounds[1] < self.low or bounds[0] > self.high else "inconclusive"

    def ripeness(self, estimate: Interval) -> Bounds:
        """The units so far, as a multiple of those at which a fair judge passes four times in five.

        It reads the spread alone, never the estimate. Where few scores move, the interval is much wider
        than the standard error suggests, so there is a lower and an upper figure.
        """
        room = self.margin if self.direction else (self.high - self.low) / 2
        z, (low, high) = critical(math.inf, self.alpha), estimate.bounds(self.alpha)
        enough = room / (z + self._luck)
        from_interval = (high - low) / 2 / critical(estimate.df, self.alpha)
        hopeful = estimate.se if isinstance(estimate, Linear) and any(estimate.reach) else from_interval
        return (enough / max(from_interval, TINY)) ** 2, (enough / max(hopeful, TINY)) ** 2

    def growth_to_settle(self, estimate: Interval, alpha: float) -> float | None:
        """How many times the units it would take, were the estimate and the noise to stay as they are."""
        return _least_growth(estimate, lambda by: self.outcome(estimate.bounds(alpha, by)) != "inconclusive")

    def growth_to_pass(self, estimate: Interval, alpha: float) -> float | None:
        """How many times the units would pass four times in five, were the added ones to have no effect."""

        def passes(growth: float) -> bool:
            low, high = estimate.bounds(alpha, growth)
            diluted = estimate.value * (1 / growth - 1)
            luck = self._luck * estimate.se * math.sqrt(growth - 1) / growth
            return self.outcome((low + diluted - luck, high + diluted + luck)) == "pass"

        return _least_growth(estimate, passes)

    @property
    def _luck(self) -> float:
        """In standard errors, how far toward a limit a fair judge's estimate lies at worst, 4 times in 5."""
        return critical(math.inf, (1 - _POWER) / (1 if self.direction else 2))


def _least_growth(estimate: Interval, suffices: Callable[[float], bool]) -> float | None:
    growth = max(1.1, LEAST_UNITS / estimate.fewest)
    while growth < _MOST_GROWTH:
        if suffices(growth):
            return growth
        growth *= 1.15
    return None
