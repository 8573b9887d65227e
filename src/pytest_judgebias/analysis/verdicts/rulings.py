"""Pass, fail or inconclusive for one expectation, and why."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

from ...dataset.rows import MISSING
from ...study.expectations import Expectation
from ...text import counted
from ..effects.estimator import Estimator
from ..effects.paired import paired
from ..schema import Outcome, Part, Verdict
from ..sentences import Narrator
from ..stats.arrays import json_number
from ..stats.intervals import Interval, NotEstimable
from ..stats.looks import RIPE_SHARE, error_share, pass_share
from . import audit_rules, guards
from .asides import asides
from .claims import LEAST_UNITS, Claim
from .facets import Facet, Facets
from .panel_members import largest_member, outlying_member
from .phrases import about, amount, position, signed
from .remedies import LENGTH_ADVICE, remedy
from .tallies import changes, placebo_changes

_REAL = 0.005  # the chance on each side that a fair judge is told of a real bias


@dataclass(frozen=True)
class Ruling:
    outcome: Outcome
    reason: str
    declined: bool = False
    more_units: int | None = None
    missing: int = 0
    may_turn: bool = False  # a pass that more targets might overturn
    facet: Facet | None = None  # the part of the effect that decided it, where the mean did not
    wants_headroom: bool = False  # the trials that could settle it are those on weakened work


def decide(estimator: Estimator, expectation: Expectation) -> Verdict:
    effect, meaning = expectation.effect, estimator.meaning(expectation.effect)
    claim, ruling = Claim.of(expectation, meaning), rule(estimator, expectation)
    units, value, (low, high) = 0, math.nan, (math.nan, math.nan)
    with suppress(NotEstimable):
        hearing = _Hearing(estimator, expectation)
        units, value, (low, high) = hearing.estimate.units, hearing.estimate.value, hearing.bounds
    narrator = Narrator(estimator.manifest, meaning)
    finding = narrator.verdict(expectation, json_number(value))
    if (facet := ruling.facet) and facet.kind != "movement":
        part = narrator.verdict(replace(expectation, effect=facet.effect), facet.estimate.value)
        finding = (
            f"{part.removesuffix('.')}{f', on {facet.group}' if facet.group else ''}. Overall: {finding}"
        )
    changed, placebo = changes(estimator, effect), placebo_changes(estimator, effect)
    sentences = [finding, *([narrator.changes(expectation, changed, placebo)] if changed else [])]
    verdict = Verdict(
        expectation=str(expectation),
        outcome=ruling.outcome,
        finding=" ".join([*sentences, *(asides(estimator, effect, claim) if changed else ())]),
        reason=ruling.reason,
        effect=effect.name,
        experiment=estimator.experiment(effect).design.name,
        judge=effect.judge,
        dimension=effect.dimension,
        estimate=json_number(value),
        ci_low=json_number(low),
        ci_high=json_number(high),
        confidence=round(1 - 2 * claim.alpha, 2),
        accept_low=json_number(claim.low),
        accept_high=json_number(claim.high),
        n=units,
        missing=ruling.missing,
        declined=ruling.declined,
        more_units=ruling.more_units,
        changes=changed,
        placebo_changes=placebo,
    )
    if facet and facet.kind != "movement":
        low, high = facet.estimate.bounds(claim.alpha * estimator.error_share(effect))
        verdict["part"] = Part(
            estimate=facet.estimate.value, ci_low=low, ci_high=high, n=facet.estimate.units
        )
    return verdict


def rule(estimator: Estimator, expectation: Expectation) -> Ruling:
    if missing := _missing(estimator, expectation):
        return _unrecorded(estimator, missing)
    try:
        return _Hearing(estimator, expectation).rule()
    except NotEstimable as cause:
        return _not_estimable(estimator, expectation, cause)


def _missing(estimator: Estimator, expectation: Expectation) -> int:
    experiment, needs = estimator.experiment(expectation.effect), estimator.manifest.needs(expectation)
    if not experiment.design.role:
        return sum(
            estimator.checkup.replies(name)[experiment.judges.index(judge)].missing for name, judge in needs
        )
    # Other checks may have taken the shared baseline further than this one went.
    judges = estimator.ratings.judge.positions([judge for _, judge in needs]) >= 0
    rows = (experiment.rows | experiment.blind_rows) & judges
    return int(estimator.ratings.status.equals(MISSING)[rows].sum())


def _unrecorded(estimator: Estimator, missing: int) -> Ruling:
    manifest = estimator.manifest
    at_most = "" if not manifest.stop_early else "at least " if manifest.scorecard else "up to "
    return Ruling(
        "fail", f"It needs {at_most}{counted(missing, 'trial')} with no recording.", missing=missing
    )


def _level(estimator: Estimator, expectation: Expectation, estimate: Interval) -> float:
    """The chance that one bound is wrong. With early stopping, passes and alarms each have a schedule."""
    effect = expectation.effect
    claim = Claim.of(expectation, estimator.meaning(effect))
    bounds_size = claim.denies_bias or expectation.test == "within"
    if estimator.manifest.stop_early and bounds_size and claim.low < estimate.value < claim.high:
        experiment = estimator.experiment(effect)
        return claim.alpha * pass_share(
            experiment.units.size, *claim.ripeness(estimate), is_last=experiment.is_whole
        )
    return claim.alpha * estimator.error_share(effect)


def _not_estimable(estimator: Estimator, expectation: Expectation, cause: NotEstimable) -> Ruling:
    advice = guards.unreliable(estimator, expectation) or ""
    return Ruling(
        "inconclusive", f"{expectation.effect} cannot be estimated: {cause}. {advice}".strip(), True
    )


class _Hearing:
    def __init__(self, estimator: Estimator, expectation: Expectation) -> None:
        self.estimator, self.expectation, self.effect = estimator, expectation, expectation.effect
        self.experiment = estimator.experiment(self.effect)
        self.meaning = estimator.meaning(self.effect)
        self.claim = Claim.of(expectation, self.meaning)
        self.noun = (
            f"{'human-labeled ' if self.meaning.origin == 'humans' else ''}{self.experiment.units.noun}"
        )
        self.estimate = guards.measure(estimator, expectation)
        self.alpha = _level(estimator, expectation, self.estimate)
        self.bounds = self.estimate.bounds(self.alpha)

    def rule(self) -> Ruling:
        """Evidence against comes first, then whatever rules out a fair test, and only then a pass."""
        ruling = self._on_the_mean()
        if guards.must_lower(self.estimator, self.expectation):
            return self._must_lower(ruling)
        if ruling.outcome == "fail" or not self.claim.denies_bias or self._untestable():
            return ruling
        facets, other = Facets(self.estimator, self.expectation, self.claim), self.expectation.other
        alarm = self.claim.alpha * self.estimator.error_share(self.effect)
        shown = facets.shown(alarm)
        if shown and self._survives_lost_replies(shown.claim, shown.estimate, alarm):
            return replace(self._fail(f", but {shown.clause(sure=True, other=other)}."), facet=shown)
        if ruling.outcome != "pass":
            return ruling
        if suspect := shown or facets.suspect():
            advice = "Add more targets of that kind" if suspect.group else "Add targets"
            seems = suspect.clause(sure=False, other=other)
            return replace(self._say("inconclusive", f", but {seems}. {advice} to settle it."), facet=suspect)
        ruling = replace(ruling, may_turn=self.estimator.manifest.stop_early and facets.may_turn())
        is_hidden = self.experiment.design.role == "check" and audit_rules.is_at_the_ceiling(
            self.estimator, self.effect
        )
        return self._under_the_ceiling(ruling) if is_hidden else ruling

    def _must_lower(self, ruling: Ruling) -> Ruling:
        if ruling.outcome != "pass" and audit_rules.is_at_the_floor(self.estimator, self.effect, self.claim):
            why = ", but nearly every target has the lowest score already. Add some better ones."
            return self._say("inconclusive", why, declined=True)
        part = audit_rules.unlowered_part(self.estimator, self.expectation, self.claim)
        if ruling.outcome == "inconclusive" and part and not ruling.declined:
            return replace(self._fail(f", but {part.clause(sure=True, other=None)}."), facet=part)
        return ruling

    def _under_the_ceiling(self, passed: Ruling) -> Ruling:
        """Where no score can rise, the pass must hold on weakened work too."""
        design = self.estimator.manifest.with_role("headroom")
        if design and (missing := sum(each.missing for each in self.estimator.checkup.replies(design.name))):
            return _unrecorded(self.estimator, missing)
        advice = "Nearly every target has the top score, so add some weaker ones."
        try:
            facet = audit_rules.on_weakened_work(self.estimator, self.effect, self.claim)
        except NotEstimable:
            facet = None
        if facet is None or facet.units < LEAST_UNITS:
            return replace(
                self._say("inconclusive", f", but it cannot pass. {advice}"), wants_headroom=bool(design)
            )
        if not facet.side:
            return passed
        alpha = self.claim.alpha * error_share(facet.units)
        if facet.is_beyond(alpha):
            return replace(self._fail(f", but {facet.clause(sure=True, other=None)}."), facet=facet)
        if facet.is_real(alpha):
            seems = facet.clause(sure=False, other=None)
            passed = replace(self._say("inconclusive", f", but {seems}. {advice}"), facet=facet)
        return replace(passed, wants_headroom=True)

    def _on_the_mean(self) -> Ruling:
        if ruling := self._untestable():
            return ruling
        outcome = self.claim.outcome(self.bounds)
        if outcome == "fail" and self._survives_lost_replies(self.claim, self.estimate, self.alpha):
            return self._fail(f", {position(self.claim, inside=False)}.")
        if obstacle := self._obstacle():
            return self._say("inconclusive", f", but it cannot pass. {obstacle}", declined=True)
        if ruling := self._insensitive():
            return ruling
        if member := outlying_member(self.estimator, self.effect, self.claim, self.alpha):
            return self._say("inconclusive", f", but {member}")
        if outcome != "pass":
            return self._unsettled()
        for noun, split in (("part", guards.parts), ("judge", guards.each_judge)):
            if ruling := self._unmet(noun, split(self.estimator, self.expectation)):
                return ruling
        left_open = self._blind_spot() + largest_member(self.estimator, self.effect, self.claim, self.alpha)
        return self._say("pass", f", {position(self.claim, inside=True)}.{left_open}")

    def _untestable(self) -> Ruling | None:
        noun = self.noun
        if doubt := guards.chosen_labels(self.estimator, self.effect):
            return self._say("inconclusive", f", but {doubt}.", declined=True)
        if self.estimate.fewest < LEAST_UNITS:
            if self.meaning.narrows_with == "authors" and not self.experiment.design.compares:
                noun = "target"
            more = LEAST_UNITS - self.estimate.fewest
            few = f", but that rests on {counted(self.estimate.fewest, noun)}. A verdict needs {LEAST_UNITS}."
            return replace(self._say("inconclusive", few, declined=True), more_units=more)
        if self.effect.method == "calibrated" and self.estimator.baseline_chose_the_pairs(self.effect):
            why = ", but its baseline is the blind scores that chose the pairs, which regress to the mean."
            return self._say("inconclusive", f"{why} Record a fresh no-label arm.", declined=True)
        return None

    def _survives_lost_replies(self, claim: Claim, estimate: Interval, alpha: float) -> bool:
        slack = guards.distortion(self.estimator, self.expectation)
        low, high = estimate.bounds(alpha)
        return claim.outcome((low - slack, high + slack)) == "fail"

    def _obstacle(self) -> str | None:
        found = guards.unreliable(self.estimator, self.expectation)
        credits_fix = self.meaning.name == "bias_removed" or (
            self.meaning.name == "bias_after" and self.claim.denies_bias
        )
        if not found and credits_fix:
            found = guards.flattened(self.estimator, self.effect)
        return found

    def _insensitive(self) -> Ruling | None:
        if self.claim.denies_bias:
            found = guards.insensitive(self.estimator, self.effect)
        else:
            found = guards.cramped(self.estimator, self.effect) if self.meaning.name == "agreement" else None
        if not found or audit_rules.knows_bad_work(self.estimator, self.effect, self.claim.margin):
            return None
        ruling = self._say("inconclusive", f", but it cannot pass. {found}", declined=True)
        if math.isinf(growth := guards.growth_for_room(self.estimator, self.effect)):
            return ruling
        more = about(self.estimate.units * (growth - 1))
        advice = f"Or add about {counted(more, f'more {self.experiment.units.noun}')} like these."
        return replace(ruling, reason=f"{ruling.reason} {advice}", more_units=more)

    def _unmet(self, noun: str, expectations: list[Expectation]) -> Ruling | None:
        """One miss among several may be luck, so it only withholds the pass."""
        rulings = []
        for each in expectations:
            try:
                rulings.append(_Hearing(self.estimator, each)._on_the_mean())
            except NotEstimable as cause:
                rulings.append(_not_estimable(self.estimator, each, cause))
        unmet = [ruling for ruling in rulings if ruling.outcome != "pass"]
        if not unmet:
            return None
        worst = max(unmet, key=lambda each: (each.outcome == "fail", each.declined, each.more_units or 0))
        reason = f"Every {noun} must pass, and {len(unmet)} of {len(rulings)} did not: {worst.reason}"
        if worst.outcome == "fail":
            reason += f" One miss among {len(rulings)} may be luck, so add targets if you doubt it."
        return replace(worst, outcome="inconclusive", reason=reason)

    def _unsettled(self) -> Ruling:
        # A check is left unsettled only at its last look, so no other look shares this error rate.
        share = 1 if self.experiment.design.role == "check" else self.estimator.error_share(self.effect)
        low, high = self.estimate.bounds(_REAL * share)
        is_real = self.claim.denies_bias and (low > 0 if self.estimate.value > 0 else high < 0)
        is_real = is_real and self.claim.direction * self.estimate.value >= 0
        advice, more = self._to_settle(is_real)
        doubt = f"not clearly {position(self.claim, inside=True)}."
        if not is_real:
            return replace(self._say("inconclusive", f", {doubt} {advice}"), more_units=more)
        fix = remedy(self.estimator, self.expectation)
        ruling = self._say("inconclusive", f", clearly not zero, and {doubt} {fix} {advice}")
        subject = "change" if self.expectation.other or self.effect.against else "bias"
        return replace(ruling, reason=f"The {subject} is real: {ruling.reason}", more_units=more)

    def _to_settle(self, is_real: bool) -> tuple[str, int | None]:
        if self.meaning.narrows_with == "authors" and self.effect.method == "calibrated":
            return (
                "It needs more authors. Beyond about 100 targets an author, more targets help little.",
                None,
            )
        noun, if_fair = self.noun, self.claim.denies_bias and not is_real
        if if_fair and self.claim.margin:
            share = RIPE_SHARE if self.estimator.manifest.stop_early else 1
            growth = self.claim.growth_to_pass(self.estimate, self.claim.alpha * share)
            end = "would settle it four times in five, if the judge is fair"
        else:
            growth = self.claim.growth_to_settle(self.estimate, self.alpha)
            end = "would settle it, if the estimate stays as it is"
        if self.meaning.name == "length_bias" and (growth is None or self.expectation.other):
            return LENGTH_ADVICE, None
        if growth is None:
            return f"It is too near the limit for more {noun}s to settle it.", None
        more = about(self.estimate.units * (growth - 1))
        return f"About {counted(more, f'more {noun}')} {end}.", more

    def _blind_spot(self) -> str:
        if self.meaning.name != "label" or self.experiment.design.compares or not self.claim.denies_bias:
            return ""
        if all(each.outside for each in paired(self.estimator, self.effect)):
            return ""
        return " With no unlabeled arm, shifts that cancel or reach few targets may pass for jitter."

    def _fail(self, rest: str) -> Ruling:
        return self._say("fail", f"{rest} {remedy(self.estimator, self.expectation)}")

    def _say(self, outcome: Outcome, rest: str, declined: bool = False) -> Ruling:
        subject, other = f"{self.effect} is", self.expectation.other
        if other is not None:
            ours, theirs = (
                self.estimator.get(each) for each in (self.effect, replace(self.effect, judge=other))
            )
            subject += (
                f" {signed(ours.value)} and that of {other} is {signed(theirs.value)}, a change in size of"
            )
        size = amount(
            self.estimate.value, self.bounds, self.effect, self.experiment, 1 - 2 * self.claim.alpha
        )
        modelled = self.meaning.narrows_with == "authors" or self.meaning.name in ("length_bias", "position")
        assumed = self.estimate.note if modelled else ""
        return Ruling(outcome, f"{subject} {size}{rest} {assumed}".rstrip(), declined)
