"""An audit's verdicts as a scorecard: one row a check, worst first."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from ..analysis.schema import Changes, Verdict
from ..text import counted, listing
from .findings import Findings
from .numbers import ABSENT
from .tables.grid import Cell, EstimateCell, Number, ReportTable

Standing = Literal["fail", "incomplete", "inconclusive", "pass"]

_WORST_FIRST: tuple[Standing, ...] = ("fail", "incomplete", "inconclusive", "pass")
_TALLIED = {
    "fail": "failed",
    "incomplete": "lacked replies",
    "inconclusive": "could not be settled",
    "pass": "passed",
}


def standing(verdicts: Sequence[Verdict]) -> Standing:
    """The worst of them. A verdict that lacks replies fails its test, but says nothing against the judge."""
    found = {"incomplete" if each["missing"] else each["outcome"] for each in verdicts}
    return next(each for each in _WORST_FIRST if each in found)


def worst_first(verdicts: Sequence[Verdict]) -> list[Verdict]:
    return sorted(verdicts, key=lambda each: (_WORST_FIRST.index(standing([each])), -_excess(each)))


def scorecard_headline(findings: Findings) -> str:
    """An unbiased judge may still be a wrong one, so any agreement with people stands beside the checks."""
    rows = (topic.row(None) for topic in findings.topics if topic.meaning.origin == "humans")
    kappa = next((row["estimate"] for row in rows if row), None)
    agreement = "" if kappa is None else f" Its agreement with people is {kappa:.2f}, where 0 is chance."
    return _tally(findings) + agreement


def _tally(findings: Findings) -> str:
    tally = Counter(standing([each]) for each in findings.results["verdicts"])
    judge, checks = listing(findings.judges), counted(tally.total(), "check")
    if set(tally) == {"pass"}:
        return f"{judge} passed {'all ' if tally.total() > 1 else ''}{checks}."
    return f"Of {checks} of {judge}, {fates(tally.elements())}."


def fates(standings: Iterable[Standing]) -> str:
    """As in "2 failed and 1 passed"."""
    tally = Counter(standings)
    return listing([f"{tally[each]} {_TALLIED[each]}" for each in _WORST_FIRST if each in tally])


def scorecard_table(findings: Findings) -> ReportTable:
    verdicts = worst_first(findings.results["verdicts"]) if findings.manifest.scorecard else []
    header = ["verdict", "check", "effect", "accepted", "n", "up", "down"]
    return ReportTable("scorecard", "Scorecard", header, [_row(findings, each) for each in verdicts])


def scorecard_units(findings: Findings) -> str:
    starred = any("part" in each for each in findings.results["verdicts"])
    note = " A star marks the effect on part of the targets." if starred else ""
    return f"{findings.units()} “Up” and “down” count those that moved.{note}"


def steadiness(findings: Findings) -> str:
    """How often the judge changes its mind for no reason."""
    found = findings.results.get("steadiness")
    if not found:
        return ""
    noun = "choice" if findings.manifest.has_comparisons else "score"
    occasions = {
        "Asked the same thing again": found["repeat"],
        "After a sentence that means nothing": found["placebo"],
    }
    return " ".join(
        f"{when}, it changed {_share(changed, noun)}." for when, changed in occasions.items() if changed
    )


def _share(changed: Changes, noun: str) -> str:
    count = changed["up"] + changed["down"]
    return f"{count:,} of {counted(changed['compared'], noun)} ({count / changed['compared']:.0%})"


def _excess(verdict: Verdict) -> float:
    """How far the estimate lies beyond its nearer limit."""
    value, low, high = (
        (verdict.get("part") or verdict)["estimate"] or 0,
        verdict["accept_low"],
        verdict["accept_high"],
    )
    return max([*([] if low is None else [low - value]), *([] if high is None else [value - high])])


def _row(findings: Findings, verdict: Verdict) -> list[Cell]:
    number, part = findings.topic(verdict["experiment"], verdict["effect"]).number, verdict.get("part")
    shown, changed = part or verdict, None if part else verdict["changes"]
    value, low, high = shown["estimate"], shown["ci_low"], shown["ci_high"]
    text = (
        ABSENT if value is None else f"{number(value)} [{number(low)}, {number(high)}]{' *' if part else ''}"
    )
    counts = (
        [Number.whole(changed["up"]), Number.whole(changed["down"])]
        if changed
        else [Number(None, ABSENT)] * 2
    )
    return [
        standing([verdict]).upper(),
        verdict["effect"],
        EstimateCell(value, low, high, text),
        _accepted(verdict["accept_low"], verdict["accept_high"]),
        Number.whole(changed["compared"] if changed else shown["n"]),
        *counts,
    ]


def _accepted(low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return f"over {low:+g}" if high is None else f"under {high:+g}"
    return f"within {high:g}" if low == -high else f"{low:+g} to {high:+g}"
