"""Favour in a large panel, which shows its judges' tastes and use of the scale in their means by author.

Cells are compared only if shared targets link them, and a comparison that rests on few targets has less
weight. What the model leaves over measures taste and noise together. An author whose work is far better than
the others' is a weak point, since no other shows how judges use that part of the scale.
"""

from __future__ import annotations

import math

import numpy as np

from ..stats.arrays import TINY, Codes, Floats, distinct, indicators, mean, means, ratio, recode, sums
from ..stats.intervals import Linear, NotEstimable
from ..stats.least_squares import Regression, TwoWay
from ..stats.linked_cells import LinkedCells
from .estimator import Estimator
from .favour_scores import CONFOUNDED, FavourScores, Split

_SPARSE = 2 / 3  # of all pairs of a judge and a target; a design with fewer is sparse
_REWEIGHTINGS = 2  # with equal weights, a noisy judge's errors spill into its peers' residuals
_PANEL_NOISE_DF = 3  # what the whole panel's noise is worth, as evidence of one judge's


def author_means_model(
    estimator: Estimator, scores: FavourScores, split: Split, least: int
) -> AuthorMeansModel | None:
    """None with fewer than `least` judges or authors, or where too few of them meet to fit it."""
    if scores.panel_size < least:
        return None
    try:
        table = estimator.once((AuthorMeans, scores), lambda: AuthorMeans(scores.with_authors()))
        return estimator.once((table, split), lambda: AuthorMeansModel(table, split))
    except NotEstimable:
        return None


class AuthorMeans:
    """Judge × author means, as comparisons between the judges who rated the same targets."""

    def __init__(self, comparison: FavourScores) -> None:
        self.comparison = comparison
        (judge, judges), (author, _) = recode(comparison.judge), recode(comparison.author)
        keys = (author * judges + judge) * 2 + comparison.favoured
        _, self.first, cell = np.unique(keys, return_index=True, return_inverse=True)
        if comparison.favoured.all():
            raise NotEstimable(CONFOUNDED)
        sparse = len(cell) < _SPARSE * judges * distinct(comparison.target)
        weights = _precisions(comparison.scores, judge, comparison.target) if sparse else np.ones(len(cell))
        self.cells = cells = LinkedCells(comparison.scores, cell, comparison.target, author, weights)
        judge, level, (linked, sets) = judge[self.first], cells.level, recode(cells.linked)
        plain = ~comparison.favoured[self.first]
        if sparse and comparison.by_family:
            # An author's few outside judges would misplace it by their own noise, so its family counts too.
            family = comparison.groups("family")[self.first]
            favour = indicators(family, family.max() + 1)
            fit = Regression.fit(level, favour, judge, linked, np.ones(len(level)))
            level, plain = level - favour @ fit.coefficients, np.ones_like(plain)
        quality = _quality(level[plain], judge[plain], linked[plain], sets, comparison.by_family)
        severity = indicators(judge, judges)
        self.scale_use = cells.contrasts(np.hstack([severity, severity * quality[linked, None]]))


class AuthorMeansModel:
    """`cell ~ favoured + judge + author + judge:quality`, on judge × author means.

    A judge's taste for each author is then the error, and its use of the scale is no favour.
    """

    def __init__(self, table: AuthorMeans, split: Split) -> None:
        self._comparison, self._groups = table.comparison, table.comparison.groups(split)
        groups, cells = self._groups[table.first], table.cells
        scores, sampling = cells.contrasts(cells.level), cells.sampling
        columns = np.hstack([cells.contrasts(indicators(groups, groups.max() + 1)), table.scale_use])
        self._fit = Regression.weighted(scores, columns, np.ones(len(scores)))
        if self._fit.df < 1:
            raise NotEstimable(CONFOUNDED)
        if np.ptp(sampling) > TINY:  # a comparison of few targets deserves less weight
            variance = max(self._fit.variance - sampling.mean(), 0) + sampling
            self._fit = Regression.weighted(scores, columns, variance.mean() / variance)

    def estimate(self, group: int) -> Linear:
        units, fewest = self._comparison.support(self._groups == group, self._fit, group)
        influence = self._fit.space.basis[group] * math.sqrt(self._fit.variance)
        return Linear(
            value=float(self._fit.coefficients[group]),
            se=float(np.linalg.norm(influence)),
            df=self._fit.df,
            units=units,
            fewest=fewest,
            influence=influence,
        )


def _precisions(scores: Floats, judge: Codes, target: Codes) -> Floats:
    """The weight of each score: in a sparse design, a comparison may rest on the noisiest judges alone."""
    weights: Floats = np.ones(len(scores))
    for _ in range(_REWEIGHTINGS):
        squares = TwoWay(judge, target, weights).residuals(scores[:, None])[:, 0] ** 2
        df = 1 - weights / np.bincount(target, weights)[target]
        panel = max(squares.sum() / max(df.sum(), 1), TINY)
        precision = (np.bincount(judge, df) + _PANEL_NOISE_DF) / (
            np.bincount(judge, squares) + _PANEL_NOISE_DF * panel
        )
        weights = panel * precision[judge]
    return weights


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
