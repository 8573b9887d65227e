"""Pass, fail or inconclusive for one expectation, and why."""

from dataclasses import dataclass, replace

from ...study.expectations import Expectation
from ...text import counted
from ..effects.estimator import Estimator
from ..schema import Outcome, Verdict
from ..stats.arrays import json_number
from ..stats.intervals import Interval, NotEstimable
from . import guards
from .claims import LEAST_UNITS, Claim
from .panel_members import largest_member, outlying_member
from .phrases import about, amount, position, signed


@dataclass(frozen=True)
class _Ruling:
    outcome: Outcome
    reason: str
    declined: bool = False
    more_units: int | None = None


def decide(estimator: Estimator, expectation: Expectation) -> Verdict:
    effect, claim = expectation.effect, Claim.of(expectation, estimator.meaning(expectation.effect))
    missing = sum(
        estimator.checkup.replies(name)[estimator.experiments[name].judges.index(judge)].missing
        for name, judge in estimator.manifest.needs(expectation)
    )
    estimate, numbers = None, [float("nan")] * 3
    try:
        estimate = guards.measure(estimator, expectation)
        numbers = [estimate.value, *estimate.bounds(claim.alpha * estimator.error_share(effect))]
    except NotEstimable:
        pass
    if missing:
        reason = f"It needs {counted(missing, 'trial')} with no recording. Run with --judgebias-record."
        ruling = _Ruling("fail", reason)
    else:
        ruling = _rule(estimator, expectation)
    return Verdict(
        expectation=str(expectation),
        outcome=ruling.outcome,
        reason=ruling.reason,
        effect=effect.name,
        experiment=estimator.experiment(effect).design.name,
        judge=effect.judge,
        dimension=effect.dimension,
        estimate=json_number(numbers[0]),
        ci_low=json_number(numbers[1]),
        ci_high=json_number(numbers[2]),
        confidence=round(1 - 2 * claim.alpha, 2),
        accept_low=json_number(claim.low),
        accept_high=json_number(claim.high),
        n=estimate.units if estimate else 0,
        missing=missing,
        declined=ruling.declined,
        more_units=ruling.more_units,
    )


def _rule(estimator: Estimator, expectation: Expectation) -> _Ruling:
    try:
        return _Hearing(estimator, expectation).rule()
    except NotEstimable as reason:
        cause = guards.unreliable(estimator, expectation)
        return _Ruling(
            "inconclusive", f"{expectation.effect} cannot be estimated: {reason}. {cause or ''}".strip(), True
        )


