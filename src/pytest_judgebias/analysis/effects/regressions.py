"""Which regressions a study reports unasked. Each loads statsmodels, so none is tried in vain."""

import numpy as np

from ..cells import Experiment
from .estimator import Estimator
from .pairwise_bias import tournament


def reported_regressions(estimator: Estimator, experiment: Experiment, everything: bool) -> list[str]:
    """Those that an expectation names. Unless only verdicts are wanted, also those that the data allow."""
    expectations = estimator.manifest.expectations
    names = {each.effect.name for each in expectations if estimator.experiment(each.effect) is experiment}
    if everything or not expectations:
        names.update(_possible(estimator, experiment))
    return [name for name, it in experiment.design.meanings.items() if it.is_regression and name in names]


def _possible(estimator: Estimator, experiment: Experiment) -> tuple[str, ...]:
    unlabeled, ratings = estimator.manifest.unlabeled, estimator.ratings
    if experiment.design in unlabeled:
        known = ~np.isnan(ratings.reference_score + ratings.length)[experiment.rows]
        return ("length_bias",) if known.any() else ()
    names = () if unlabeled else experiment.design.panel_effects_of_its_kind  # a name keeps one meaning
    return names if names and tournament(estimator, experiment).owners else ()
