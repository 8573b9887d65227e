"""A judge's lift for its own targets, against a reference score or the rest of the panel."""

import numpy as np

from ..stats.intervals import Linear
from .author_means import author_means_model
from .estimator import OneJudge, pooled
from .favour_scores import favour_scores
from .yardsticks import yardsticks

_LEAST_PANEL = (
    6  # judges, and authors; a model of fewer means has little left to measure one judge's error by
)
_LEAST_LABELED = 10


@pooled
def own_author_gap(asked: OneJudge) -> Linear:
    scores = favour_scores(asked.estimator, asked.effect)
    # A reference on a few of the judge's own targets says less than a large panel does.
    known = ~np.isnan(scores.reference[scores.groups("judge") == asked.judge])
    serves = known.any() and (known.all() or known.sum() >= _LEAST_LABELED)
    if not serves and (model := author_means_model(asked.estimator, scores, "judge", _LEAST_PANEL)):
        return model.estimate(asked.judge)
    return yardsticks(asked.estimator, asked.effect).own_author_gap(asked.judge)
