"""The single judges and families that a panel's mean favour can hide."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ...study.expectations import Effect
from ..effects.estimator import Estimator
from ..effects.favour_scores import family_names, favour_scores
from ..effects.pairwise_bias import tournament
from ..effects.preference import favour
from ..stats.intervals import Interval, NotEstimable
from .claims import LEAST_UNITS, Claim
from .phrases import position, signed


def outlying_member(estimator: Estimator, effect: Effect, claim: Claim, alpha: float) -> str | None:
    """Why a pooled claim of no bias cannot pass: a member is clearly not zero, and seems beyond it."""
    kinds = _members(estimator, effect, claim)
    for members in reversed(kinds):  # a whole family is the larger finding
        known = {name: estimate for name, estimate in members.items() if estimate}
        for name, estimate in sorted(known.items(), key=lambda member: -abs(member[1].value)):
            low, high = estimate.bounds(alpha / 2 / len(kinds) / len(known))  # Holm's first step
            if (low > 0 or high < 0) and not claim.low < estimate.value < claim.high:
                return (
                    f"that of {name} is clearly not zero, and seems to be {signed(estimate.value)}, "
                    f"{position(claim, inside=False)}. The mean hides it. Stop it from scoring that work."
                )
    return None


def largest_member(estimator: Estimator, effect: Effect, claim: Claim, alpha: float) -> str:
    """A sentence for a pass, with a space before it, on what the mean leaves open; or nothing."""
    judges = next(iter(_members(estimator, effect, claim)), {})
    if not judges:
        return ""
    if unknown := [name for name, estimate in judges.items() if estimate is None]:
        return f" That is the panel's mean: these data set no limit on the effect of {unknown[0]} alone."
    ends = [(end, name) for name, estimate in judges.items() if estimate for end in estimate.bounds(alpha)]
    end, name = max(ends, key=lambda each: max(each[0] - claim.high, claim.low - each[0]))
    return f" That is the panel's mean: a single judge's effect could still be {signed(end)} ({name})."


def _members(estimator: Estimator, effect: Effect, claim: Claim) -> list[dict[str, Interval | None]]:
    """The estimates of the judges that have work to favour, and then those of their families."""
    experiment, meaning = estimator.experiment(effect), estimator.meaning(effect)
    if effect.judge is not None or not claim.denies_bias:
        return []
    calibrated = replace(effect, method="calibrated")  # the paper's errors are too small to accuse one with
    judges = [experiment.judges[judge] for judge in _favouring(estimator, effect)]
    if len(judges) < 2:
        return []
    members = [{name: _usable(partial(estimator.get, replace(calibrated, judge=name))) for name in judges}]
    if meaning.of_families:
        families = enumerate(family_names(experiment))
        members.append(
            {f"the {name} family": _usable(partial(favour, estimator, calibrated, n)) for n, name in families}
        )
    return members


def _favouring(estimator: Estimator, effect: Effect) -> list[int]:
    named = estimator.meaning(effect).estimator
    if named == "pairwise_bias.self_preference":
        return tournament(estimator, estimator.experiment(effect)).owners
    if named != "preference.favour":
        return []
    scores = favour_scores(estimator, effect)
    return sorted(set(scores.judge[scores.favoured].tolist()))


def _usable(compute: Callable[[], Interval]) -> Interval | None:
    with suppress(NotEstimable):
        if (estimate := compute()).fewest >= LEAST_UNITS:
            return estimate
    return None
