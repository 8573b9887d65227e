"""Means over independent units, and their sums and differences."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .arrays import TINY, Codes, Floats, means
from .intervals import Bounds, Interval, Linear, NotEstimable, SizeGap

_STILL = 0.01  # of the extent: a smaller difference is no move


@dataclass(frozen=True)
class Units:
    """The independent unit of each value."""

    codes: Codes
    size: int  # in the whole experiment
    noun: str  # "prompt", "target" or "pair"

    def __getitem__(self, chosen: slice | np.ndarray) -> Units:
        return Units(self.codes[chosen], self.size, self.noun)


def mostly_equal(values: Floats, tolerance: float = TINY) -> bool:
    known = np.sort(values[~np.isnan(values)])
    return len(known) > 0 and 2 * np.sum(np.abs(known - known[len(known) // 2]) <= tolerance) > len(known)


def unit_mean(values: Floats, units: Units, ends: Bounds, alike: bool) -> Linear:
    """The mean of the units' means, ignoring NaN.

    Values that are mostly `alike` say little about the rare one that is not, so the bounds then allow for
    one more toward either of the `ends` of the possible range.
    """
    by_unit = means(values, units.codes, units.size)
    seen = ~np.isnan(by_unit)
    count = int(seen.sum())
    if count < 2:
        raise NotEstimable(
            f"{'only one' if count else 'no'} {units.noun} has the usable scores that it needs"
        )
    value = float(by_unit[seen].mean())
    influence = np.where(seen, by_unit - value, 0) / math.sqrt(count * (count - 1))
    extent = (max(value - ends[0], 0), max(ends[1] - value, 0))
    share = count / int(np.sum(~np.isnan(values)))  # of a unit that one value makes up
    if share < 1 and mostly_equal(by_unit):
        share, alike = 1, True
    return Linear(
        value=value,
        se=float(np.linalg.norm(influence)),
        df=count - 1,
        units=count,
        fewest=count,
        influence=influence,
        weights=seen / count**2,
        extent=extent,
        reach=_reach((extent[0] * share, extent[1] * share), by_unit[seen]) if alike else (0, 0),
        skew=clear_skew(influence, count),
    )


def with_influence(estimate: Linear, value: float, influence: Floats) -> Linear:
    """Another statistic of the same units."""
    se = float(np.linalg.norm(influence))
    return replace(estimate, value=value, se=se, influence=influence, extent=(0, 0), reach=(0, 0), skew=0)


def difference(first: Linear, second: Linear) -> Linear:
    return weighted_sum([first, second], [1, -1])


def pool(estimates: Sequence[Linear]) -> Linear:
    """The mean of the judges' estimates. It describes these judges, so their differences are not error."""
    pooled = weighted_sum(estimates, [1 / len(estimates)] * len(estimates))
    return replace(pooled, fewest=min(pooled.units, sum(each.fewest for each in estimates)))


def size_gap(first: Interval, second: Interval) -> SizeGap:
    paired = None
    se = math.hypot(first.se, second.se)
    if isinstance(first, Linear) and isinstance(second, Linear):
        paired = difference(first, second), weighted_sum([first, second], [1, 1])
        se = paired[first.value * second.value < 0].se
    return SizeGap(
        value=abs(first.value) - abs(second.value),
        se=se,
        df=min(first.df, second.df),
        units=min(first.units, second.units),
        fewest=min(first.fewest, second.fewest),
        first=first,
        second=second,
        paired=paired,
    )


def weighted_sum(terms: Sequence[Linear], factors: Sequence[float]) -> Linear:
    if len(terms) == 1:
        return terms[0]
    influence = np.array(factors) @ np.array([term.influence for term in terms])
    df, units, weights = min(term.df for term in terms), max(term.units for term in terms), None
    extent = _distances([term.extent for term in terms], factors)
    reach = _distances([term.reach for term in terms], factors)
    if terms[0].weights is not None:
        weights = np.square(factors) @ np.array([term.weights for term in terms])
        df = max(round(float(weights.sum() ** 2 / (weights @ weights)), 6) - 1, 1)  # Satterthwaite
        units = int(np.count_nonzero(weights))
        if mostly_equal(influence[weights > 0], TINY / units):
            reach = _reach(extent, influence[weights > 0] * math.sqrt(units * (units - 1)))
    alternative = None
    if any(term.alternative for term in terms):
        alternative = weighted_sum([term.alternative or term for term in terms], factors)
    return Linear(
        value=sum(factor * term.value for factor, term in zip(factors, terms, strict=True)),
        se=float(np.linalg.norm(influence)),
        df=df,
        units=units,
        fewest=min(term.fewest for term in terms),
        note=next((term.note for term in terms if term.note), ""),
        influence=influence,
        weights=weights,
        extent=extent,
        reach=reach,
        skew=0 if weights is None else clear_skew(influence, df + 1),
        alternative=alternative,
    )


def _reach(extent: Bounds, values: Floats) -> Bounds:
    """The more units move, the better they show their spread. So it shrinks, down to one typical move."""
    moves = np.abs(values - np.partition(values, len(values) // 2)[len(values) // 2])
    moves = moves[moves > _STILL * max(extent)]
    if not len(moves):
        return extent
    unseen, typical = 1 - 2 * len(moves) / len(values), math.sqrt(moves @ moves / len(moves))
    below, above = (min(end, max(end * unseen, typical)) for end in extent)
    return below, above


def clear_skew(influence: Floats, count: float) -> float:
    """The units' skewness, where it is over twice its standard error for normal data."""
    squares = influence * influence
    variance = float(squares.sum())
    skew = float(squares @ influence) * math.sqrt(count / variance**3) if variance > TINY**2 else 0
    return skew if abs(skew) > 2 * math.sqrt(6 / count) else 0


def _distances(distances: Sequence[Bounds], factors: Sequence[float]) -> Bounds:
    """How far one unit can move a weighted sum down and up: no further than it can move one term."""
    down = up = 0.0
    for (below, above), factor in zip(distances, factors, strict=True):
        down += abs(factor) * (below if factor > 0 else above)
        up += abs(factor) * (above if factor > 0 else below)
    most = max(map(max, distances))
    return min(down, most), min(up, most)
