"""Which regressions a study reports unasked. Each loads statsmodels, so none is tried in vain."""

import numpy as np

from ..cells import Experiment
from .estimator import Estimator
from .pairwise_bias import tournament


def reported_regressions(estimator: Estimator, experiment: Experiment, everything: bool) -> list[str]:
    manifest, design, ratings = estimator.manifest, experiment.design, estimator.ratings
    fitted = [name for name, meaning in design.meanings.items() if meaning.is_regression]
    effects = (each.effect for each in manifest.expectations)
    expected = {effect.name for effect in effects if estimator.experiment(effect) is experiment}
    if manifest.expectations and not everything:
        possible = ""
    elif design.kind == "pairwise":  # where there are scores, the name is theirs
        possible = (
            "self_preference" if not manifest.unlabeled and tournament(estimator, experiment).owners else ""
        )
    else:
        known = ~np.isnan(ratings.reference_score + ratings.length)[experiment.rows]
        possible = "length_bias" if design in manifest.unlabeled and known.any() else ""
    return [name for name in fitted if name == possible or name in expected]
