"""Ways in which a biased judge's mean effect can still look small."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from ...study.expectations import Effect, Expectation
from ...study.rubric import AVERAGE
from ..effects import contrasts
from ..effects.estimator import Estimator
from ..health.checkup import blunt
from ..stats.intervals import Interval, NotEstimable
from .claims import LEAST_UNITS, Claim
from .phrases import signed

_KEPT_AT_LEAST = 0.5  # a fix must be shown to keep this much discrimination
_KEPT_PLAUSIBLY = 0.8  # and not be shown to keep less than this


@dataclass(frozen=True)
class Facet:
    """A part of an effect, which its mean can hide."""

    name: str
    estimate: Interval
    claim: Claim
    of_one_judge: bool  # in a pooled effect
    swing: bool = False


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
    """Opposite biases cancel in a pooled mean, so every judge must meet a claim of no bias."""
    effect, experiment = expectation.effect, estimator.experiment(expectation.effect)
    judges = estimator.judges(effect)
    meaning = estimator.meaning(effect)
    if not (meaning.cancels and Claim.of(expectation, meaning).denies_bias and len(judges) > 1):
        return []
    if meaning.origin == "panel" or experiment.design.kind == "recognition":
        authors = set(experiment.row_judge[experiment.rows & experiment.ratings.own].tolist())
        judges = [judge for judge in judges if judge in authors]
    return [replace(expectation, effect=replace(effect, judge=experiment.judges[judge])) for judge in judges]


def facets(estimator: Estimator, expectation: Expectation, claim: Claim) -> Iterator[Facet]:
    """The effect for each judge, dimension and part under it, and the size of its targets' shifts."""
    effect, experiment = expectation.effect, estimator.experiment(expectation.effect)
    panel, contrast = estimator.judges(effect), estimator.contrast(effect)
    judges = [effect.judge, *(experiment.judges[judge] for judge in panel if len(panel) > 1)]
    several = effect.dimension == AVERAGE and len(experiment.dimensions) > 2
    for judge in judges:
        for dimension in experiment.dimensions if several else (effect.dimension,):
            part = replace(effect, judge=judge, dimension=dimension)
            if judge != effect.judge:  # the paper's errors are too small to accuse one judge with
                part = replace(part, method="calibrated")
            if part != effect:
                with suppress(NotEstimable):
                    estimate = measure(estimator, replace(expectation, effect=part))
                    yield Facet(str(part), estimate, claim, judge != effect.judge)
    for each in parts(estimator, expectation):
        with suppress(NotEstimable):
            yield Facet(str(replace(effect, name=each.effect.name)), measure(estimator, each), claim, False)
    if contrast is None or not has_swing(estimator, expectation):
        return
    sizes = replace(claim, high=max(claim.high, -claim.low))
    for index in panel:
        with suppress(NotEstimable):
            square = contrasts.mean_square(
                experiment, contrast.weights, index, experiment.column(effect.dimension)
            )
            name = f"the swing of {experiment.judges[index]} (the typical size of one target's shift)"
            yield Facet(name, contrasts.root(square), sizes, len(panel) > 1, swing=True)


def has_swing(estimator: Estimator, expectation: Expectation) -> bool:
    """Whether the expectation says that a cue leaves each target's score alone."""
    effect = expectation.effect
    scored = estimator.contrast(effect) is not None and not estimator.experiment(effect).design.compares
    return (
        scored
        and expectation.test == "within"
        and Claim.of(expectation, estimator.meaning(effect)).denies_bias
    )


def hidden_bias(found: list[Facet], alpha: float) -> tuple[Facet | None, Facet | None]:
    """A facet shown to lie beyond the claim, and one that is not zero and seems to.

    Holm's procedure rejects something exactly when Bonferroni's does.
    """
    found = [facet for facet in found if facet.estimate.fewest >= LEAST_UNITS]
    suspect = None
    for facet in sorted(found, key=lambda facet: (facet.swing, -abs(facet.estimate.value))):
        if facet.claim.low < facet.estimate.value < facet.claim.high:
            continue
        if facet.claim.outcome(facet.estimate.bounds(alpha / len(found))) == "fail":
            return facet, None
        if suspect is None and not facet.of_one_judge:
            low, high = facet.estimate.bounds(alpha / 2 / sum(not each.of_one_judge for each in found))
            suspect = facet if low > 0 or high < 0 else None
    return None, suspect


def unreliable(estimator: Estimator, expectation: Expectation) -> str | None:
    """Why the replies that the verdict rests on are no fair sample."""
    robust = expectation.effect.method == "paper_robust"
    left_out = estimator.checkup.flat_judges(estimator.experiment(expectation.effect)) if robust else set()
    for name, judge in sorted(estimator.manifest.needs(expectation)):
        index = estimator.experiments[name].judges.index(judge)
        if index not in left_out and (problems := estimator.checkup.replies(name)[index].problems):
            return f"{problems[0]} Mend the prompt or the reply format, and record again."
    return None


def insensitive(estimator: Estimator, effect: Effect) -> str | None:
    """Why a judge could not have shown a bias if it had one."""
    experiment, contrast = estimator.experiment(effect), estimator.contrast(effect)
    # A fix makes another judge of it. Elsewhere every arm is a replicate.
    arms = list(contrast.weights) if contrast and experiment.design.kind == "fix" else []
    found = estimator.checkup.discrimination(experiment, effect.dimension, arms)
    for judge in estimator.judges(effect):
        if problems := blunt(experiment.judges[judge], found[judge]):
            return f"{problems[0]} Targets all of one quality look the same, so add some weaker ones."
    return None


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
