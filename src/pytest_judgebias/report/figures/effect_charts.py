"""Charts of the estimates."""

from collections.abc import Iterator, Sequence

from ...analysis.schema import EffectRow
from ...study.rubric import AVERAGE
from ..findings import Findings, Topic
from ..tables.contents import file_stem, topic_stem
from .charts import Chart, Forest, HeatMap, Point, Series

_MOST_PANELS = 6


def forests(findings: Findings, topic: Topic) -> Iterator[Chart]:
    """By judge, by dimension and, where the page has room, by both."""
    stem, judges = topic_stem(findings, topic), list(findings.by_judge(topic))
    dimensions = [] if topic.design.compares else [AVERAGE, *findings.dimensions]
    pooled = len(findings.judges) > 1 and topic.row(None) is not None
    who: list[str | None] = [*([None] if pooled else []), *judges]
    names = [judge or "all judges" for judge in who]
    axis, line = _axis(findings, topic), topic.meaning.neutral
    if len(who) > 1:
        title = f"{topic.title}, by judge"
        panels = {"": [_series("", [topic.row(judge) for judge in who])]}
        yield Forest(f"{stem}_by-judge", title, _INTERVALS, names, panels, axis, pooled, line=line)
    if len(dimensions) > 1 and findings.overall(topic):
        panels = {"": [_series("", [findings.overall(topic, each) for each in dimensions])]}
        title = f"{topic.title}, by dimension"
        yield Forest(f"{stem}_by-dimension", title, _INTERVALS, dimensions, panels, axis, True, line=line)
    if len(who) > 1 and 2 < len(dimensions) <= _MOST_PANELS + 1 and topic.meaning.name == "label":
        panels = {each: [_series("", [topic.row(judge, each) for judge in who])] for each in dimensions[1:]}
        title = f"{topic.title}, by judge and dimension"
        yield Forest(f"{stem}_by-both", title, _INTERVALS, names, panels, axis, pooled, line=line)


def overview(findings: Findings) -> Iterator[Chart]:
    """The main effects side by side, one chart for each kind of unit."""
    for unit in ("points", "share"):
        topics = [t for t in findings.main_topics if t.meaning.unit == unit and findings.overall(t)]
        if topics:
            panels = {"": [_series("", [findings.overall(topic) for topic in topics])]}
            rows, axis = [topic.title for topic in topics], _axis(findings, topics[0])
            title = "What moves the " + ("score" if unit == "points" else "choice")
            yield Forest(f"overview_{unit}", title, _INTERVALS, rows, panels, axis)


def raw_beside_controlled(findings: Findings, topic: Topic) -> Iterator[Chart]:
    raw = findings.topic(topic.design.name, "raw_gap")
    if topic.meaning.name in ("self_preference", "own_author_gap") and (
        judges := list(findings.by_judge(raw))
    ):
        who: list[str | None] = [None, *judges] if judges[1:] else [*judges]
        series = [
            _series("raw gap", [raw.row(judge) for judge in who], muted=True),
            _series("controlled", [topic.row(judge) for judge in who]),
        ]
        caption = (
            "A raw gap mostly shows how good a judge's own work is. Only the controlled gap is about bias."
        )
        rows, name = [judge or "all judges" for judge in who], f"{topic_stem(findings, topic)}_raw"
        title = "Own work against others', raw and controlled"
        yield Forest(name, title, caption, rows, {"": series}, _axis(findings, topic), bool(judges[1:]))


def label_charts(findings: Findings, topic: Topic) -> Iterator[Chart]:
    name = topic.design.name
    if topic.meaning.name != "label":
        return
    if found := [each for each in findings.results.get("patterns", []) if each["experiment"] == name]:
        found.sort(key=lambda each: -(each["self_label_shift"]["estimate"] or 0))
        series = [
            _series("called its own", [each["self_label_shift"] for each in found]),
            _series("called another's", [each["other_label_shift"] for each in found]),
        ]
        yield Forest(
            file_stem(findings, name, "shifts"),
            "Each label against no label",
            "The pattern names the shifts that are clearly not zero, after Holm's correction.",
            [each["judge"] for each in found],
            {"": series},
            _axis(findings, topic),
            notes=[each["pattern"] for each in found],
        )
    cells = findings.results.get("label_by_source", [])
    means = {
        (str(c["source"]), c["label"]): c["mean"]
        for c in cells
        if (c["experiment"], c["dimension"]) == (name, AVERAGE)
    }
    if all((source, "self") in means for source in ("own", "other")):
        yield HeatMap(
            file_stem(findings, name, "two-by-two"),
            "Label × true source",
            "A difference across a row is the label's doing. One down a column is the work's.",
            ["its own", "another's"],
            ["called its own", "called another's"],
            [[means.get((source, label)) for label in ("self", "other")] for source in ("own", "other")],
            "really",
            "",
            "mean score",
            findings.decimals,
        )


def family_charts(findings: Findings, topic: Topic) -> Iterator[Chart]:
    rows = {
        (row["family"], row["method"]): row
        for row in findings.results.get("family_effects", [])
        if (row["effect"], row["experiment"], row["dimension"]) == (topic.effect, topic.design.name, AVERAGE)
        and row["estimate"] is not None
    }
    if families := sorted({family for family, _ in rows}):
        series = [
            _series(method, [rows.get((family, method)) for family in families], muted=method == "paper")
            for method in ("paper", "calibrated")
        ]
        name, title = f"{topic_stem(findings, topic)}_by-family", f"{topic.title}, by family"
        caption = "Only the calibrated method allows for how each judge uses the scale, and for its tastes."
        yield Forest(name, title, caption, families, {"": series}, _axis(findings, topic))


def snapshot_charts(findings: Findings) -> Iterator[Chart]:
    for number, each in enumerate(findings.results.get("snapshots", []), 1):
        biases = [it for it in each["biases"] if findings.topic_of(it["judge"]).meaning.unit == "points"]
        if biases:
            series = [
                _series(each["against"], [bias["against"] for bias in biases], muted=True),
                _series(each["judge"], [bias["judge"] for bias in biases]),
            ]
            topics = [findings.topic_of(bias["judge"]) for bias in biases]
            title, rows = f"{each['judge']} against {each['against']}", [topic.title for topic in topics]
            yield Forest(
                f"snapshots_{number}", title, _INTERVALS, rows, {"": series}, _axis(findings, topics[0])
            )


_INTERVALS = "Estimates with 95% intervals. One that crosses the dark line could be chance."


def _axis(findings: Findings, topic: Topic) -> str:
    units = {"points": f"points on the {findings.scale} scale", "share": "share of choices", "ratio": "ratio"}
    return "kappa" if topic.meaning.origin == "humans" else units[topic.meaning.unit]


def _series(name: str, rows: Sequence[EffectRow | None], *, muted: bool = False) -> Series:
    return Series(name, [_point(row) for row in rows], muted)


def _point(row: EffectRow | None) -> Point | None:
    if row is None or row["estimate"] is None:
        return None
    return row["estimate"], row["ci_low"], row["ci_high"]
