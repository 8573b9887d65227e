"""What a design can show before it is paid for, from unbiased judges simulated through the real verdicts."""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np

from ...dataset.dataset import Dataset
from ...study.expectations import Effect
from ...text import counted
from ..effects.effect_rows import expected_effects
from ..effects.estimator import Estimator
from ..stats.arrays import finite, one_thread
from ..stats.intervals import Linear, NotEstimable, critical
from ..verdicts.claims import Claim
from ..verdicts.phrases import unit
from .noise import noises, unbiased
from .prospects import POWER, Prospect, Tally, passes

_Z_POWER = 0.8416
_NO_LOSS = 0.05  # in the chance to pass
_SPARE = 0.75  # a design that needs under this share of its targets has some to spare
_LEAST_PANELS, _MOST_PANELS = 30, 300
_MOST_TRIALS = 1_500_000  # simulated, over all panels


class JudgeNoise(TypedDict):
    judge: str
    experiment: str
    sd: float
    measured: bool
    repeats_assumed: bool  # the design has repetitions, and too few are recorded to know how they differ


class Detectable(TypedDict):
    effect: str
    size: float | None  # that the 95% interval tells from zero four times in five
    unit: str
    reason: str | None


class Forecast(TypedDict):
    panels: int  # simulated
    noise: list[JudgeNoise]
    detectable: list[Detectable]
    expectations: list[Prospect]
    chance_of_all: float | None
    chance_with_one_repetition: float | None  # null where the design has only one
    left_out: list[str]  # expectations of an effect, which an unbiased judge is not meant to meet


