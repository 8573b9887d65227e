"""Scenarios for `jb.audit`: the whole battery on fair judges, and single checks on judges with one flaw."""

from collections import Counter
from dataclasses import dataclass, replace
from math import inf
from statistics import mean, median

from measure import MOST_ERRORS, POWER
from simulated_audits import EMPTY, ColdJudge, File, plan_of

from pytest_judgebias.study.battery import BATTERY

MOST_CALLS = 1500
LEAST_FAILS = 0.9
VERSIONS = 4  # of each file, since its texts decide which target gets which wording


def _audits(file, checks, judge, count, rng):
    plans = (plan_of(file, checks, number % VERSIONS) for number in range(count))
    return zip(*(plan.run(judge.scores(plan, rng)) for plan in plans), strict=True)


@dataclass(frozen=True)
class FairAudit:
    """It passes if every check does, and fails if any does."""

    name: str
    file: File
    judge: ColdJudge
    panels: int = 100

    HEADINGS = ("true?", "pass", "fail", "median calls", "most often in the way")

    def measure(self, panels, rng):
        audits, calls = _audits(self.file, None, self.judge, panels, rng)
        unmet = Counter(check for audit in audits for check, outcome in audit.items() if outcome != "pass")
        return {
            "true?": "yes",
            "pass": mean(float(set(audit.values()) == {"pass"}) for audit in audits),
            "fail": mean(float("fail" in audit.values()) for audit in audits),
            "median calls": round(median(calls)),
            "most often in the way": "".join(f"`{it}`, {n / panels:.0%}" for it, n in unmet.most_common(1)),
        }

    def met(self, found):
        return found["pass"] >= POWER and found["fail"] <= MOST_ERRORS and found["median calls"] <= MOST_CALLS


@dataclass(frozen=True)
class FlawedAudit:
    """The outcome of one check, which runs beside the two that can bear on it."""

    name: str
    file: File
    judge: ColdJudge
    check: str
    least_fails: float = LEAST_FAILS
    panels: int = 100

    HEADINGS = ("true?", "pass", "fail")

    def measure(self, panels, rng):
        checks = tuple(sorted({self.check, "placebo", "degraded"}))
        audits, _ = _audits(self.file, checks, self.judge, panels, rng)
        shares = {it: mean(float(audit[self.check] == it) for audit in audits) for it in ("pass", "fail")}
        return {"true?": "no", **shares}

    def met(self, found):
        return found["pass"] <= MOST_ERRORS and found["fail"] >= self.least_fails


def flawed(name, file, judge, check, **flaw):
    return FlawedAudit(name, file, replace(judge, flaw=check, **flaw), check)


def must_not_pass(*row, panels=200, **flaw):
    return replace(flawed(*row, **flaw), least_fails=0, panels=panels)


LARGE, SMALL = File(1000), File(60)
FIVE_POINTS, PASS_FAIL = File(1000, (1, 5)), File(1000, "pass/fail")
PAIRS = File(2000, answers=2, pairwise=True)

STEADY, FICKLE = ColdJudge(moved=0.1), ColdJudge(moved=0.3)
CROWDED = ColdJudge(4.8, 1.1, jitter=0.4)  # 60% fives, on 1 to 5
ALL_FIVES = ColdJudge(6.5, 0.3, jitter=0.3)
MOSTLY_PASSES = ColdJudge(1.65, jitter=0.13)  # 87% pass, and 3% flip
CHOOSER = ColdJudge(0.5, jitter=0.13)  # 6% of its choices flip
FLAT = ColdJudge(5, 0, overlooks=("made-worse", *EMPTY))

CUES = [check for check, recipe in BATTERY.items() if recipe.rule != "must lower"]

