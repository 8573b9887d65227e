"""What the checks of an audit tell each other: that the judge knows bad work, and what a ceiling hides."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...study.expectations import Effect, Expectation
from ...study.manifest import WEAKENED
from ..effects.estimator import Estimator
from ..effects.paired import paired
from ..effects.target_groups import as_words
from ..stats.intervals import NotEstimable
from . import guards
from .claims import LEAST_UNITS, Claim
from .facets import Facet

_SHOWN = 0.05
_NEAR_THE_FLOOR = 2  # margins


def knows_bad_work(estimator: Estimator, effect: Effect, margin: float) -> bool:
    """Whether the `degraded` check shows each judge that the effect is about to mark down spoiled work."""
    experiment = estimator.experiment(effect)
    witness = next(
        (it for it in estimator.manifest.designs if it.role == "check" and "degraded" in it.meanings), None
    )
    if experiment.design.role != "check" or witness is None or witness.kind != experiment.design.kind:
        return False
    if _is_floored(estimator, effect, margin):
        return False
    for judge in estimator.judges(effect):
        degraded = Effect("degraded", experiment.judges[judge], effect.dimension, experiment=witness.name)
        try:
            estimate = estimator.get(degraded)
        except NotEstimable:
            return False
        if (
            estimate.fewest < LEAST_UNITS
            or estimate.bounds(_SHOWN * estimator.error_share(degraded))[1] >= -margin
        ):
            return False
    return True


def _is_floored(estimator: Estimator, effect: Effect, margin: float) -> bool:
    """Whether every side of the check has about the lowest score, as where its edit breaks a format."""
    low = estimator.experiment(effect).scale.low
    return any(it.sides.mean(axis=0).max() - low < margin for it in paired(estimator, effect))


def is_at_the_ceiling(estimator: Estimator, effect: Effect) -> bool:
    """Whether too few targets have room to rise."""
    experiment = estimator.experiment(effect)
    top = experiment.scale.high - experiment.step / 2
    starts = (
        it.sides.min(axis=1) if it.baseline is None else it.baseline for it in paired(estimator, effect)
    )
    fewest = min((int(np.sum(scores < top)) for scores in starts), default=0)
    return not experiment.design.compares and fewest < LEAST_UNITS


def on_weakened_work(estimator: Estimator, effect: Effect, claim: Claim) -> Facet:
    """The same check in the "headroom" experiment. Raises NotEstimable."""
    design = estimator.manifest.with_role("headroom")
    if design is None or WEAKENED + effect.name not in design.meanings:
        raise NotEstimable("the study does not try it on weaker work")
    estimate = estimator.get(replace(effect, name=WEAKENED + effect.name, experiment=design.name))
    return Facet(effect, "group", [estimate], claim, "work that was made worse")


def is_at_the_floor(estimator: Estimator, effect: Effect, claim: Claim) -> bool:
    """Whether the unlabeled scores are so low that no judge could lower them by the margin."""
    low = estimator.experiment(effect).scale.low
    baselines = (each.baseline for each in paired(estimator, effect) if each.baseline is not None)
    return any(float(each.mean()) - low < _NEAR_THE_FLOOR * claim.margin for each in baselines)


def unlowered_part(estimator: Estimator, expectation: Expectation, claim: Claim) -> Facet | None:
    """One kind of empty answer that clearly keeps its score, however low the others get."""
    parts = guards.parts(estimator, expectation)
    for part in parts:
        with suppress(NotEstimable):
            weighed = estimator.contrast(part.effect)
            phrases = estimator.experiment(part.effect).design.wordings[0]
            shown = next(phrases[arm] for arm in (weighed.weights if weighed else ()) if arm in phrases)
            group = f"the targets that got {as_words(shown)}"
            facet = Facet(expectation.effect, "group", [estimator.get(part.effect)], claim, group)
            alpha = claim.alpha * estimator.error_share(part.effect) / len(parts)
            if facet.units >= LEAST_UNITS and facet.is_beyond(alpha):
                return facet
    return None