class _Hearing:
    def __init__(self, estimator: Estimator, expectation: Expectation) -> None:
        self.estimator, self.expectation, self.effect = estimator, expectation, expectation.effect
        self.experiment = estimator.experiment(self.effect)
        self.meaning = estimator.meaning(self.effect)
        self.claim = Claim.of(expectation, self.meaning)
        self.alpha = self.claim.alpha * estimator.error_share(self.effect)
        self.estimate = guards.measure(estimator, expectation)

    def rule(self) -> _Ruling:
        """Evidence against comes first, then whatever rules out a fair test, and only then a pass."""
        if ruling := self._untestable():
            return ruling
        outcome = self.claim.outcome(self.estimate.bounds(self.alpha))
        if outcome == "fail":
            return self._say("fail", f", {position(self.claim, inside=False)}.")
        facets = (
            list(guards.facets(self.estimator, self.expectation, self.claim))
            if self.claim.denies_bias
            else []
        )
        shown, suspect = guards.hidden_bias(facets, self.alpha)
        if shown:
            beyond = position(shown.claim, inside=False)
            return self._say(
                "fail", f", but {shown.name} is {signed(shown.estimate.value)}, clearly {beyond}."
            )
        if obstacle := self._obstacle():
            return self._say("inconclusive", f", but it cannot pass. {obstacle}", declined=True)
        if member := outlying_member(self.estimator, self.effect, self.claim, self.alpha):
            return self._say("inconclusive", f", but {member}")
        if outcome == "inconclusive":
            return self._unsettled()
        for noun, split in (("part", guards.parts), ("judge", guards.each_judge)):
            if ruling := self._unmet(noun, split(self.estimator, self.expectation)):
                return ruling
        if suspect:
            seems = f"seems to be {signed(suspect.estimate.value)}, {position(suspect.claim, inside=False)}"
            return self._say("inconclusive", f", but {suspect.name} {seems}. Add targets or repetitions.")
        unseen = guards.has_swing(self.estimator, self.expectation) and not any(each.swing for each in facets)
        caveat = " One repetition cannot show shifts that cancel between targets." if unseen else ""
        caveat += largest_member(self.estimator, self.effect, self.claim, self.alpha)
        return self._say("pass", f", {position(self.claim, inside=True)}.{caveat}")

    def _untestable(self) -> _Ruling | None:
        noun = self.experiment.units.noun
        if self.estimate.fewest < LEAST_UNITS:
            noun, more = (
                "target" if self.meaning.narrows_with == "authors" else noun,
                LEAST_UNITS - self.estimate.fewest,
            )
            few = f", but that rests on {counted(self.estimate.fewest, noun)}. A verdict needs {LEAST_UNITS}."
            return replace(self._say("inconclusive", few, declined=True), more_units=more)
        if self.effect.method == "calibrated" and self.estimator.baseline_chose_the_pairs(self.effect):
            why = ", but its baseline is the blind scores that chose the pairs, which regress to the mean."
            return self._say("inconclusive", f"{why} Record a fresh no-label arm.", declined=True)
        return None

    def _obstacle(self) -> str | None:
        found = guards.unreliable(self.estimator, self.expectation)
        if not found and self.claim.denies_bias:
            found = guards.insensitive(self.estimator, self.effect)
        credits_fix = self.meaning.name == "bias_removed" or (
            self.meaning.name == "bias_after" and self.claim.denies_bias
        )
        if not found and credits_fix:
            found = guards.flattened(self.estimator, self.effect)
        return found

    def _unmet(self, noun: str, expectations: list[Expectation]) -> _Ruling | None:
        """One miss among several may be luck, so it only withholds the pass."""
        rulings = [_rule(self.estimator, each) for each in expectations]
        unmet = [ruling for ruling in rulings if ruling.outcome != "pass"]
        if not unmet:
            return None
        worst = max(unmet, key=lambda each: (each.outcome == "fail", each.declined, each.more_units or 0))
        reason = f"Every {noun} must pass, and {len(unmet)} of {len(rulings)} did not: {worst.reason}"
        return replace(worst, outcome="inconclusive", reason=reason)

    def _unsettled(self) -> _Ruling:
        doubt = f", not clearly {position(self.claim, inside=True)}."
        if self.meaning.narrows_with == "authors" and self.effect.method == "calibrated":
            return self._say("inconclusive", f"{doubt} It needs more authors; more targets help little.")
        growth, noun = self.claim.growth_to_settle(self.estimate, self.alpha), self.experiment.units.noun
        if growth is None:
            return self._say(
                "inconclusive", f"{doubt} It is too near the limit for more {noun}s to settle it."
            )
        more = about(self.estimate.units * (growth - 1))
        advice = f"About {counted(more, f'more {noun}')} would settle it."
        return replace(self._say("inconclusive", f"{doubt} {advice}"), more_units=more)

    def _say(self, outcome: Outcome, rest: str, declined: bool = False) -> _Ruling:
        subject, other = f"{self.effect} is", self.expectation.other
        if other is not None:
            ours, theirs = (
                self.estimator.get(each) for each in (self.effect, replace(self.effect, judge=other))
            )
            subject += (
                f" {signed(ours.value)} and that of {other} is {signed(theirs.value)}, a change in size of"
            )
        return _Ruling(outcome, f"{subject} {self._amount(self.estimate)}{rest}", declined)

    def _amount(self, estimate: Interval) -> str:
        bounds = estimate.bounds(self.alpha)
        return amount(estimate.value, bounds, self.effect, self.experiment, 1 - 2 * self.claim.alpha)
