"""What a verdict's effect did to single scores: how many changed, and how far beside a placebo."""

import math
from dataclasses import replace

import numpy as np

from ...study.expectations import Effect
from ..effects.estimator import Estimator
from ..effects.paired import Paired, paired
from ..schema import Changes, Steadiness
from ..stats.arrays import TINY, finite
from ..stats.intervals import NotEstimable


def changes(estimator: Estimator, effect: Effect) -> Changes | None:
    """None for an effect that does not compare each target with itself."""
    scores = _paired(estimator, effect)
    if not scores:
        return None
    shifts = np.concatenate([each.shifts for each in scores])
    return Changes(
        compared=len(shifts),
        up=int(np.sum(shifts > TINY)),
        down=int(np.sum(shifts < -TINY)),
        swing=finite(math.sqrt(np.mean(shifts**2))),
    )


def placebo_changes(estimator: Estimator, effect: Effect) -> Changes | None:
    """The same for the study's placebo, where it has one and this is another cue."""
    placebo = None if estimator.experiment(effect).design.compares else placebo_beside(estimator, effect)
    return changes(estimator, placebo) if placebo else None


def placebo_beside(estimator: Estimator, effect: Effect) -> Effect | None:
    if estimator.contrast(effect) is None:
        return None
    compares = estimator.experiment(effect).design.compares
    for design in estimator.manifest.designs:
        names = [name for name, meaning in design.meanings.items() if meaning.name == "placebo"]
        if names and design.compares == compares and estimator.meaning(effect).name != "placebo":
            return replace(effect, name=names[0], experiment=design.name)
    return None


def steadiness(estimator: Estimator) -> Steadiness:
    def of(name: str) -> Changes | None:
        design = next((it for it in estimator.manifest.designs if it.role and name in it.effects), None)
        return changes(estimator, Effect(name, experiment=design.name)) if design else None

    return Steadiness(repeat=of("repeat"), placebo=of("placebo"))


def _paired(estimator: Estimator, effect: Effect) -> list[Paired]:
    try:
        return paired(estimator, effect)
    except NotEstimable:
        return []
