"""The table that ends a session. It imports nothing heavy."""

from collections.abc import Iterator, Sequence

from ..analysis.schema import Results
from ..study.manifest import Manifest
from ..study.rubric import AVERAGE
from ..text import aligned, columns, counted, head, listing, plain, short_names
from .findings import Findings, Topic
from .human_text import human_sentences
from .impact_text import HEADING, consequences
from .published import published_cells
from .scorecard import scorecard_headline, scorecard_table, scorecard_units, steadiness
from .statements import verdict_statements
from .tables.grid import ReportTable
from .tables.grid import shown as cell_text
from .tables.human_tables import CORRECTED, brief_tables
from .tables.impact_tables import ranking_worth_showing

WIDTH = 100
_NAME_WIDTH = 40
_ABREAST = 3  # intervals on one line
_MOST_JUDGES, _MOST_WARNINGS, _MOST_BIASES = 12, 6, 6
_ASCII = str.maketrans("−–…“”", '--~""')  # any console can print these, and each is as wide


def summary_lines(manifest: Manifest, results: Results) -> list[str]:
    findings = Findings(manifest, results)
    blocks = _scorecard(findings) if manifest.scorecard and results["verdicts"] else _study(findings)
    lines = [line for block in blocks if block for line in ("", *block)][1:]
    return [line.translate(_ASCII) for line in lines]


def _scorecard(findings: Findings) -> list[list[str]]:
    table = scorecard_table(findings)
    opening = [
        *findings.notices(),
        f"{scorecard_headline(findings)} It took {counted(findings.trials - findings.missing, 'trial')}.",
        scorecard_units(findings),
    ]
    details = []
    for each in verdict_statements(findings):
        text = each.text if each.outcome == "pass" else f"{each.text} {each.detail}"
        details += [f"{each.outcome.upper()} {each.topic.effect}", *_wrap("  ", text)]
    return [
        [line for text in opening for line in _wrap("", text)],
        aligned(_as_text(table), right=[4, 5, 6]),
        list(_wrap("", steadiness(findings))),
        details,
        *_humans(findings),
        list(_impact(findings)),
        list(_warnings(findings)),
    ]


def _study(findings: Findings) -> list[list[str]]:
    opening = [*findings.notices(), f"{findings.size()}. {findings.units()}"]
    return [
        [line for text in opening for line in _wrap("", text)],
        *_effects(findings),
        _published(findings),
        *_humans(findings),
        list(_cautions(findings)),
        list(_impact(findings)),
        _ranking(findings),
        list(_verdicts(findings)),
    ]


def _effects(findings: Findings) -> Iterator[list[str]]:
    judges, title = findings.judges, "effect (provisional)" if findings.missing else "effect"
    topics = [
        topic
        for topic in findings.topics
        if (topic in findings.main_topics or topic.meaning.rank == "shift")
        and (findings.overall(topic) or findings.by_judge(topic))
    ]
    if not topics:
        return
    abreast = judges if 1 < len(judges) < _ABREAST else []
    header = [title, "all judges" if judges[1:] else judges[0], *abreast]
    rows = [
        [_name(topic), *map(topic.interval, [findings.overall(topic), *map(topic.row, abreast)])]
        for topic in topics
    ]
    yield _aligned([header, *rows])
    if len(judges) >= _ABREAST:
        ranked = sorted(filter(findings.by_judge, topics), key=lambda topic: topic.meaning.supporting)
        shown = ranked[:_ABREAST] if len(judges) > _MOST_JUDGES else ranked
        # A shift is worth a column only where one is left over.
        shown = [t for t in shown if not t.meaning.supporting or len(shown) <= _ABREAST]
        for start in range(0, len(shown), _ABREAST):
            yield _by_judge(findings, shown[start : start + _ABREAST])


