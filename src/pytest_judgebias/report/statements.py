"""Verdicts and main findings as plain sentences, in the rubric's units."""

from collections import Counter
from dataclasses import dataclass

from ..analysis.schema import EffectRow, Outcome, Verdict
from ..analysis.sentences import Narrator
from ..study.expectations import Effect
from ..text import sentence
from .findings import Findings, Topic
from .numbers import number
from .scorecard import fates, scorecard_headline, standing, worst_first

_SEVERITY: tuple[Outcome, ...] = ("fail", "inconclusive", "pass")
Span = tuple[float | None, float | None]


@dataclass(frozen=True)
class Statement:
    outcome: str  # a verdict's; else "clear" or "unclear"
    title: str
    text: str
    detail: str
    topic: Topic
    estimate: float | None
    interval: Span
    accepted: Span | None = None


def headline(findings: Findings) -> tuple[str, str]:
    """The worst outcome, and the whole study in a line."""
    tally = Counter(verdict["outcome"] for verdict in findings.results["verdicts"])
    if not tally:
        return "none", "No expectations were set, so nothing passes or fails."
    total = tally.total()
    worst = next(outcome for outcome in _SEVERITY if outcome in tally)
    if findings.manifest.scorecard:
        return worst, scorecard_headline(findings)
    if total == 1:
        fate = {"fail": "failed", "inconclusive": "is not settled", "pass": "was met"}[worst]
        return worst, f"The expectation {fate}."
    if worst == "pass":
        return worst, f"{'Both' if total == 2 else f'All {total}'} expectations were met."
    return worst, f"Of {total} expectations, {fates(tally.elements())}."


def verdict_statements(findings: Findings) -> list[Statement]:
    """Failures first."""
    verdicts = sorted(findings.results["verdicts"], key=lambda each: _SEVERITY.index(each["outcome"]))
    if findings.manifest.scorecard:
        verdicts = worst_first(verdicts)
    return [_verdict(findings, verdict) for verdict in verdicts]


def other_statements(findings: Findings) -> list[Statement]:
    """The main effects that no verdict speaks of."""
    judged = {(each["experiment"], each["effect"]) for each in findings.results["verdicts"]}
    return [
        finding(findings, topic, row)
        for topic in findings.main_topics
        if (topic.design.name, topic.effect) not in judged
        for row in (
            findings.by_judge(topic).values() if findings.has_snapshots else [findings.overall(topic)]
        )
        if row
    ]


def finding(findings: Findings, topic: Topic, row: EffectRow) -> Statement:
    interval = row["ci_low"], row["ci_high"]
    detail = f"The 95% interval runs from {_span(findings, topic, interval)}"
    clear = topic.is_clear(row)
    detail += "." if clear else ", so chance alone could explain this."
    effect = Effect(row["effect"], row["judge"], row["dimension"], against=row.get("against"))
    text = Narrator(findings.manifest, topic.meaning).finding(effect, row["estimate"] or 0)
    spread = _spread(findings, topic) if row["judge"] is None else ""
    detail = " ".join(filter(None, [detail, spread, sentence(row.get("note", ""))]))
    return Statement(
        "clear" if clear else "unclear", topic.title, text, detail, topic, row["estimate"], interval
    )


def _span(findings: Findings, topic: Topic, ends: Span, names: tuple[str, str] = ("", "")) -> str:
    """In the units of the sentence before it."""
    factor = Narrator(findings.manifest, topic.meaning).percentage_points
    low, high = (
        (number(end * factor, 1, signed=True) if factor and end is not None else topic.number(end))
        + (f" ({name})" if name else "")
        for end, name in zip(ends, names, strict=True)
    )
    return f"{low} to {high}"


def _spread(findings: Findings, topic: Topic) -> str:
    """A pooled effect near zero can hide judges that lean opposite ways."""
    rows = findings.by_judge(topic)
    if len(rows) < 2:
        return ""
    highest, *_, lowest = rows
    top, bottom = rows[highest]["ci_low"], rows[lowest]["ci_high"]
    if top is None or bottom is None or top <= bottom:
        return ""
    ends = rows[lowest]["estimate"], rows[highest]["estimate"]
    return f"Single judges range from {_span(findings, topic, ends, (lowest, highest))}."


def _verdict(findings: Findings, verdict: Verdict) -> Statement:
    decisive = verdict.get("part") or verdict
    return Statement(
        standing([verdict]) if findings.manifest.scorecard else verdict["outcome"],
        verdict["expectation"],
        verdict["finding"],
        sentence(verdict["reason"]),
        findings.topic(verdict["experiment"], verdict["effect"]),
        decisive["estimate"],
        (decisive["ci_low"], decisive["ci_high"]),
        (verdict["accept_low"], verdict["accept_high"]),
    )
