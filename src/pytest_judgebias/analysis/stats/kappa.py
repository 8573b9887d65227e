"""Cohen's kappa between two raters, with an interval over independent units.

The interval is a Bayesian bootstrap. As in Clopper and Pearson's interval for a share, each bound allows for
one more unit that speaks against it, so that it holds with few units, rare failures or no disagreement.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from .arrays import TINY, Codes, Floats, distinct, indicators, recode, sums
from .intervals import Bounds, Interval, NotEstimable, critical
from .unit_means import Units, mostly_equal

_DRAWS = 4000
_MOST_UNITS = 400  # more are merged, which keeps them independent and the work bounded
_SMALLEST_TAIL = 0.005  # that the draws can show; the bounds are extrapolated beyond it
_PSEUDO_UNIT = 0.5
_SQUARED_GAP = np.array([[0, 0, 1], [0, -2, 0], [1, 0, 0]])  # (a − b)², from (1, a, a²) and (1, b, b²)


@dataclass(frozen=True)
class RatingPairs:
    """Two raters' scores. The weights of one target's pairs add up to one."""

    first: Floats
    second: Floats
    weight: Floats
    units: Units

    def rounded(self, steps: Sequence[float]) -> RatingPairs:
        """Each score as the index of its nearest step. One midway between two counts half for each."""
        middles = np.add(steps[1:], steps[:-1]) / 2
        first, second = (
            np.concatenate([np.searchsorted(middles, scores + nudge * TINY) for nudge in nudges]) * 1.0
            for scores, nudges in ((self.first, (-1, -1, 1, 1)), (self.second, (-1, 1, -1, 1)))
        )
        units = replace(self.units, codes=np.tile(self.units.codes, 4))
        return RatingPairs(first, second, np.tile(self.weight / 4, 4), units)


@dataclass(frozen=True, kw_only=True, eq=False)
class Kappa(Interval):
    lower: Floats  # draws, with a pseudo-unit on which the raters disagree
    upper: Floats  # and with one on which they agree

    def bounds(self, alpha: float, growth: float = 1) -> Bounds:
        shown = max(alpha, _SMALLEST_TAIL)
        # Like t against z, since a bootstrap of few units understates their spread.
        stretch = critical(self.df * growth, alpha) / max(critical(math.inf, shown), TINY) / math.sqrt(growth)
        below = max(self.value - float(self.lower[round(shown * _DRAWS)]), 0)
        above = max(float(self.upper[-1 - round(shown * _DRAWS)]) - self.value, 0)
        return max(self.value - below * stretch, -1), min(self.value + above * stretch, 1)


def kappa(raters: Sequence[RatingPairs], ends: Bounds, categories: int = 0) -> Kappa:
    """The mean kappa of some pairs of raters, whose units are shared.

    With `categories`, scores are indexes and any two differ equally. Otherwise the weights are quadratic,
    which needs no categories, and `ends` are those of the scale.
    """
    unit, count = recode(np.concatenate([pairs.units.codes for pairs in raters]))
    if count < 2:
        raise NotEstimable(f"{'only one' if count else 'no'} {raters[0].units.noun} has both scores")
    starts = np.cumsum([len(pairs.weight) for pairs in raters])[:-1]
    fits = [
        _Fit(pairs, codes % _MOST_UNITS, min(count, _MOST_UNITS), ends, categories)
        for pairs, codes in zip(raters, np.split(unit, starts), strict=True)
    ]
    lower, upper = (
        np.sort(np.mean(each, axis=0)) for each in zip(*(fit.draws() for fit in fits), strict=True)
    )
    return Kappa(
        value=float(np.mean([fit.value for fit in fits])),
        se=float(lower.std() + upper.std()) / 2,
        df=count - 1,
        units=count,
        fewest=count,
        lower=lower,
        upper=upper,
    )


def confusion(pairs: RatingPairs, categories: int) -> Floats:
    """Of rounded pairs: `[first][second]`, in targets."""
    from sklearn.metrics import confusion_matrix

    first, second = pairs.first.astype(int), pairs.second.astype(int)
    return np.asarray(confusion_matrix(first, second, labels=range(categories), sample_weight=pairs.weight))


class _Fit:
    """Kappa is a function of a few sums, so a draw only weighs each unit's sums anew."""

    def __init__(self, pairs: RatingPairs, unit: Codes, units: int, ends: Bounds, categories: int) -> None:
        self._pairs, self._ends, self._categories = pairs, ends, categories
        self._gaps = 1 - np.eye(categories) if categories else _SQUARED_GAP
        self._sums = sums(self._terms(pairs.first, pairs.second) * pairs.weight[:, None], unit, units)
        both = np.concatenate([pairs.first, pairs.second])
        if np.ptp(both) < TINY:
            raise NotEstimable("both sides give every target the same score, so any agreement may be chance")
        self.value = float(self._kappa(self._sums.sum(axis=0, keepdims=True))[0])

    def draws(self) -> tuple[Floats, Floats]:
        weights, extra = _random_weights()
        totals = weights[:, : len(self._sums)] @ self._sums
        typical, rare = self._typical_and_rare()
        apart = self._terms(np.array([typical, rare]), np.array([rare, typical])).mean(axis=0)
        together = self._terms(np.array([rare]), np.array([rare]))[0]
        against, whole = self._pseudo_sizes()
        return (
            self._kappa(totals + np.outer(extra, against * apart)),
            self._kappa(totals + np.outer(extra, whole * together)),
        )

    def _typical_and_rare(self) -> Bounds:
        """Scores that crowd on one value say nothing of how far off the next may be."""
        both = np.concatenate([self._pairs.first, self._pairs.second])
        if self._categories:
            counts = np.bincount(both.astype(int), np.tile(self._pairs.weight, 2))
            seen = np.flatnonzero(counts)
            order = seen[np.argsort(counts[seen], kind="stable")]
            return float(order[-1]), float(order[0])
        lower, middle, upper = np.quantile(both, (0.25, 0.5, 0.75)).tolist()
        ends = self._ends if mostly_equal(both) else (float(both.min()), float(both.max()))
        return (upper, ends[0]) if middle - ends[0] >= ends[1] - middle else (lower, ends[1])

    def _pseudo_sizes(self) -> Bounds:
        """In targets, of the one that disagrees and of a whole unit.

        The fewer units show any disagreement, the likelier it is that a whole one will be next.
        """
        pairs = self._pairs
        units = distinct(pairs.units.codes)
        flawless = 1 - distinct(pairs.units.codes[np.abs(pairs.first - pairs.second) > TINY]) / units
        whole = float(pairs.weight.sum()) / units
        return 1 + (whole - 1) * flawless, whole

    def _terms(self, first: Floats, second: Floats) -> Floats:
        """For each pair: 1, its disagreement, and what each side adds to the disagreement by chance."""
        if self._categories:
            a, b = (indicators(each.astype(np.intp), self._categories) for each in (first, second))
        else:
            low, high = self._ends
            a, b = (np.vander((each - low) / (high - low), 3, increasing=True) for each in (first, second))
        return np.column_stack([np.ones(len(a)), np.sum(a @ self._gaps * b, axis=1), a, b])

    def _kappa(self, totals: Floats) -> Floats:
        a, b = np.hsplit(totals[:, 2:], 2)
        by_chance = np.sum(a @ self._gaps * b, axis=1) / totals[:, 0]
        value: Floats = 1 - totals[:, 1] / np.maximum(by_chance, TINY**2)
        return value


@lru_cache(maxsize=1)
def _random_weights() -> tuple[Floats, Floats]:
    """The units' and the pseudo-unit's. NumPy promises that this generator's stream never changes."""
    rng = np.random.RandomState(0)
    return rng.standard_exponential((_DRAWS, _MOST_UNITS)), rng.standard_gamma(_PSEUDO_UNIT, _DRAWS)
