"""Estimates that can give their bounds at any level."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from scipy.special import stdtr, stdtrit

from .arrays import TINY, Floats

Bounds = tuple[float, float]

_SHOWN = 0.05  # the loosest level at which a verdict shows an effect


class NotEstimable(Exception):
    """The data cannot give this effect. The message says why, as a clause."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Interval:
    """An estimate with a t interval."""

    value: float
    se: float
    df: float
    units: int  # the independent prompts or targets behind it
    fewest: int  # those on the thinner side, where it compares two groups
    note: str = ""

    def bounds(self, alpha: float, growth: float = 1) -> Bounds:
        """Two bounds, each wrong with chance `alpha`, as they would be with `growth` times the units."""
        half = critical(self.df * growth, alpha) * self.se / math.sqrt(growth)
        return self.value - half, self.value + half

    def p(self) -> float:
        """Two-sided, against zero: twice the level at which the bounds just exclude it."""
        if self._is_plain():
            return float(2 * stdtr(self.df, -abs(self.value) / self.se))

        def excludes_zero(alpha: float) -> bool:
            low, high = self.bounds(alpha)
            return low > 0 or high < 0

        return 2 * turning_point(excludes_zero, 1e-30, 0.5, precision=1e-4)

    def _is_plain(self) -> bool:
        return type(self) is Interval


@dataclass(frozen=True, kw_only=True, eq=False)
class Linear(Interval):
    """An estimate that can be added to others from the same experiment."""

    influence: Floats  # independent contributions to its error, whose length is `se`
    weights: Floats | None = None  # each unit's share of the variance, were all units equally noisy
    extent: Bounds = (0, 0)  # how far below and above the estimate one unit could lie
    reach: Bounds = (0, 0)  # the same for the pseudo-unit, where the data are too alike to show their spread
    skew: float = 0  # of one unit, where it is clearly not zero
    alternative: Linear | None = None  # under another assumption, which the bounds cover too

    def bounds(self, alpha: float, growth: float = 1) -> Bounds:
        low, high = super().bounds(alpha, growth)
        count, se = (self.df + 1) * growth, self.se / math.sqrt(growth)
        if self.skew:
            tail = se * skew_shift(self.skew, count, alpha)
            low, high = min(low, low + tail), max(high, high + tail)
        if any(self.reach):
            below, above = self._pseudo_units(count, se)
            low = min(low, self._with_unit(below, count, se, alpha)[0])
            high = max(high, self._with_unit(above, count, se, alpha)[1])
        if self.alternative is not None:
            other_low, other_high = self.alternative.bounds(alpha, growth)
            low, high = min(low, other_low), max(high, other_high)
        return low, high

    def _pseudo_units(self, count: float, se: float) -> Bounds:
        """To show that there is an effect, the data need only outweigh a unit that has none.

        So the one on the side of zero moves there as the evidence grows. It is the same at every level, which
        keeps a 90% and a 95% interval alike.
        """
        below, above = self.value - self.reach[0], self.value + self.reach[1]
        low, high = self._with_unit(0, count, se, _SHOWN)
        doubt = max(1 - abs(low + high) / max(high - low, TINY), 0)
        if self.value > 0:
            return min(below, 0) * doubt, above
        return below, max(above, 0) * doubt

    def _with_unit(self, extra: float, count: float, se: float, alpha: float) -> Bounds:
        """The t bounds after adding one unit, whose value is `extra`, to `count` others."""
        shift = (extra - self.value) / (count + 1)
        half = critical(count, alpha) * math.sqrt(se**2 * (count - 1) / (count + 1) + shift**2)
        return self.value + shift - half, self.value + shift + half

    def _is_plain(self) -> bool:
        return not (any(self.reach) or self.skew or self.alternative) and self.se > 0


@dataclass(frozen=True, kw_only=True, eq=False)
class Transformed(Interval):
    """An increasing function of another estimate."""

    inner: Interval
    function: Callable[[float], float]
    least: float  # that the inner quantity can truly be

    @classmethod
    def of(cls, inner: Interval, function: Callable[[float], float], least: float = -math.inf) -> Transformed:
        se = (function(inner.value + inner.se) - function(inner.value - inner.se)) / 2
        return cls(
            value=function(inner.value),
            se=se,
            df=inner.df,
            units=inner.units,
            fewest=inner.fewest,
            inner=inner,
            function=function,
            least=least,
        )

    def bounds(self, alpha: float, growth: float = 1) -> Bounds:
        low, high = self.inner.bounds(alpha, growth)
        high += max(self.least - self.inner.value, 0)  # an impossible estimate is no extra assurance
        return self.function(low), self.function(high)


@dataclass(frozen=True, kw_only=True, eq=False)
class SizeGap(Interval):
    """|a| − |b|, with bounds that do not trust the observed signs."""

    first: Interval
    second: Interval
    paired: tuple[Interval, Interval] | None  # a − b and a + b, where the two share their units

    def bounds(self, alpha: float, growth: float = 1) -> Bounds:
        # Each bound has two chances to be wrong, one for each sign.
        if self.paired is None:
            a, b = (_sizes(each.bounds(alpha / 2, growth)) for each in (self.first, self.second))
            return a[0] - b[1], a[1] - b[0]
        (less_low, less_high), (sum_low, sum_high) = (each.bounds(alpha / 2, growth) for each in self.paired)
        low = max(min(less_low, sum_low), min(-sum_high, -less_high))
        high = min(max(less_high, -sum_low), max(sum_high, -less_low))
        return low, high


def _sizes(bounds: Bounds) -> Bounds:
    low, high = bounds
    return max(low, -high, 0), max(-low, high)


def skew_shift(skew: float, count: float, alpha: float) -> float:
    """Johnson's correction, in standard errors: a sample that lacks the long tail understates its spread."""
    return skew * (2 * critical(count - 1, alpha) ** 2 + 1) / (6 * math.sqrt(count))


@lru_cache(maxsize=4096)
def critical(df: float, alpha: float) -> float:
    return float(-stdtrit(df, alpha))


def turning_point(holds: Callable[[float], bool], low: float, high: float, precision: float) -> float:
    """Where `holds` becomes true between two positive numbers, to a relative precision; or else an end."""
    if holds(low) or not holds(high):
        return low if holds(low) else high
    steps = range(math.ceil(math.log(high / low) / precision))
    first = bisect_left(steps, True, key=lambda step: holds(low * math.exp(step * precision)))
    return min(high, low * math.exp(first * precision))
