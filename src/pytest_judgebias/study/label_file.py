"""Human labels in a table of their own, such as the sample that was written out to be labeled."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..errors import StudyError
from ..hashing import disguise
from ..tables.loading import read_table
from ..tables.table import Table, clean_id, column_key
from ..tables.writing import unguarded
from .human_cells import Mark, read_marks

TARGET, SCORE, KEY = "target", "reference_score", "key"

_FIX = f"the human labels need the columns {TARGET} and {SCORE}"


def key_of(target: str) -> str:
    """A second name, since a spreadsheet rewrites ids such as 007 and 12e345."""
    return f"k{disguise(target)}"


def read_label_file(
    source: Any, targets: Iterable[str] | None, rubric: Sequence[str]
) -> dict[str, list[Mark]]:
    """Each target's marks. Its repeated rows, and columns such as `reference_score_2`, are other raters'.

    `targets` are the ids that it may use, where they are known yet, and `rubric` holds the dimensions.
    """
    table = read_table(source, (TARGET, SCORE))
    table = unguarded(table) if table.find(KEY) else table  # the sample, as it was written
    headings = [name for name in table.columns if f"{column_key(name)}_".startswith(f"{SCORE}_")]
    if not headings:
        raise table.lacks(SCORE, _FIX)
    _check_headings(headings, rubric)
    found, marks = _targets(table, targets), read_marks(table, headings)
    raters, dimensions = (_optional(table, *names) for names in (("rater", "human_rater"), ("dimension",)))
    by_target: dict[str, list[Mark]] = {}
    for row in sorted(range(len(table)), key=raters.__getitem__):
        for value, key in marks[row]:
            if (target := found[row]) is None:
                raise table.error(row, "no target has this id; correct it, or delete the row")
            suffix = column_key(key).removeprefix(SCORE) if key in headings else key
            by_target.setdefault(target, []).append(Mark(value, dimensions[row] or suffix))
    return by_target


def _check_headings(headings: Sequence[str], rubric: Sequence[str]) -> None:
    """Beside the labels, a `reference_score_old` or `reference_score_confidence` may be no rater's."""
    suffixes = {heading: column_key(heading).removeprefix(SCORE).lstrip("_") for heading in headings}
    known = {"", *map(column_key, rubric)}
    strange = [
        heading for heading, suffix in suffixes.items() if suffix not in known and not suffix.isdigit()
    ]
    if strange and len(strange) < len(headings):
        raise StudyError(
            f"the human labels have a column {strange[0]!r}. If it holds another rater's, name it {SCORE}_2; "
            f"if not, give it a name that does not start with {SCORE}"
        )


def _targets(table: Table, targets: Iterable[str] | None) -> list[str | None]:
    ids = table.converted(table.require(TARGET, _FIX), clean_id)
    by_id = {clean_id(target): target for target in (ids if targets is None else targets)}
    by_key = {key_of(target): target for target in by_id.values()} if table.find(KEY) else {}
    return [by_key.get(key) or by_id.get(name) for key, name in zip(_optional(table, KEY), ids, strict=True)]


def _optional(table: Table, *names: str) -> list[str]:
    heading = next(filter(None, map(table.find, names)), None)
    return table.converted(heading, str.strip) if heading else [""] * len(table)
