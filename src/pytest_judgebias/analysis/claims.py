"""An expectation as a range that an interval must lie in."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ..study.expectations import Expectation
from .arrays import TINY
from .intervals import Bounds, Interval
from .schema import Outcome

LEAST_UNITS = 10

_MOST_GROWTH = 1000
# For these, zero is not what an unbiased judge shows.
NOT_BIASES = ("agreement", "discrimination_kept", "recognition_link", "bias_removed")


@dataclass(frozen=True)
class Claim:
    low: float
    high: float
    alpha: float  # the chance that one bound is wrong
    denies_bias: bool  # a judge that ignores everything would meet it

    @classmethod
    def of(cls, expectation: Expectation) -> Claim:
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
        is_bias = expectation.effect.name not in NOT_BIASES
        return cls(low, high, alpha, is_bias and includes_zero)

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