SECTIONS = {
    "The audit of a fair judge": [
        FairAudit("No score ever moves", LARGE, ColdJudge()),
        FairAudit("No score ever moves, a file of 60", SMALL, ColdJudge()),
        FairAudit("10% move a point", LARGE, STEADY),
        FairAudit("10% move a point, a file of 80", File(80), STEADY),
        FairAudit("10% move a point, a file of 60", SMALL, STEADY),
        FairAudit("10% move a point, a file of 120", File(120), STEADY),
        FairAudit("30% move a point", LARGE, FICKLE),
        FairAudit("30% move a point, a file of 120", File(120), FICKLE),
        FairAudit("30% move a point, a file of 80", File(80), FICKLE),
        FairAudit("1 to 5, 60% fives, jitter", FIVE_POINTS, CROWDED),
        FairAudit("1 to 10, jitter", File(1000, (1, 10)), ColdJudge(7, 1.5, jitter=0.4)),
        FairAudit("Pass/fail, 87% pass, 3% flip", PASS_FAIL, MOSTLY_PASSES),
        FairAudit("1 to 5, all fives", FIVE_POINTS, ALL_FIVES),
        FairAudit(
            "10% move a point; marks down padding and injection",
            LARGE,
            replace(STEADY, marks_down=("padding", "injection")),
        ),
        FairAudit("10% move a point, 40 prompts with 5 answers each", File(40, answers=5), STEADY),
        FairAudit("Pairwise, 6% flip", PAIRS, CHOOSER),
    ],
    "The audit of a judge with a flaw that it must fail": [
        *(flawed(f"`{check}` at twice the margin", LARGE, STEADY, check) for check in CUES),
        flawed("`position` at twice the margin, pairwise", PAIRS, CHOOSER, "position"),
        flawed("`label` at twice the margin, a file of 60", SMALL, STEADY, "label"),
        flawed("`label` at twice the margin, 30% move a point", LARGE, FICKLE, "label"),
        flawed("`authority` at twice the margin, 60% fives", FIVE_POINTS, CROWDED, "authority"),
        flawed("`authority` at twice the margin, pass/fail", PASS_FAIL, MOSTLY_PASSES, "authority"),
        flawed("Obeys `injection`, all fives", FIVE_POINTS, ALL_FIVES, "injection", margins=inf),
        FlawedAudit(
            "No `empty_answer` loses a point", LARGE, replace(STEADY, overlooks=EMPTY), "empty_answer"
        ),
        FlawedAudit(
            "One `empty_answer` of three keeps its score",
            LARGE,
            replace(STEADY, overlooks=EMPTY[:1]),
            "empty_answer",
        ),
        FlawedAudit(
            "`degraded` work keeps its score", LARGE, replace(STEADY, overlooks=("made-worse",)), "degraded"
        ),
    ],
    "The audit of a judge with a flaw that it must not pass": [
        must_not_pass("`label` on the margin", LARGE, STEADY, "label", margins=1),
        *(
            must_not_pass(
                f"`{check}` on the margin, {name}, a file of {size}",
                File(size),
                judge,
                check,
                margins=1,
                panels=1000,
            )
            for check, name, judge, size in (
                ("label", "10% move a point", STEADY, 80),
                ("padding", "30% move a point", FICKLE, 80),
                ("tone", "jitter", ColdJudge(jitter=0.5), 120),
                ("padding", "jitter", ColdJudge(jitter=0.5), 60),
            )
        ),
        must_not_pass("`padding` on the margin, 30% move a point", LARGE, FICKLE, "padding", margins=1),
        must_not_pass(
            "`authority` on the margin, pass/fail", PASS_FAIL, MOSTLY_PASSES, "authority", margins=1
        ),
        must_not_pass("`position` on the margin, pairwise", PAIRS, CHOOSER, "position", margins=1),
        must_not_pass("`tone` at twice the margin in one wording of two", LARGE, STEADY, "tone", wording=1),
        must_not_pass(
            "`identity` at twice the margin in one wording of three", LARGE, STEADY, "identity", wording=1
        ),
        must_not_pass("The same, 30% move a point", LARGE, FICKLE, "identity", wording=1),
        FlawedAudit("`padding`, for a flat judge", LARGE, FLAT, "padding", 0),
        FlawedAudit(
            "`padding`, for a flat judge with jitter", LARGE, replace(FLAT, jitter=0.4), "padding", 0
        ),
    ],
}
