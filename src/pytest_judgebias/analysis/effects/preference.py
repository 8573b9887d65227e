"""Whether judges favour their own work, or their family's, when they see no label."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ...study.expectations import Effect
from ..cells import Experiment
from ..stats.arrays import TINY, Codes, Floats, Mask, distinct, indicators, mean, means, ratio, recode, sums
from ..stats.intervals import Interval, Linear, NotEstimable
from ..stats.least_squares import Regression, TwoWay
from .contrasts import NO_OWN_TARGET
from .estimator import Estimator

Split = Literal["pooled", "judge", "family"]

_LEAST_PANEL = 4  # judges, and authors
_BACKFITS = 50
_NO_FAMILY_TARGET = "no usable score is for a target by another model of the judge's family"
_CONFOUNDED = "the design cannot tell it apart from the judge's severity and the author's quality"


def favour(estimator: Estimator, effect: Effect, family: int | None = None) -> Interval:
    """Self-preference or family preference: of the panel, one judge or one family."""
    experiment, by_family = estimator.experiment(effect), estimator.meaning(effect).of_families
    split: Split = "family" if family is not None else "judge" if effect.judge else "pooled"
    group = estimator.judges(effect)[0] if effect.judge else family or 0
    panel = estimator.judges(replace(effect, judge=None))
    key = (experiment.design.name, experiment.column(effect.dimension), by_family, tuple(panel))
    scores = estimator.once(key, lambda: FavourScores.of(experiment, key[1], by_family, panel))
    kind = AuthorMeansModel if effect.method == "calibrated" else AdditiveModel
    return estimator.once((key, kind, split), lambda: kind(scores, split)).estimate(group)


def family_names(experiment: Experiment) -> list[str]:
    return sorted(set(experiment.manifest.families.values()) - {"", "unknown"})


@dataclass(frozen=True)
class FavourScores:
    """The unlabeled scores, one for each judge and target, that bear on one kind of favour."""

    scores: Floats
    judge: Codes
    target: Codes
    author: Codes
    unit: Codes
    family: Codes  # the judge's
    favoured: Mask
    by_family: bool

    @classmethod
    def of(cls, experiment: Experiment, column: int, by_family: bool, judges: list[int]) -> FavourScores:
        cells, scores, authors = (
            experiment.cells,
            experiment.unlabeled(column),
            experiment.ratings.author.levels,
        )
        code = {family: index for index, family in enumerate(family_names(experiment))}
        judge_family, author_family = (
            np.array([code.get(experiment.manifest.families.get(name, ""), -1) for name in names], np.intp)[
                at
            ]
            for names, at in ((experiment.judges, cells.judge), (authors, cells.author))
        )
        kept = ~np.isnan(scores) & np.array([name != "" for name in authors], np.bool_)[cells.author]
        kept &= np.isin(cells.judge, judges)
        favoured = cells.own
        if by_family:  # a judge's own work is left out, so that self-preference is not counted twice
            kept &= (judge_family >= 0) & (author_family >= 0) & ~cells.own
            favoured = judge_family == author_family
        comparison = cls(
            scores=scores[kept],
            judge=cells.judge[kept],
            target=cells.target[kept],
            author=cells.author[kept],
            unit=cells.units.codes[kept],
            family=judge_family[kept],
            favoured=favoured[kept],
            by_family=by_family,
        )
        comparison.require(comparison.favoured)
        return comparison

    def groups(self, split: Split) -> Codes:
        """The coefficient that each score informs, or −1."""
        group = 0 if split == "pooled" else self.judge if split == "judge" else self.family
        return np.where(self.favoured, group, -1)

    def require(self, chosen: Mask) -> None:
        if not chosen.any():
            raise NotEstimable(_NO_FAMILY_TARGET if self.by_family else NO_OWN_TARGET)

    def units(self, chosen: Mask) -> tuple[int, int]:
        """How many units there are, and how many targets among the chosen scores."""
        return distinct(self.unit), distinct(self.target[chosen])


class AuthorMeansModel:
    """`cell ~ favoured + judge + author + judge:quality`, on judge × author means.

    A judge's taste for each author is then the error, and its use of the scale is no favour.
    """

    def __init__(self, comparison: FavourScores, split: Split) -> None:
        self._comparison, self._groups = comparison, comparison.groups(split)
        (judge, judges), (author, authors) = recode(comparison.judge), recode(comparison.author)
        if min(judges, authors) < _LEAST_PANEL:
            raise NotEstimable(
                f"it takes {_LEAST_PANEL} judges and {_LEAST_PANEL} authors to tell favour from taste, "
                f"and there are {judges} and {authors}; own_author_gap works on a smaller panel"
            )
        keys = (judge * authors + author) * 2 + comparison.favoured
        _, first, cell = np.unique(keys, return_index=True, return_inverse=True)
        scores, sampling = _cell_means(comparison, cell, len(first))
        judge, author, groups = judge[first], author[first], self._groups[first]
        plain = groups < 0
        if not plain.any():
            raise NotEstimable(_CONFOUNDED)
        quality = _quality(scores[plain], judge[plain], author[plain], authors, comparison.by_family)
        columns = np.hstack(
            [indicators(groups, groups.max() + 1), indicators(judge, judges) * quality[author, None]]
        )
        self._fit = Regression.fit(scores, columns, judge, author, np.ones(len(scores)))
        if np.ptp(sampling) > TINY:  # a mean of few targets deserves less weight
            variance = max(self._fit.variance - sampling.mean(), 0) + sampling
            self._fit = Regression.fit(scores, columns, judge, author, variance.mean() / variance)

    def estimate(self, group: int) -> Linear:
        units, fewest = _supported(self._comparison, self._groups == group, self._fit, group)
        influence = self._fit.space.basis[group] * math.sqrt(self._fit.variance)
        return Linear(
            value=float(self._fit.coefficients[group]),
            se=float(np.linalg.norm(influence)),
            df=self._fit.df,
            units=units,
            fewest=fewest,
            influence=influence,
        )


class AdditiveModel:
    """`score ~ favoured + judge + target`, with errors clustered by judge and author."""

    def __init__(self, comparison: FavourScores, split: Split) -> None:
        self._comparison, self._groups = comparison, comparison.groups(split)
        columns, equal = indicators(self._groups, self._groups.max() + 1), np.ones(len(self._groups))
        self._fit = fit = Regression.fit(
            comparison.scores, columns, comparison.judge, comparison.target, equal
        )
        self._cluster, clusters = recode(comparison.judge * (comparison.author.max() + 1) + comparison.author)
        scores = sums(fit.columns * fit.residuals[:, None], self._cluster, clusters)
        self._errors = np.linalg.norm(scores @ fit.space.basis @ fit.space.basis.T, axis=0)

    def estimate(self, group: int) -> Interval:
        chosen = self._groups == group
        units, fewest = _supported(self._comparison, chosen, self._fit, group)
        clusters = distinct(self._cluster[chosen])
        if clusters < 2:
            raise NotEstimable("it rests on one judge's view of one author")
        se = float(self._errors[group]) * math.sqrt(clusters / (clusters - 1))
        value = float(self._fit.coefficients[group])
        return Interval(value=value, se=se, df=clusters - 1, units=units, fewest=fewest)


def _supported(comparison: FavourScores, chosen: Mask, fit: Regression, group: int) -> tuple[int, int]:
    comparison.require(chosen)
    if fit.df < 1 or not fit.identifies(group):
        raise NotEstimable(_CONFOUNDED)
    if fit.variance < TINY**2:
        raise NotEstimable("the model fits the scores exactly, which leaves no noise to measure its error by")
    return comparison.units(chosen)


def _cell_means(comparison: FavourScores, cell: Codes, size: int) -> tuple[Floats, Floats]:
    """Judge × author means, adjusted for which targets each judge happened to rate, and their variances."""
    scores, (target, targets) = comparison.scores, recode(comparison.target)
    in_cell, raters = np.bincount(cell), np.bincount(target)
    level = sums(scores, cell, size) / in_cell
    for _ in range(_BACKFITS):
        deviation = (sums(scores - level[cell], target, targets) / raters)[target]
        level, previous = sums(scores - deviation, cell, size) / in_cell, level
        if np.abs(level - previous).max() < 1e-6:
            break
    residuals = scores - deviation - level[cell]
    df = len(scores) - size - targets + distinct(comparison.author)
    return level, float(residuals @ residuals) / max(df, 1) / in_cell


def _quality(scores: Floats, judge: Codes, author: Codes, authors: int, by_family: bool) -> Floats:
    """Each author's quality, standardized, from the cells where no favour can play a part.

    Leaving out a whole family that is flatter or steeper than the rest misplaces its authors, so a second fit
    then allows for each judge's slope.
    """
    factors, judges = TwoWay(judge, author, np.ones(len(scores))), int(judge.max()) + 1

    def fitted(values: Floats) -> Floats:
        quality = factors.effects(values[:, None])[1][:, 0]
        return quality - mean(quality)

    quality = fitted(scores)
    if by_family:
        x = quality - means(quality, judge, judges)[judge]
        slopes = ratio(sums(x * (scores - quality), judge, judges), sums(x * x, judge, judges) - TINY)
        quality = fitted(scores - np.nan_to_num(slopes)[judge] * quality)
    return np.nan_to_num(means(quality / max(float(quality.std()), TINY), author, authors))