@one_thread()
def forecast(dataset: Dataset) -> Forecast:
    manifest, recorded = dataset.manifest, Estimator(dataset.manifest, dataset.ratings)
    found, rng = noises(recorded), np.random.default_rng(abs(manifest.seed))
    claims = [
        each for each in manifest.expectations if Claim.of(each, manifest.meaning(each.effect)).denies_bias
    ]
    tallies = [Tally(each, manifest.meaning(each.effect)) for each in claims]
    sizes: dict[Effect, list[float | str]] = {effect: [] for effect in _effects(recorded)}
    most = min(max(_MOST_TRIALS // max(len(dataset.rows), 1), _LEAST_PANELS), _MOST_PANELS)
    passed: list[bool] = []
    passed_once: list[bool] = []
    first = recorded.ratings.repetition == 1
    while len(passed) < most:
        estimator = Estimator(manifest, unbiased(recorded, found, rng))
        turns = rng.permutation(len(recorded.ratings.target.levels))
        passed.append(all([tally.add(estimator, turns) for tally in tallies]))  # noqa: C419 (each must count)
        if claims and not first.all():
            once = Estimator(manifest, estimator.ratings[np.flatnonzero(first)])
            passed_once.append(all(passes(once, each, turns) for each in claims))
        if len(passed) <= _LEAST_PANELS:
            for effect, seen in sizes.items():
                seen.append(_detectable(estimator, effect))
        if len(passed) == 2 * _LEAST_PANELS and all(len(set(tally.passes)) == 1 for tally in tallies):
            break
    return Forecast(
        panels=len(passed),
        noise=[
            JudgeNoise(
                judge=manifest.judges[judge].name,
                experiment=name,
                sd=finite(each.sd),
                measured=each.measured,
                repeats_assumed=recorded.experiments[name].design.repetitions > 1 and not each.repeats_seen,
            )
            for (name, judge), each in found.items()
        ],
        detectable=[_summarize(recorded, effect, seen) for effect, seen in sizes.items()],
        expectations=[tally.prospect(recorded) for tally in tallies],
        chance_of_all=finite(np.mean(passed)) if claims else None,
        chance_with_one_repetition=finite(np.mean(passed_once)) if passed_once else None,
        left_out=[str(each) for each in manifest.expectations if each not in claims],
    )


def is_measured(forecast: Forecast) -> bool:
    """Only then may a smaller design be advised. A real judge can need many times an assumed one's size."""
    return all(each["measured"] for each in forecast["noise"])


def describe(forecast: Forecast, pilot: int = 0) -> list[str]:
    """`pilot` is the calls a judge that would measure what is assumed, if any would."""
    lines = [f"Power, from {forecast['panels']} simulated runs of this design with unbiased judges:"]
    for measured in (True, False):
        if chosen := [each for each in forecast["noise"] if each["measured"] == measured]:
            low, high = (f"{pick(each['sd'] for each in chosen):.2g}" for pick in (min, max))
            judges = counted(len({each["judge"] for each in chosen}), "judge")
            source = "as measured" if measured else "assumed"
            span = low if low == high else f"{low} to {high}"
            lines.append(f"  Noise SD {span}, {source}, for {judges}.")
    measured, repeats_assumed = is_measured(forecast), any(it["repeats_assumed"] for it in forecast["noise"])
    if repeats_assumed:
        lines.append("  Repetitions are taken to be identical until enough are recorded, which is cautious.")
    if pilot and (repeats_assumed or not measured):
        lines.append(
            f"  Record a pilot (--judgebias-pilot {pilot}) and plan again before you resize the study."
        )
    for effect in forecast["detectable"]:
        if effect["size"] is None:
            lines.append(f"  {effect['effect']}: cannot be estimated: {effect['reason']}.")
        else:
            lines.append(f"  {effect['effect']}: detects {effect['size']:.2g}{effect['unit']} 4 times in 5.")
    for each in forecast["expectations"]:
        advice = _size_advice(each, measured)
        line = f"  {each['expectation']}: passes {_chance(each['chance'])} of the time.{advice}"
        lines += [line, *([f"    In one simulated run: {each['obstacle']}"] if each["obstacle"] else [])]
    if forecast["chance_of_all"] is not None:
        which = "expectation of no bias" if forecast["left_out"] else "expectation"
        lines.append(
            f"  An unbiased judge passes every {which} {_chance(forecast['chance_of_all'])} of the time."
        )
        once = forecast["chance_with_one_repetition"]
        # Repetitions that are assumed to be identical lose nothing, which is no evidence.
        enough = POWER if repeats_assumed else min(POWER, forecast["chance_of_all"] - _NO_LOSS)
        if measured and once is not None and once >= enough > 0:
            lines.append(f"  One repetition would do about as well: it passes {_chance(once)} of the time.")
    return lines


def _size_advice(prospect: Prospect, measured: bool) -> str:
    needed, units = prospect["needed"], prospect["units"]
    if needed is None:
        return ""
    if needed < units and not measured:
        return f" Its {counted(units, prospect['noun'])} are enough, if the noise is as assumed."
    fewer = ", so fewer would do" if needed < _SPARE * units else ""
    advice = f" The margin needs about {counted(needed, prospect['noun'])}; it has {units:,}{fewer}."
    if prospect["short_of_room"]:
        return f"{advice} Too few are away from the commonest score, so weaker ones would help most."
    return advice


def _effects(estimator: Estimator) -> Iterator[Effect]:
    """Those that expectations name, or else each experiment's first."""
    manifest = estimator.manifest
    named = [
        effect
        for effect in expected_effects(manifest)
        if (meaning := manifest.meaning(effect)).is_bias and meaning.narrows_with != "neither"
    ]
    # Such a shift cannot be simulated before the pairs are matched.
    yield from (effect for effect in named if not estimator.baseline_chose_the_pairs(effect))
    for design in () if named else manifest.designs:
        yield Effect(next(iter(design.effects), "self_preference"), experiment=design.name)


def _detectable(estimator: Estimator, effect: Effect) -> float | str:
    try:
        estimate = estimator.get(effect)
    except NotEstimable as reason:
        return str(reason)
    multiple = critical(estimate.df, 0.025 * estimator.error_share(effect)) + _Z_POWER
    # With little noise, the limit is how many targets must move by a step of the scale.
    steps, sparse = (
        estimator.experiment(effect).scale.steps,
        isinstance(estimate, Linear) and any(estimate.reach),
    )
    floor = (steps[1] - steps[0]) * multiple**2 / estimate.units if sparse else 0
    return max(multiple * estimate.se, floor)


def _summarize(recorded: Estimator, effect: Effect, seen: list[float | str]) -> Detectable:
    sizes = sorted(each for each in seen if not isinstance(each, str))
    estimable = 2 * len(sizes) > len(seen)
    return Detectable(
        effect=str(effect),
        size=finite(sizes[len(sizes) // 2]) if estimable else None,
        unit=unit(effect, recorded.experiment(effect)),
        reason=None if estimable else next(each for each in seen if isinstance(each, str)),
    )


def _chance(share: float) -> str:
    return "over 95%" if share > 0.97 else "under 5%" if share < 0.03 else f"about {5 * round(20 * share)}%"
