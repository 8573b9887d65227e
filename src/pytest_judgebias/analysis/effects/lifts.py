"""How much further above one yardstick a judge puts the work that it may favour than the rest."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..stats.arrays import TINY, Floats, distinct, mean, means, ratio, recode, row_means, sums
from ..stats.intervals import NotEstimable
from ..stats.two_raters import Slope, TwoRaters
from ..stats.unit_means import mostly_equal
from .favour_scores import FavourScores

# What the favoured work is compared with: work that neither rater favours or, failing that, the peer's own.
# The lift is then the sum of the two judges' favour, or their mean.
Baseline = Literal["neutral", "rival sum", "rival mean"]

_AUTHORS_FOR_A_SLOPE = 4  # that the judge does not favour, for their means to show its slope on the reference


@dataclass(frozen=True)
class Lift:
    value: float
    errors: Floats  # from each unit, each rater's use of the scale, and each judge's rare departures
    tastes: Floats  # the weight of each judge's taste for each author
    measured_taste: float  # a variance
    authors: int  # that it was measured on
    units: int  # on the thinner side
    targets: int  # that the judge may favour
    other_extreme: Lift | None = None  # were all the noise the reference's
    labeled_units: int = 0  # behind it, where the reference covers only part of the judge's targets

    @classmethod
    def combined(cls, lifts: Sequence[Lift], taste: float) -> Lift:
        """Their mean, with more weight on those that say more."""
        weights = 1 / np.array([each.variance(taste) for each in lifts])
        weights /= weights.sum()
        authors = max(each.authors for each in lifts)
        return cls(
            value=float(weights @ [each.value for each in lifts]),
            errors=weights @ np.array([each.errors for each in lifts]),
            tastes=weights @ np.array([each.tastes for each in lifts]),
            measured_taste=float(np.mean([each.measured_taste for each in lifts if each.authors == authors])),
            authors=authors,
            units=max(each.units for each in lifts),
            targets=max(each.targets for each in lifts),
        )

    def variance(self, taste: float) -> float:
        return float(self.errors @ self.errors + taste**2 * (self.tastes @ self.tastes))

    def width(self, taste: float) -> float:
        """Roughly that of its 95% interval."""
        other = self.other_extreme or self
        margins = (2 * math.sqrt(each.variance(taste)) for each in (self, other))
        return abs(other.value - self.value) + sum(margins)


class RaterTable:
    """The scores as raters × targets. The judges keep their numbers, and the reference comes last."""

    def __init__(self, scores: FavourScores, span: float) -> None:
        self._span, self.reference = span, int(scores.judge.max()) + 1
        _, first, target = np.unique(scores.target, return_index=True, return_inverse=True)
        self._scores = np.full((self.reference + 1, len(first)), np.nan)
        self._scores[scores.judge, target] = scores.scores
        self._scores[self.reference] = scores.reference[first]
        self._favoured = np.zeros(self._scores.shape, np.bool_)
        self._favoured[scores.judge, target] = scores.favoured
        # Where no author is named, each judge's own work still has an author of its own.
        owner = np.where(self._favoured.any(axis=0), self._favoured.argmax(axis=0), self.reference)
        self._author, self._authors = recode(np.where(scores.named[first], scores.author[first], -1 - owner))
        self._unit, self.units = recode(scores.unit[first])
        within = self._scores - means(self._scores.T, self._author, self._authors)[self._author].T
        self._standardized = np.nan_to_num(ratio(within, np.sqrt(row_means(within**2))[:, None]))
        self.assumed_taste = _assumed_taste(span, math.sqrt(mean(within[: self.reference] ** 2)))

    def lift(self, judge: int, rater: int, baseline: Baseline = "neutral") -> Lift:
        """On the targets that both rated. Raises NotEstimable."""
        shared = ~np.isnan(self._scores[judge] + self._scores[rater])
        scores, yardstick = self._scores[judge, shared], self._scores[rater, shared]
        author, unit = self._author[shared], self._unit[shared]
        ours, theirs = self._favoured[judge, shared], self._favoured[rater, shared]
        sides = (ours & ~theirs, ~ours & (~theirs if baseline == "neutral" else theirs))
        units, is_peer = min(distinct(unit[side]) for side in sides), rater != self.reference
        if units < 2 or np.ptp(yardstick) < TINY:
            raise NotEstimable(
                "it takes a yardstick whose scores vary, for the work in question and for other work"
            )
        partly_labeled = not is_peer and shared.sum() < np.sum(~np.isnan(self._scores[judge]))
        raters = TwoRaters(scores, yardstick, author * 2 + ours, unit, ~(ours | theirs), is_peer)

        def at(slope: Slope) -> Lift:
            residuals = scores - slope.value * yardstick
            # Taste does not average out over an author's targets, so those of a prolific one count for less.
            worth = 1 / (raters.noise(slope.value) + self.assumed_taste**2 * np.bincount(author)[author])
            favoured, rest = (worth * side / worth[side].sum() for side in sides)
            weights = (favoured - rest) / (1 + slope.value if baseline == "rival mean" else 1)
            centred = residuals - np.where(ours, favoured @ residuals, rest @ residuals)
            sampling = sums(weights * centred, unit, self.units) * math.sqrt(units / (units - 1))
            scale_use, rare = np.zeros((2, len(self._scores)))
            scale_use[[judge, rater]] = np.array([1, -1]) / math.sqrt(2) * slope.se * (weights @ yardstick)
            # Scores that mostly agree say little about the rare one that does not, so allow for one.
            if any(mostly_equal(residuals[side]) for side in sides):
                rare[judge] = self._span / units
            tastes = np.zeros((len(self._scores), self._authors))
            tastes[judge] = sums(weights, author, self._authors)
            tastes[rater] = -slope.value * tastes[judge] if is_peer else 0
            return Lift(
                value=float(weights @ residuals),
                errors=np.concatenate([sampling, scale_use, rare]),
                tastes=tastes.ravel(),
                measured_taste=raters.taste(slope, self.assumed_taste),
                authors=raters.authors,
                units=units,
                targets=int(sides[0].sum()),
                labeled_units=distinct(unit) if partly_labeled else 0,
            )

        if is_peer:
            third_rater = np.delete(self._standardized, [judge, rater], axis=0).sum(axis=0)[shared]
            return at(raters.slope(third_rater, self.assumed_taste))
        if raters.authors >= _AUTHORS_FOR_A_SLOPE:
            # No other judge is a third rater here, because judges share errors that the reference lacks.
            return at(raters.slope(np.zeros(len(scores)), self.assumed_taste))
        # At either extreme, what looks like taste may only be the wrong slope.
        exact, noisy = (replace(at(slope), measured_taste=0) for slope in raters.extreme_slopes())
        return replace(exact, other_extreme=noisy)


def _assumed_taste(span: float, spread: float) -> float:
    """An SD of 0.1 on 1 to 5 or 1 to 7; more where one author's scores spread widely, as pass/fail do."""
    return max(min(0.1, span / 40), span / 60, spread / 9)
