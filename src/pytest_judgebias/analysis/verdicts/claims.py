"""An expectation as a range that an interval must lie in."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ...study.catalogue import Meaning
from ...study.expectations import Expectation
from ..schema import Outcome
from ..stats.arrays import TINY
from ..stats.intervals import Bounds, Interval

LEAST_UNITS = 10

_MOST_GROWTH = 1000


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

    def outcome(self, bounds: Bounds) -> Outcome:
        if self.low + TINY < bounds[0] and bounds[1] < self.high - TINY:
            return "pass"
        return "fail" if bounds[1] < self.low or bounds[0] > self.high else "inconclusive"

    def growth_to_settle(self, estimate: Interval, alpha: float) -> float | None:
        """How many times the units it would take, were the estimate and the noise to stay as they are."""
        growth = max(1.1, LEAST_UNITS / estimate.fewest)
        while growth < _MOST_GROWTH:
            if self.outcome(estimate.bounds(alpha, growth)) != "inconclusive":
                return growth
            growth *= 1.15
        return None
