"""What a design can show before it is paid for, from unbiased judges simulated through the real verdicts."""

import math
from collections.abc import Iterator
from typing import TypedDict

import numpy as np

from ...dataset.dataset import Dataset
from ...study.catalogue import Meaning
from ...study.expectations import Effect, Expectation
from ...text import counted
from ..effects.effect_rows import expected_effects
from ..effects.estimator import Estimator
from ..stats.arrays import finite, one_thread
from ..stats.intervals import Interval, Linear, NotEstimable, critical, turning_point
from ..verdicts.claims import LEAST_UNITS, Claim
from ..verdicts.guards import each_judge, measure
from ..verdicts.phrases import about, unit
from ..verdicts.rulings import decide
from .noise import noises, unbiased

_POWER = 0.8
_Z_POWER = 0.8416
_LEAST_PANELS, _MOST_PANELS = 30, 300
_MOST_TRIALS = 1_500_000  # simulated, over all panels


class JudgeNoise(TypedDict):
    judge: str
    experiment: str
    sd: float
    measured: bool


class Detectable(TypedDict):
    effect: str
    size: float | None  # that the 95% interval tells from zero four times in five
    unit: str
    reason: str | None


class Prospect(TypedDict):
    """An expectation that an unbiased judge should meet."""

    expectation: str
    chance: float
    units: int
    needed: int | None  # for its interval to fit four times in five
    noun: str
    obstacle: str | None  # a typical reason, where it is mostly declined or fails


class Forecast(TypedDict):
    panels: int  # simulated
    noise: list[JudgeNoise]
    detectable: list[Detectable]
    expectations: list[Prospect]
    chance_of_all: float | None
    left_out: list[str]  # expectations of an effect, which an unbiased judge is not meant to meet


@one_thread()
def forecast(dataset: Dataset) -> Forecast:
    manifest, recorded = dataset.manifest, Estimator(dataset.manifest, dataset.ratings)
    found, rng = noises(recorded), np.random.default_rng(abs(manifest.seed))
    claims = [
        each for each in manifest.expectations if Claim.of(each, manifest.meaning(each.effect)).denies_bias
    ]
    tallies = [_Tally(each, manifest.meaning(each.effect)) for each in claims]
    sizes: dict[Effect, list[float | str]] = {effect: [] for effect in _effects(recorded)}
    most = min(max(_MOST_TRIALS // max(len(dataset.rows), 1), _LEAST_PANELS), _MOST_PANELS)
    passed: list[bool] = []
    while len(passed) < most:
        estimator = Estimator(manifest, unbiased(recorded, found, rng))
        passed.append(all([tally.add(estimator) for tally in tallies]))  # noqa: C419 (each must count)
        if len(passed) <= _LEAST_PANELS:
            for effect, seen in sizes.items():
                seen.append(_detectable(estimator, effect))
        if len(passed) == 2 * _LEAST_PANELS and all(len(set(tally.passes)) == 1 for tally in tallies):
            break
    return Forecast(
        panels=len(passed),
        noise=[
            JudgeNoise(
                judge=manifest.judges[judge].name, experiment=name, sd=finite(each.sd), measured=each.measured
            )
            for (name, judge), each in found.items()
        ],
        detectable=[_summarize(recorded, effect, seen) for effect, seen in sizes.items()],
        expectations=[tally.prospect(recorded) for tally in tallies],
        chance_of_all=finite(np.mean(passed)) if claims else None,
        left_out=[str(each) for each in manifest.expectations if each not in claims],
    )


def describe(forecast: Forecast) -> list[str]:
    lines = [f"Power, from {forecast['panels']} simulated runs of this design with unbiased judges:"]
    for measured in (True, False):
        if chosen := [each for each in forecast["noise"] if each["measured"] == measured]:
            low, high = (f"{pick(each['sd'] for each in chosen):.2g}" for pick in (min, max))
            judges = counted(len({each["judge"] for each in chosen}), "judge")
            source = "as measured" if measured else "assumed"
            advice = "" if measured else " Record a pilot (--judgebias-pilot 50) to measure it."
            span = low if low == high else f"{low} to {high}"
            lines.append(f"  Noise SD {span}, {source}, for {judges}.{advice}")
    for effect in forecast["detectable"]:
        if effect["size"] is None:
            lines.append(f"  {effect['effect']}: cannot be estimated: {effect['reason']}.")
        else:
            lines.append(f"  {effect['effect']}: detects {effect['size']:.2g}{effect['unit']} 4 times in 5.")
    for each in forecast["expectations"]:
        line = f"  {each['expectation']}: passes {_chance(each['chance'])} of the time."
        if each["needed"] is not None:
            line += (
                f" The margin needs about {counted(each['needed'], each['noun'])}; it has {each['units']:,}."
            )
        lines += [line, *([f"    In one simulated run: {each['obstacle']}"] if each["obstacle"] else [])]
    if forecast["chance_of_all"] is not None:
        which = "expectation of no bias" if forecast["left_out"] else "expectation"
        lines.append(
            f"  An unbiased judge passes every {which} {_chance(forecast['chance_of_all'])} of the time."
        )
    return lines


class _Tally:
    def __init__(self, expectation: Expectation, meaning: Meaning) -> None:
        self.expectation, self.claim = expectation, Claim.of(expectation, meaning)
        self.passes: list[bool] = []
        self.obstacles: list[str] = []
        self.needed: list[float] = []
        self.units = 0

    def add(self, estimator: Estimator) -> bool:
        verdict, effect = decide(estimator, self.expectation), self.expectation.effect
        self.passes.append(verdict["outcome"] == "pass")
        self.units = verdict["n"]
        if verdict["outcome"] != "pass" and verdict["more_units"] is None:
            self.obstacles.append(verdict["reason"])
        if estimator.meaning(effect).narrows_with == "targets":
            alpha = self.claim.alpha * estimator.error_share(effect)
            try:
                all_of = [self.expectation, *each_judge(estimator, self.expectation)]
                self.needed.append(
                    self.units * max(self._growth(measure(estimator, each), alpha) for each in all_of)
                )
            except NotEstimable:
                pass
        return self.passes[-1]

    def prospect(self, recorded: Estimator) -> Prospect:
        needed = sorted(self.needed)
        blocked = 2 * len(self.obstacles) > len(self.passes)
        return Prospect(
            expectation=str(self.expectation),
            chance=finite(np.mean(self.passes)),
            units=self.units,
            needed=about(needed[int(_POWER * len(needed))]) if needed else None,
            noun=recorded.experiment(self.expectation.effect).units.noun,
            obstacle=self.obstacles[0] if blocked else None,
        )

    def _growth(self, estimate: Interval, alpha: float) -> float:
        """How many times the units would have let this run pass. Its error shrinks with its interval."""

        def passes(growth: float) -> bool:
            shift = estimate.value * (1 / math.sqrt(growth) - 1)
            low, high = estimate.bounds(alpha, growth)
            return self.claim.outcome((low + shift, high + shift)) == "pass"

        return turning_point(passes, LEAST_UNITS / estimate.fewest, 1e5, precision=0.015)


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
