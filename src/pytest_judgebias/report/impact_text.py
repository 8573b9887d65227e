"""Whether a bias matters, in plain sentences."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ..analysis.impact.impact_schema import Flips, Impact, Standing
from ..study.rubric import AVERAGE
from ..text import counted, listing
from .findings import Findings

HEADING = "Does it matter?"

_NO_MARK = "To count the decisions that flip, give your pass mark as pass_mark= or --pass-mark."
_PRODUCTION = {
    "absent": "Production sends no such cue, unless the work or its task states it: your template has no "
    "place for one.",
    "field": "Your template has a field for a label or an author, so production may send such a cue.",
    "work": "This cue is part of the work itself, so no template keeps it out.",
}


@dataclass(frozen=True)
class Consequence:
    title: str
    text: str


@dataclass(frozen=True)
class Consequences:
    told: list[Consequence]
    notes: list[str]  # on what they leave out


def consequences(findings: Findings, *, judges: int = 1, biases: int | None = None) -> Consequences:
    """For no more than so many biases, and so many judges of each: those with the largest."""
    impacts = findings.results.get("impact", [])
    by_bias: dict[tuple[str, str, str], list[Consequence]] = defaultdict(list)
    for impact in impacts:
        if text := " ".join(_sentences(findings, impact)):
            bias = impact["experiment"], impact["effect"], impact["dimension"]
            title = impact_title(findings, impact) + (
                f", for {impact['judge']}" if findings.judges[1:] else ""
            )
            by_bias[bias].append(Consequence(title, text))
    told = [each for alike in list(by_bias.values())[:biases] for each in alike[:judges]]
    more = sum(map(len, by_bias.values())) - len(told)
    notes = [f"The key impact in results.json has {more:,} more."] if more else []
    of_scores = any(not findings.designs[each["experiment"]].compares for each in impacts)
    if of_scores and findings.manifest.pass_mark is None:
        notes.append(_NO_MARK)
    return Consequences(told, notes)


def impact_title(findings: Findings, impact: Impact) -> str:
    dimension = "" if impact["dimension"] == AVERAGE else f" on {impact['dimension']}"
    return findings.topic(impact["experiment"], impact["effect"]).title + dimension


def _sentences(findings: Findings, impact: Impact) -> Iterator[str]:
    name = findings.topic(impact["experiment"], impact["effect"]).meaning.name
    if flips := impact["flips"]:
        yield _turned(flips, name) if impact["pass_mark"] is None else _passed(findings, flips)
        if placebo := impact["placebo_flips"]:
            yield "Under a placebo, {up:,} and {down:,} of {decisions:,} did.".format_map(placebo)
    if impact["ranking"]:
        yield _alone(impact["ranking"], name) if impact["scenario"] == "each alone" else _together(impact)
    if impact["production"]:
        yield _PRODUCTION[impact["production"]]


def _up_and_down(flips: Flips) -> list[str]:
    about = "about " if flips["estimated"] else ""
    return [f"{about}{count:,}" if count else "none" for count in (flips["up"], flips["down"])]


def _passed(findings: Findings, flips: Flips) -> str:
    (up, down), scale, mark = _up_and_down(flips), findings.manifest.scale, findings.manifest.pass_mark
    grade = scale.grade_of(mark) or f"{mark:g}"
    where = f" at the pass mark of {grade}" if scale.graded else ""
    decisions = counted(flips["decisions"], "decision")
    return f"Of {decisions}{where}, {up} went from fail to pass and {down} from pass to fail."


def _turned(flips: Flips, effect: str) -> str:
    up, down = _up_and_down(flips)
    sides = {"position": "the answer shown first", "self_preference": "the judge's own answer"}
    side = sides.get(effect, "the answer that has the cue")
    return f"Of {counted(flips['decisions'], 'comparison')}, {up} turned toward {side} and {down} away."


def _alone(ranking: list[Standing], effect: str) -> str:
    cued = "always came first" if effect == "position" else "alone had the cue"
    moved = [row for row in ranking if row["rank"] != row["new_rank"]]
    if not moved:
        return f"No author would change rank if its work {cued}."
    row = min(moved, key=lambda row: (min(row["rank"], row["new_rank"]), -abs(row["rank"] - row["new_rank"])))
    others = f" The same would move {counted(len(moved) - 1, 'other author')}." if moved[1:] else ""
    return f"If the work of {row['author']} {cued}, it would go {_move(row)}.{others}"


def _together(impact: Impact) -> str:
    ranking = impact["ranking"]
    condition = (
        "Without it" if impact["scenario"] == "removed" else "If only the judge's own work had the cue"
    )
    moved = sorted(
        (row for row in ranking if row["rank"] != row["new_rank"]), key=lambda row: row["new_rank"]
    )
    if not moved:
        return f"{condition}, the ranking of authors would be the same."
    moves = [f"{row['author']} {_move(row)}" for row in moved]
    return f"{condition}, the ranking would change: {listing(moves, 3)}."


def _move(row: Standing) -> str:
    return f"from rank {row['rank']} to {row['new_rank']}"