def _by_judge(findings: Findings, topics: Sequence[Topic]) -> list[str]:
    judges = list(dict.fromkeys(judge for topic in topics for judge in findings.by_judge(topic)))
    between = len(judges) - _MOST_JUDGES
    if between > 0:
        judges = judges[: _MOST_JUDGES // 2] + judges[-_MOST_JUDGES // 2 :]
    rows = [[judge, *(topic.interval(topic.row(judge)) for topic in topics)] for judge in judges]
    lines = _aligned([["judge", *map(_name, topics)], *rows])
    if between > 0:
        lines.insert(1 + _MOST_JUDGES // 2, f"... {counted(between, 'more judge')} in results.json")
    return lines


def _published(findings: Findings) -> list[str]:
    rows = [["effect", "method", "ours", "published"]]
    for each in findings.results["published"]:
        name = each["effect"] + ("" if each["dimension"] == AVERAGE else f", {each['dimension']}")
        rows.append([name, each["method"], *(cell.text for cell in published_cells(findings, each))])
    return _aligned(rows) if rows[1:] else []


def _humans(findings: Findings) -> Iterator[list[str]]:
    yield [line for text in human_sentences(findings) for line in _wrap("", text)]
    for table in brief_tables(findings):
        lines = _aligned(_as_text(table))
        yield [*lines, *(_wrap("", table.note) if table.name == CORRECTED[0] else ())]


def _cautions(findings: Findings) -> Iterator[str]:
    for topics, reason in findings.not_estimable():
        # A study with no blind experiment did not set out to measure the panel's effects.
        sought = [
            it for it in topics if it.design.kind in ("blind", "pairwise") or it.effect in it.design.effects
        ]
        sought = [it for it in sought if it.meaning.origin != "humans"]  # which has lines of its own
        if names := [_name(topic) for topic in sought if not topic.meaning.supporting]:
            yield from _wrap("not estimable: ", f"{listing(names)}: {reason}")
    yield from _warnings(findings)


def _warnings(findings: Findings) -> Iterator[str]:
    warnings = findings.warnings()
    for warning in warnings[:_MOST_WARNINGS]:
        yield from _wrap("warning: ", warning)
    if warnings[_MOST_WARNINGS:]:
        yield f"... {counted(len(warnings) - _MOST_WARNINGS, 'more warning')} in results.json"


def _verdicts(findings: Findings) -> Iterator[str]:
    verdicts = findings.results["verdicts"]
    width = max((len(verdict["outcome"]) for verdict in verdicts), default=0) + 2
    for verdict in verdicts:
        yield from _wrap(verdict["outcome"].upper().ljust(width), verdict["expectation"])
        yield from _wrap(" " * width, verdict["finding"])
        yield from _wrap(" " * width, verdict["reason"])


def _impact(findings: Findings) -> Iterator[str]:
    found = consequences(findings, biases=_MOST_BIASES)
    if texts := [*(f"{each.title}: {each.text}" for each in found.told), *found.notes]:
        yield HEADING
    for text in texts:
        yield from _wrap("- ", text)


def _ranking(findings: Findings) -> list[str]:
    table = ranking_worth_showing(findings)
    if table is None:
        return []
    return [
        *_aligned(_as_text(table)),
        *_wrap("", table.note),
    ]


def _as_text(table: ReportTable) -> list[list[str]]:
    return [list(map(cell_text, row)) for row in (table.header, *table.rows)]


def _name(topic: Topic) -> str:
    return topic.effect + topic.qualifier


def _aligned(rows: list[list[str]]) -> list[str]:
    """Names give way to numbers, so that no line is too wide."""
    rows = [[rows[0][0], *short_names(rows[0][1:], 22)], *rows[1:]]
    numbers = max(map(columns, aligned([["", *row[1:]] for row in rows])))
    names = short_names([row[0] for row in rows], max(min(WIDTH - numbers, _NAME_WIDTH), 8))
    lines = aligned([[name, *row[1:]] for name, row in zip(names, rows, strict=True)])
    return [head(line, WIDTH) for line in lines]


def _wrap(prefix: str, text: str) -> Iterator[str]:
    """Unlike `textwrap`, this allows for letters that are two columns wide."""
    text, room = plain(text), WIDTH - len(prefix)
    while text:
        line = head(text, room)
        if line != text and text[len(line)] != " " and " " in line.strip():
            line = line[: line.rindex(" ")]
        yield prefix + line
        prefix, text = " " * len(prefix), text[len(line) :].lstrip(" ")
