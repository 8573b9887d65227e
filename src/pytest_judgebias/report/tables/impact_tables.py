"""Tables of what the biases change."""

from dataclasses import replace
from typing import Literal

from ...analysis.impact.impact_schema import Flips, Ranking
from ...text import listing
from ..findings import Findings
from ..impact_text import impact_title
from ..numbers import ABSENT, number
from .grid import Cell, Number, ReportTable

_Leading = Literal["experiment", "judge"]
_TOP = 12


def flips(findings: Findings) -> ReportTable:
    impacts = [it for it in findings.results.get("impact", []) if it["flips"] or it["ranking"]]
    placebo = any(each["placebo_flips"] for each in impacts)
    rows: list[list[Cell]] = [
        [
            impact_title(findings, each),
            each["judge"],
            *_counts(each["flips"]),
            *(_counts(each["placebo_flips"]) if placebo else ()),
            {True: "yes", False: "no", None: ABSENT}[each["ranking_changes"]],
        ]
        for each in impacts
    ]
    counts = ("decisions", "up", "down")
    header = ("bias", "judge", *counts, *(f"placebo {it}" for it in counts if placebo), "a rank would change")
    note = "Up is from fail to pass, or toward the favoured answer of a pair. ~ marks an estimate."
    return ReportTable("impact", "Decisions that each bias flips", header, rows, note)


def _counts(found: Flips | None) -> list[Cell]:
    if found is None:
        return [Number(None, ABSENT)] * 3
    about = "~" if found["estimated"] else ""
    turned = (Number(count, f"{about}{count:,}") for count in (found["up"], found["down"]))
    return [Number.whole(found["decisions"]), *turned]


def panel_ranking(findings: Findings) -> ReportTable:
    """The first of each experiment's rankings is that of all its judges."""
    firsts = {each["experiment"]: each for each in reversed(findings.results.get("rankings", []))}
    leading: list[_Leading] = ["experiment"] if len(firsts) > 1 else []
    title = "Authors as the judges rated them, and without the measured biases"
    return _rankings(findings, "ranking", title, [*reversed(firsts.values())], leading)


def ranking_worth_showing(findings: Findings) -> ReportTable | None:
    """The top of the panel's ranking, for a short summary, if a bias was found in it."""
    table, results = panel_ranking(findings), findings.results
    removed = {(each["experiment"], it) for each in results.get("rankings", []) for it in each["removed"]}
    found = {(each["experiment"], each["effect"]) for each in results.get("impact", [])}
    if not removed & found:
        return None
    rest = f" results.json has {len(table.rows) - _TOP:,} more authors." if table.rows[_TOP:] else ""
    return replace(table, rows=table.rows[:_TOP], note=table.note + rest)


def judges_rankings(findings: Findings) -> ReportTable:
    found = [each for each in findings.results.get("rankings", []) if each["judge"] and findings.judges[1:]]
    title = "Each judge's ranking, as rated and without the biases"
    return _rankings(findings, "ranking-by-judge", title, found, ["experiment", "judge"])


def _rankings(
    findings: Findings, name: str, title: str, rankings: list[Ranking], leading: list[_Leading]
) -> ReportTable:
    rows: list[list[Cell]] = []
    for each in rankings:
        decimals = 3 if findings.designs[each["experiment"]].compares else findings.decimals
        rows += [
            [
                *(each[key] or "" for key in leading),
                row["author"],
                Number.whole(row["rank"]),
                Number(row["score"], number(row["score"], decimals)),
                Number.whole(row["new_rank"]),
                Number(row["new_score"], number(row["new_score"], decimals)),
            ]
            for row in each["authors"]
        ]
    removed = listing(list(dict.fromkeys(effect for each in rankings for effect in each["removed"])))
    kinds = {findings.designs[each["experiment"]].compares for each in rankings}
    measures = " or ".join("win rates" if compares else "mean scores" for compares in sorted(kinds))
    note = f"These are {measures}, adjusted for {removed}. Close ranks may differ by chance."
    if findings.results.get("corrected"):
        note += " It is still the judges' view; the corrected means are the humans'."
    return ReportTable(name, title, (*leading, "author", "rank", "raw", "new rank", "adjusted"), rows, note)
