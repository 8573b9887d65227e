"""What each line of a user's table says, whether it holds ratings or pairwise verdicts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ...errors import StudyError, unknown
from ...study.manifest import NO_LABEL
from ...study.rubric import AVERAGE, CHOICE, Scale
from ...tables.nested import opened
from ...tables.table import clean_name
from ..rows import OK
from .model_names import as_self_and_other, spelled_as
from .score_columns import ScoreColumn, checked_scale, is_computed, read_scores, score_columns
from .sheet import Sheet
from .winners import first_wins, read_winners

_LABELS = ("self", "other", NO_LABEL)
_FINE = {"", OK, "success", "succeeded", "complete", "completed", "done", "valid", "true", "200"}


@dataclass(repr=False)
class Lines:
    """Columns of equal length."""

    judge: list[str]
    author: list[str]
    target: list[str]
    label: list[str]
    rival: list[str]
    prompt: list[str]
    status: list[str]
    scores: list[
        tuple[list[str], ScoreColumn]
    ]  # for each score column: every line's dimension, and its score
    dimensions: tuple[str, ...]
    scale: Scale
    shown: list[str] | None = None  # the labels as written, where several of them make one arm


def rating_lines(sheet: Sheet, dimensions: Sequence[str] | None, scale: Scale | None) -> Lines:
    judges, status = _judges(sheet), _statuses(sheet)
    authors, prompts = spelled_as(judges, sheet.models("author")), sheet.ids("prompt")
    targets = _targets(sheet, authors, prompts)
    if "prompt" not in sheet and targets != (given := sheet.ids("target")):
        prompts = given
    headings = score_columns(sheet, targets, dimensions, scale)
    if "dimension" in sheet:
        sheet.required("dimension")
        named = [sheet.names("dimension")]
    else:
        lone = len(headings) == 1 and (headings[0] == sheet.headings.get("score") or _reserved(headings[0]))
        named = [["score" if lone else heading] * len(judges) for heading in headings]
    kept = kept_dimensions(sheet, named, dimensions if "dimension" in sheet else None)
    if "dimension" in sheet and not dimensions:
        kept = _judged_only(sheet, kept)
    rated = set(kept) - {CHOICE}
    scores, on_scale = [], {}
    for heading, names in zip(headings, named, strict=True):
        column = read_scores(sheet, heading, scale)
        column = [score if state == OK else None for score, state in zip(column, status, strict=True)]
        on_scale[heading] = [
            score if name in rated else None for name, score in zip(names, column, strict=True)
        ]
        scores.append((names, column))
    scale = checked_scale(sheet, on_scale, scale if rated else scale or Scale(0, 1))
    sheet.notes.insert(0, f"Scores: {', '.join(kept if 'dimension' in sheet else headings)}.")
    shown, rivals = _labels(sheet), sheet.models("rival")
    labels = as_self_and_other(sheet, shown, judges, targets)
    lines = Lines(judges, authors, targets, labels, rivals, prompts, status, scores, kept, scale)
    lines.shown = None if labels is shown else shown
    return lines


def _judged_only(sheet: Sheet, dimensions: tuple[str, ...]) -> tuple[str, ...]:
    computed = list(filter(is_computed, dimensions))
    if not 0 < len(computed) < len(dimensions):
        return dimensions
    sheet.notes.append(f"Not taken for scores: {', '.join(computed)}. To choose, use --dimensions.")
    return tuple(name for name in dimensions if name not in computed)


def _reserved(name: str) -> bool:
    return name.casefold() in (AVERAGE, CHOICE)


def kept_dimensions(sheet: Sheet, named: list[list[str]], wanted: Sequence[str] | None) -> tuple[str, ...]:
    found = [name for names in named for name in dict.fromkeys(names)]
    if wanted:
        by_case = {name.casefold(): name for name in found}
        for name in wanted:
            if name.casefold() not in by_case:
                raise unknown("dimension", name, found)
        found = list(dict.fromkeys(by_case[name.casefold()] for name in wanted))
    for name in filter(_reserved, found):
        if name != CHOICE or "rival" not in sheet:
            fix = "rename it, or list the others with --dimensions"
            raise StudyError(f"{sheet.table.source}: the dimension name {name!r} is reserved; {fix}")
    return tuple(found)


def _judges(sheet: Sheet) -> list[str]:
    sheet.required("judge")
    judges = sheet.models("judge")
    for name in dict.fromkeys(judges):
        if isinstance(opened(name), list):
            fix = f"say which item names it, as in --column judge={sheet.headings['judge']}.0"
            raise sheet.table.error(judges.index(name), f"the judge is a list; {fix}")
    return judges


def _targets(sheet: Sheet, authors: list[str], prompts: list[str]) -> list[str]:
    """Many tables give all the answers to a question its id. Each answer is a target of its own."""
    sheet.required("target")
    targets = sheet.ids("target")
    for role, owners in (("author", authors), ("prompt", prompts)):
        if role not in sheet:
            continue
        counts = Counter(target for target, _ in set(zip(targets, owners, strict=True)))
        if max(counts.values()) > 1:
            for row, (target, owner) in enumerate(zip(targets, owners, strict=True)):
                if not owner and counts[target] > 1:
                    raise sheet.table.error(
                        row, f"the {role} is empty, but other rows of this target have one"
                    )
            targets = [f"{target}/{owner}" for target, owner in zip(targets, owners, strict=True)]
            sheet.notes.append(f"A target id occurs with several {role}s, so each is a target of its own.")
    return targets


def _labels(sheet: Sheet) -> list[str]:
    if "label" not in sheet:
        return [NO_LABEL] * len(sheet.table)
    labels = sheet.values("label", lambda cell: _label(sheet.aliases.get(cell.strip().casefold(), cell)))
    return sheet.table.one_spelling(sheet.headings["label"], labels)


def _label(cell: str) -> str:
    name = clean_name(cell) or NO_LABEL
    return name.casefold() if name.casefold() in _LABELS else name


def _statuses(sheet: Sheet) -> list[str]:
    status = sheet.values(
        "status", lambda cell: OK if cell.strip().casefold() in _FINE else cell.strip().lower()
    )
    if OK not in status:
        heading = sheet.headings["status"]
        raise StudyError(
            f"{sheet.table.source}: no row has {heading} 'ok'; to ignore it, use --column status="
        )
    if failed := len(status) - status.count(OK):
        sheet.notes.append(f"Rows whose status is not ok, and which give no score: {failed:,}.")
    return status


def verdict_lines(sheet: Sheet) -> Lines:
    """Both orders of two answers are one target, scored for the author who sorts first."""
    judges, status = _judges(sheet), _statuses(sheet)
    question = "target" if "target" in sheet and "prompt" not in sheet else "prompt"
    for role in (question, "first_author", "second_author"):
        sheet.required(role)
    firsts = spelled_as(judges, sheet.models("first_author"))
    seconds = spelled_as(judges + firsts, sheet.models("second_author"))
    prompts, choices = sheet.ids(question), ScoreColumn()
    lines = Lines(
        judges, [], [], [], [], prompts, status, [([CHOICE] * len(judges), choices)], (CHOICE,), Scale(0, 1)
    )
    winners = read_winners(sheet)
    questions = prompts
    if turn := sheet.table.find("turn"):  # each turn of a conversation is judged apart
        questions = list(map("{}/{}".format, prompts, sheet.table.columns[turn]))
    for row, (first, second) in enumerate(zip(firsts, seconds, strict=True)):
        if first == second:
            raise sheet.table.error(row, "both answers have the same author; give each a name of its own")
        author, rival = sorted((first, second))
        lines.author.append(author)
        lines.rival.append(rival)
        lines.target.append(f"{questions[row]}: {author} vs {rival}")
        lines.label.append("ab" if author == first else "ba")
        won = first_wins(sheet, row, *winners[row], first, second) if status[row] == OK else None
        choices.append(won if won is None or author == first else 1 - won)
    sheet.notes.insert(0, "Pairwise verdicts, with a tie as half a win.")
    return lines
