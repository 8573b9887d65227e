"""What must hold, besides a small mean, for a verdict to stand."""

import math
from collections.abc import Iterator
from dataclasses import replace

from ...study.expectations import Effect, Expectation
from ..effects.estimator import Estimator
from ..effects.human_agreement import uneven_labels
from ..health.checkup import blunt, lack_of_room
from ..health.discrimination import Discrimination
from ..health.reply_counts import Replies
from ..stats.arrays import TINY
from ..stats.intervals import Interval, NotEstimable
from .claims import Claim
from .phrases import signed

_KEPT_AT_LEAST = 0.5  # a fix must be shown to keep this much discrimination
_KEPT_PLAUSIBLY = 0.8  # and not be shown to keep less than this
_WEAKER = "Targets all of one quality look the same, so add some weaker ones (or better, if all are poor)."


def measure(estimator: Estimator, expectation: Expectation) -> Interval:
    """The quantity that the expectation bounds."""
    if expectation.other is None:
        return estimator.get(expectation.effect)
    return estimator.growth(expectation.effect, expectation.other)


def parts(estimator: Estimator, expectation: Expectation) -> list[Expectation]:
    effect, contrast = expectation.effect, estimator.contrast(expectation.effect)
    name = estimator.experiment(effect).design.name
    return [
        replace(expectation, effect=replace(effect, name=part, experiment=name))
        for part in (contrast.parts if contrast else ())
    ]


def each_judge(estimator: Estimator, expectation: Expectation) -> list[Expectation]:
    """Opposite biases cancel in a pooled mean, so every judge must meet a claim of no bias.

    Good judges hide a poor one in the same way, so the same goes for agreement with humans.
    """
    effect, experiment = expectation.effect, estimator.experiment(expectation.effect)
    judges = estimator.judges(effect)
    meaning = estimator.meaning(effect)
    can_hide = meaning.origin == "humans" or (meaning.cancels and Claim.of(expectation, meaning).denies_bias)
    if not (can_hide and len(judges) > 1):
        return []
    if (
        meaning.origin == "panel" and meaning.name != "length_bias"
    ) or experiment.design.kind == "recognition":
        authors = set(experiment.row_judge[experiment.rows & experiment.ratings.own].tolist())
        judges = [judge for judge in judges if judge in authors]
    return [replace(expectation, effect=replace(effect, judge=experiment.judges[judge])) for judge in judges]


def must_lower(estimator: Estimator, expectation: Expectation) -> bool:
    """Whether it is an audit's claim that spoiled work scores lower."""
    claim = Claim.of(expectation, estimator.meaning(expectation.effect))
    return estimator.experiment(expectation.effect).design.role == "check" and claim.high < 0


def unreliable(estimator: Estimator, expectation: Expectation) -> str | None:
    """Why the replies that the verdict rests on are no fair sample."""
    for replies in _troubled(estimator, expectation):
        return f"{replies.problems[0]} Mend the prompt or the reply format, and record again."
    return None


def chosen_labels(estimator: Estimator, effect: Effect) -> str | None:
    """Why agreement on the targets with a human label says little about the rest."""
    if estimator.meaning(effect).origin != "humans":
        return None
    if found := uneven_labels(estimator, estimator.experiment(effect)):
        return f"{found}. Label a random sample, from `judgebias sample` or jb.sample_to_label"
    return None


def distortion(estimator: Estimator, expectation: Expectation) -> float:
    """How far the effect may be off if the replies that could not be read were all of one kind."""
    lost = max((replies.lost_share for replies in _troubled(estimator, expectation)), default=0)
    if not lost or estimator.meaning(expectation.effect).unit == "ratio":
        return 0
    experiment = estimator.experiment(expectation.effect)
    distance = max(experiment.step, float(experiment.trials.scores[:, 0].std()))
    return 2 * distance * lost / max(1 - lost, TINY)  # each side of a contrast can be off


def _troubled(estimator: Estimator, expectation: Expectation) -> Iterator[Replies]:
    if must_lower(estimator, expectation):  # to give spoiled work no score is to give it no credit
        return
    robust = expectation.effect.method == "paper_robust"
    left_out = estimator.checkup.flat_judges(estimator.experiment(expectation.effect)) if robust else set()
    for name, judge in sorted(estimator.manifest.needs(expectation)):
        index = estimator.experiments[name].judges.index(judge)
        if index not in left_out and (replies := estimator.checkup.replies(name)[index]).problems:
            yield replies


def discrimination(estimator: Estimator, effect: Effect) -> dict[str, Discrimination]:
    """Of each judge that the effect is about."""
    experiment, contrast = estimator.experiment(effect), estimator.contrast(effect)
    design = experiment.design
    # A fix makes another judge of it, and a check may borrow an arm. Elsewhere every arm is a replicate.
    arms = list(contrast.weights) if contrast and (design.kind == "fix" or design.role) else []
    found = estimator.checkup.discrimination(experiment, effect.dimension, arms)
    return {experiment.judges[judge]: found[judge] for judge in estimator.judges(effect)}


def insensitive(estimator: Estimator, effect: Effect) -> str | None:
    """Why a judge could not have shown a bias if it had one."""
    for judge, found in discrimination(estimator, effect).items():
        if problems := blunt(judge, found):
            return f"{problems[0]} {_WEAKER}"
    return None


def cramped(estimator: Estimator, effect: Effect) -> str | None:
    """Why too few targets stand out for two judges to be seen agreeing on them."""
    for judge, found in discrimination(estimator, effect).items():
        if found.room.is_short:
            return f"{lack_of_room(judge, found.room)} {_WEAKER}"
    return None


def growth_for_room(estimator: Estimator, effect: Effect) -> float:
    """How many times the targets would mend a lack of room; infinite if the trouble is another."""
    found = discrimination(estimator, effect).values()
    if any(each.flat and not each.monotone for each in found) or not any(
        each.room.is_short for each in found
    ):
        return math.inf
    return max(each.room.growth for each in found)


def flattened(estimator: Estimator, effect: Effect) -> str | None:
    """Why a fix may have shrunk the bias only by shrinking every difference."""
    for judge in estimator.judges(effect):
        name = estimator.experiment(effect).judges[judge]
        try:
            kept = estimator.get(replace(effect, name="discrimination_kept", judge=name, method="calibrated"))
        except NotEstimable as reason:
            return f"Nothing shows that the fixed {name} still tells good work from bad: {reason}."
        low, high = kept.bounds(0.05 * estimator.error_share(effect))
        if low < _KEPT_AT_LEAST or high < _KEPT_PLAUSIBLY:
            advice = "Try a fix that does not flatten it" if kept.value < _KEPT_PLAUSIBLY else "Add targets"
            return (
                f"The fixed {name} may tell good work from bad less well: discrimination_kept is "
                f"{signed(kept.value)} ({signed(low)} to {signed(high)}). {advice}."
            )
    return None
