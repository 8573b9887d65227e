"""From the lines of a user's table to trials."""

from collections import Counter
from collections.abc import Hashable, Sequence

from ...errors import StudyError
from ...study.manifest import NO_LABEL
from ...study.rubric import CHOICE
from ...tables.table import is_blank, is_number
from ..rows import OK, Row
from .lines import Lines
from .sheet import Sheet

_NO_SCORE = "empty"
_MOST_CONDITIONS = 20
_OWN = {
    **dict.fromkeys(("true", "yes", "1", "1.0", "own", "self"), True),
    **dict.fromkeys(("false", "no", "0", "0.0", "other", ""), False),
}


def trial_rows(sheet: Sheet, lines: Lines) -> list[Row]:
    """One row a trial. The lines of a trial need not be adjacent."""
    experiments, pairs = _experiments(sheet, lines), _counted(sheet, "pair", 0)
    identities = zip(experiments, lines.judge, lines.target, lines.label, lines.rival, pairs, strict=True)
    numbers: dict[Hashable, int] = {}
    rated = [numbers.setdefault(identity, len(numbers)) for identity in identities]
    repetitions = _repetitions(sheet, rated, lines.scores[0][0])
    own, references = _own(sheet, lines), _references(sheet, lines.target)
    explanations = sheet.values("explanation", str)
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
                    reference_score=references[line],
                    pair=pairs[line],
                    rival=lines.rival[line],
                    explanations=texts,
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


def _repetitions(sheet: Sheet, rated: list[int], dimensions: Sequence[str]) -> list[int]:
    if "repetition" in sheet:
        repetitions = _counted(sheet, "repetition", 1)
        keys = list(zip(rated, repetitions, dimensions, strict=True))
        sheet.table.check_distinct(keys, "rating", "delete it, or give it a repetition of its own")
        return repetitions
    repetitions = []
    seen: dict[tuple[int, str], int] = {}
    for key in zip(rated, dimensions, strict=True):
        seen[key] = count = seen.get(key, 0) + 1
        repetitions.append(count)
    if repeated := len(repetitions) - len(seen):
        _refuse_hidden_conditions(sheet, list(zip(rated, dimensions, strict=True)))
        sheet.notes.append(f"Rows that repeat a judge and target, taken as repetitions: {repeated:,}.")
    return repetitions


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
        return sheet.values("own", own)
    return [judge == author for judge, author in zip(lines.judge, lines.author, strict=True)]


def _references(sheet: Sheet, targets: list[str]) -> list[float | None]:
    if "reference_score" not in sheet:
        return [None] * len(targets)
    # Where a target has one for each dimension, their mean stands beside the judges' average.
    given: dict[str, dict[str, float]] = {}
    scores = sheet.table.numbers(sheet.headings["reference_score"])
    for line, (target, name, score) in enumerate(zip(targets, sheet.names("dimension"), scores, strict=True)):
        if score is not None and given.setdefault(target, {}).setdefault(name, score) != score:
            raise sheet.table.error(line, "an earlier row gives this target another reference score")
    distinct = {target: list(each.values()) for target, each in given.items()}
    means = {
        target: each[0] if len(set(each)) == 1 else sum(each) / len(each) for target, each in distinct.items()
    }
    return [means.get(target) for target in targets]
