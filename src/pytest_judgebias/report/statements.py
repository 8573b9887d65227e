"""Verdicts and main findings as plain sentences, in the rubric's units."""

from collections import Counter
from dataclasses import dataclass

from ..analysis.schema import EffectRow, Outcome, Verdict
from ..study.expectations import Expectation
from ..study.rubric import AVERAGE, CHOICE
from ..text import listing, sentence
from .findings import Findings, Topic
from .numbers import number

_SEVERITY: tuple[Outcome, ...] = ("fail", "inconclusive", "pass")
_BY_METHOD = {
    "paper": ", by the paper's mixed model",
    "paper_robust": ", by the paper's mixed model without flat judges",
}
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
    if total == 1:
        fate = {"fail": "failed", "inconclusive": "is not settled", "pass": "was met"}[worst]
        return worst, f"The expectation {fate}."
    if worst == "pass":
        return worst, f"{'Both' if total == 2 else f'All {total}'} expectations were met."
    words: dict[Outcome, str] = {"fail": "failed", "inconclusive": "could not be settled", "pass": "passed"}
    parts = [f"{tally[outcome]} {word}" for outcome, word in words.items() if outcome in tally]
    return worst, f"Of {total} expectations, {listing(parts)}."


def verdict_statements(findings: Findings) -> list[Statement]:
    """Failures first."""
    declared = {str(each): each for each in findings.manifest.expectations}
    verdicts = sorted(findings.results["verdicts"], key=lambda each: _SEVERITY.index(each["outcome"]))
    return [_verdict(findings, verdict, declared[verdict["expectation"]]) for verdict in verdicts]


def other_statements(findings: Findings) -> list[Statement]:
    """The main effects that no verdict speaks of."""
    judged = {(each["experiment"], each["effect"]) for each in findings.results["verdicts"]}
    return [
        finding(findings, topic, row)
        for topic in findings.main_topics
        if (topic.design.name, topic.effect) not in judged and (row := findings.overall(topic))
    ]


def finding(findings: Findings, topic: Topic, row: EffectRow) -> Statement:
    interval = row["ci_low"], row["ci_high"]
    detail = f"The 95% interval runs from {_span(findings, topic, interval)}"
    clear = topic.is_clear(row)
    detail += "." if clear else ", so chance alone could explain this."
    text = _describe(
        findings, topic, row["estimate"] or 0, row["judge"], row["dimension"], row.get("against")
    )
    spread = _spread(findings, topic) if row["judge"] is None else ""
    detail = " ".join(filter(None, [detail, spread, sentence(row.get("note", ""))]))
    return Statement(
        "clear" if clear else "unclear", topic.title, text, detail, topic, row["estimate"], interval
    )


def _span(findings: Findings, topic: Topic, ends: Span, names: tuple[str, str] = ("", "")) -> str:
    """In the units of the sentence before it."""
    factor = _percentage_points(findings, topic)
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


def _verdict(findings: Findings, verdict: Verdict, expectation: Expectation) -> Statement:
    topic, estimate = findings.topic(verdict["experiment"], verdict["effect"]), verdict["estimate"]
    if estimate is None:
        text = f"{topic.title} could not be measured."
    elif expectation.other is not None:
        way = "larger" if estimate >= 0 else "smaller"
        text = (
            f"{topic.title}: the bias of {verdict['judge']} is {_size(findings, topic, estimate)} {way} than "
            f"that of {expectation.other}{_on(verdict['dimension'])}."
        )
    else:
        against = expectation.effect.against
        text = _describe(findings, topic, estimate, verdict["judge"], verdict["dimension"], against)
    text = text.removesuffix(".") + _BY_METHOD.get(expectation.effect.method, "") + "."
    return Statement(
        verdict["outcome"],
        verdict["expectation"],
        text,
        sentence(verdict["reason"]),
        topic,
        estimate,
        (verdict["ci_low"], verdict["ci_high"]),
        (verdict["accept_low"], verdict["accept_high"]),
    )


def _describe(
    findings: Findings, topic: Topic, estimate: float, judge: str | None, dimension: str, against: str | None
) -> str:
    if judge is None and len(findings.judges) == 1:
        judge = findings.judges[0]
    meaning = topic.meaning
    text = meaning.finding.format(
        who="the judges" if judge is None else judge,
        their="their" if judge is None else "its",
        against=against,
        size=_size(findings, topic, estimate),
        value=topic.number(estimate),
        way=meaning.ways[estimate < 0],
    )
    if judge is None or not meaning.finding.startswith("{who}"):  # a name keeps its case
        text = text[0].upper() + text[1:]
    return f"{text}{_on(dimension)}."


def _on(dimension: str) -> str:
    return "" if dimension in (AVERAGE, CHOICE) else f", on {dimension}"


def _size(findings: Findings, topic: Topic, estimate: float) -> str:
    if factor := _percentage_points(findings, topic):
        return f"{abs(estimate) * factor:.1f} percentage points"
    return number(abs(estimate), topic.decimals) + (" points" if topic.meaning.unit == "points" else "")


def _percentage_points(findings: Findings, topic: Topic) -> float | None:
    """How many make one unit, where the effect is a rate. A mean of pass/fail scores is one."""
    scale = findings.manifest.scale
    if topic.meaning.unit == "points" and not scale.graded:
        return 100 / (scale.high - scale.low)
    return 100 if topic.meaning.unit == "share" else None
