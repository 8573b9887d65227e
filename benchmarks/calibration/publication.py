"""Writes the summary into docs/calibration.md, and every row into measured.md."""

from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs" / "calibration.md"
TABLES = Path(__file__).resolve().with_name("measured.md")
FULL_PANELS = 1000  # a row with fewer is a draft

_COUNTS = ("m", "median calls", "panels", "t test", "calls", "targets", "with `stop_early`")


def cell(heading, value):
    if value is None or isinstance(value, str):
        return value or "–"
    if heading == "ratio":
        return f"{value:.2f}"
    return f"{value:,g}" if heading in _COUNTS else f"{value:.1%}"


def line(scenario, found, headings):
    name = scenario.name if scenario.met(found) else f"{scenario.name} **(missed)**"
    return f"| {' | '.join([name, *(cell(each, found[each]) for each in (*headings, 'panels'))])} |"


def publish(sections, measured):
    rows = {
        title: [(each, measured[title][each.name]) for each in scenarios if each.name in measured[title]]
        for title, scenarios in sections.items()
    }
    for path, name, lines in ((PAGE, "summary", _summary(rows)), (TABLES, "tables", _tables(rows))):
        page = path.read_text("utf-8")
        start, end = f"<!-- {name} -->", f"<!-- end of {name} -->"
        page = "\n".join([page.split(start)[0] + start, *lines, "", end + page.split(end)[1]])
        path.write_text(page, "utf-8")


def _tables(rows):
    for title, pairs in rows.items():
        if pairs:
            headings = [
                name for name in pairs[0][0].HEADINGS if any(row[name] is not None for _, row in pairs)
            ]
            yield f"\n### {title}\n\n| scenario | {' | '.join(headings)} | panels |"
            yield f"|---|{'--:|' * (len(headings) + 1)}"
            yield from (line(scenario, found, headings) for scenario, found in pairs)


def _summary(rows):
    every = [(title, scenario, found) for title, pairs in rows.items() for scenario, found in pairs]
    if few := [
        found["panels"] for _, it, found in every if found["panels"] < getattr(it, "panels", FULL_PANELS)
    ]:
        yield f"\n**These figures are a draft.** Some rest on {min(few)} panels, so chance moves them a lot."
    aimed = [found for _, scenario, found in every if getattr(scenario, "holds", True) is not None]
    true, false = ([row for row in aimed if row.get("true?") == answer] for answer in ("yes", "no"))
    worst = {
        "False alarms": max(_column(aimed, "false alarms")),
        "A true expectation fails": max(_column(true, "fail")),
        "Wrong passes": max(_column(aimed, "wrong passes") + _column(false, "pass")),
        "Coverage": min(_column(aimed, "coverage")),
    }
    yield "\n| over all rows that have an aim | worst |\n|---|--:|"
    yield from (f"| {name} | {value:.1%} |" for name, value in worst.items())
    missed = [f"- {title}: {scenario.name}" for title, scenario, found in every if not scenario.met(found)]
    yield f"\nOf {len(every)} rows, {len(missed) or 'none'} missed an aim{':' if missed else '.'}"
    yield from ["", *missed] if missed else []


def _column(rows, heading):
    return [row[heading] for row in rows if row.get(heading) is not None]
