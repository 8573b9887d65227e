"""From the lines of a user's table to trials."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import compress

from ...errors import StudyError
from ...study.manifest import NO_LABEL
from ...study.rubric import CHOICE
from ...tables.table import is_blank, is_number
from ..rows import OK, Row
from .lines import Lines
from .model_names import note_likely_matches
from .sheet import Sheet
from .work_lengths import work_lengths

_NO_SCORE = "empty"
_MOST_CONDITIONS = 20
_OWN = {
    **dict.fromkeys(("true", "yes", "1", "1.0", "own", "self"), True),
    **dict.fromkeys(("false", "no", "0", "0.0", "other", ""), False),
}


def trial_rows(sheet: Sheet, lines: Lines) -> list[Row]:
    """One row a trial. The lines of a trial need not be adjacent."""
    experiments, pairs = _experiments(sheet, lines), _counted(sheet, "pair", 0)

    def identities(labels: list[str]) -> list[int]:
        numbers: dict[Hashable, int] = {}
        keys = zip(experiments, lines.judge, lines.target, labels, lines.rival, pairs, strict=True)
        return [numbers.setdefault(key, len(numbers)) for key in keys]

    rated = identities(lines.label)
    # A rating that is written out once for each human rater is still one rating.
    parts = list(zip(lines.scores[0][0], sheet.names("human_rater"), strict=True))
    repetitions = _repetitions(sheet, identities(lines.shown) if lines.shown else rated, parts)
    if lines.shown:
        repetitions = _renumbered(rated, list(zip(lines.shown, repetitions, strict=True)))
    own = _own(sheet, lines)
    owners = set(compress(lines.author, own))
    strangers = [name for name in dict.fromkeys(lines.author + lines.rival) if name not in owners]
    note_likely_matches(sheet, "author", strangers, lines.judge)
    explanations, lengths = sheet.values("explanation", str), work_lengths(sheet, lines)
    kept = set(lines.dimensions)
    rows: list[Row] = []
    found: dict[tuple[int, int], tuple[Row, dict[str, float], dict[str, str]]] = {}
    for names, column in lines.scores:
        for line, key in enumerate(zip(rated, repetitions, strict=True)):
            name, score = names[line], column[line]
            if name not in kept:
                continue
            if key not in found:
                scores: dict[str, float] = {}
                texts: dict[str, str] = {}
                row = Row(
                    experiments[line],
                    lines.judge[line],
                    lines.author[line],
                    lines.target[line],
                    lines.label[line],
                    repetitions[line],
                    status=_NO_SCORE,
                    scores=scores,
                    own=own[line],
                    prompt=lines.prompt[line],
                    pair=pairs[line],
                    rival=lines.rival[line],
                    explanations=texts,
                    length=lengths[line],
                )
                found[key] = row, scores, texts
                rows.append(row)
            row, scores, texts = found[key]
            if score is not None:
                row.status, scores[name] = OK, score
            elif not scores and lines.status[line] != OK:
                row.status = lines.status[line]
            if explanations[line]:
                texts[name] = explanations[line]
    return rows


def _experiments(sheet: Sheet, lines: Lines) -> list[str]:
    if "experiment" in sheet:
        sheet.required("experiment")
        return sheet.names("experiment")
    labels = set(lines.label)
    name = "blind" if labels == {NO_LABEL} else "labeled"
    return ["pairwise" if lines.dimensions == (CHOICE,) else name] * len(lines.label)


def _counted(sheet: Sheet, role: str, default: int) -> list[int]:
    """Numbers from 1 stay as they are. Others, such as 0, 1, 2 or run-a, run-b, are numbered in order."""
    cells = sheet.ids(role)
    distinct = sorted((cell for cell in set(cells) if not is_blank(cell)), key=lambda cell: (len(cell), cell))
    numbers = {cell: number for number, cell in enumerate(distinct, 1)}
    if all(cell.isdecimal() and len(cell) < 4 and int(cell) > 0 for cell in distinct):
        numbers = {cell: int(cell) for cell in distinct}
    return [numbers.get(cell, default) for cell in cells]


def _repetitions(sheet: Sheet, rated: list[int], dimensions: Sequence[Hashable]) -> list[int]:
    if "repetition" in sheet:
        repetitions = _counted(sheet, "repetition", 1)
        keys = list(zip(rated, repetitions, dimensions, strict=True))
        sheet.table.check_distinct(keys, "rating", "delete it, or give it a repetition of its own")
        return repetitions
    repetitions = []
    seen: dict[Hashable, int] = {}
    for key in zip(rated, dimensions, strict=True):
        seen[key] = count = seen.get(key, 0) + 1
        repetitions.append(count)
    if repeated := len(repetitions) - len(seen):
        _refuse_hidden_conditions(sheet, list(zip(rated, dimensions, strict=True)))
        sheet.notes.append(f"Rows that repeat a judge and target, taken as repetitions: {repeated:,}.")
    return repetitions


def _renumbered(rated: list[int], trials: Sequence[Hashable]) -> list[int]:
    """The names of several other models are repetitions of the one label "other"."""
    numbers: dict[int, dict[Hashable, int]] = {identity: {} for identity in rated}
    return [
        numbers[identity].setdefault(trial, len(numbers[identity]) + 1)
        for identity, trial in zip(rated, trials, strict=True)
    ]


def _refuse_hidden_conditions(sheet: Sheet, keys: Sequence[Hashable]) -> None:
    """Averaging over an unread column of criteria or labels would hide the very effects that are sought."""
    for heading in sheet.spare():
        cells = sheet.table.columns[heading]
        counts = Counter(cells)
        words = len(counts) <= min(_MOST_CONDITIONS, len(cells) / 2) and not any(map(is_number, counts))
        if words and len(set(zip(keys, cells, strict=True))) == len(keys):
            roles = ", ".join(f"--column {role}={heading}" for role in ("dimension", "label", "repetition"))
            cause = f"a judge rates a target several times, and column {heading!r} tells the rows apart"
            raise StudyError(f"{sheet.table.source}: {cause}; say what it is with one of {roles}")


def _own(sheet: Sheet, lines: Lines) -> list[bool]:
    def own(cell: str) -> bool:
        if (word := cell.strip().casefold()) not in _OWN:
            raise ValueError("must be true or false")
        return _OWN[word]

    if "own" in sheet and "winner" not in sheet:
        aliased = set(sheet.aliases.values())
        rows = zip(sheet.values("own", own), lines.judge, lines.author, strict=True)
        return [stated or (judge == author and judge in aliased) for stated, judge, author in rows]
    return [judge == author for judge, author in zip(lines.judge, lines.author, strict=True)]
