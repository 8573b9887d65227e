"""Whether judges favour their own work, or their family's, when they see no label."""

import math

import numpy as np

from ...study.expectations import Effect
from ..stats.arrays import distinct, indicators, recode, sums
from ..stats.intervals import Interval, NotEstimable
from ..stats.least_squares import Regression
from .author_means import author_means_model
from .estimator import Estimator
from .favour_scores import FavourScores, Split, favour_scores
from .yardsticks import yardsticks

_LEAST_PANEL = 4  # judges, and authors, for a model of their means


def favour(estimator: Estimator, effect: Effect, family: int | None = None) -> Interval:
    """Self-preference or family preference: of the panel, one judge or one family."""
    scores = favour_scores(estimator, effect)
    split: Split = "family" if family is not None else "judge" if effect.judge else "pooled"
    group = estimator.judges(effect)[0] if effect.judge else family or 0
    if effect.method != "calibrated":
        key = (AdditiveModel, scores, split)
        return estimator.once(key, lambda: AdditiveModel(scores.with_authors(), split)).estimate(group)
    if model := author_means_model(estimator, scores, split, _LEAST_PANEL):
        return model.estimate(group)
    return yardsticks(estimator, effect).favour(split, group)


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
        units, fewest = self._comparison.support(chosen, self._fit, group)
        clusters = distinct(self._cluster[chosen])
        if clusters < 2:
            raise NotEstimable("it rests on one judge's view of one author")
        se = float(self._errors[group]) * math.sqrt(clusters / (clusters - 1))
        value = float(self._fit.coefficients[group])
        return Interval(value=value, se=se, df=clusters - 1, units=units, fewest=fewest)
