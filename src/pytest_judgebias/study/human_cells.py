"""Human labels as people write them: numbers or words, from any number of raters and columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ..tables.nested import opened
from ..tables.picking import Column, with_column
from ..tables.records import as_text
from ..tables.table import Table, is_blank
from .rubric import NO_WORDS, YES_WORDS

HumanColumns = Column | Sequence[Column]

_SEPARATOR = re.compile(r"[;|]|,\s+|,(?=[^\W\d])")
_COMMAS = re.compile(r"\d+(,\d+)+")
_MEAN_FRACTION = re.compile(r"25|75|33|67|0\d|\d{3,}(?<!100)")
_BITS = {"0": 0.0, "1": 1.0, "0.0": 0.0, "1.0": 1.0}
_GRADE = re.compile(r"[^\W\d_][\w +/-]{0,39}")


class Mark(NamedTuple):
    """One person's label of one target."""

    value: float | str
    key: str = ""  # the rater or the dimension, where a heading or an object's key names it


def with_human_columns(table: Table, columns: HumanColumns, fix: str) -> tuple[Table, list[str]]:
    """A table that has the columns as text, and their headings. Commas may separate several names."""
    if isinstance(columns, str) and not table.find(columns):
        columns = [name.strip() for name in columns.split(",")]
    headings = []
    for number, column in enumerate(columns if isinstance(columns, list | tuple) else [columns], 1):
        role = "reference_score" + (f" {number}" if number > 1 else "")
        table, heading = with_column(table, column, role, fix)  # type: ignore[arg-type]
        headings.append(heading)
    return table, headings


def read_marks(table: Table, headings: Sequence[str]) -> list[tuple[Mark, ...]]:
    """Each row's marks."""
    marks: list[tuple[Mark, ...]] = [()] * len(table)
    for heading in headings:
        _check_commas(table, heading)
        parts = table.converted(heading, _parts)
        found = [(row, key, text) for row, each in enumerate(parts) for key, text in each]
        flat = replace(
            table,
            columns={heading: [text for *_, text in found]},
            places=[table.places[row] for row, *_ in found],
        )
        name = heading if headings[1:] else ""
        for (row, key, _), value in zip(found, _values(flat, heading), strict=True):
            if value is not None:
                marks[row] += (Mark(value, key or name),)
    return marks


def _check_commas(table: Table, heading: str) -> None:
    """A cell such as 3,2 is two raters' labels, or a decimal. The fractions of means show which."""
    cells = [(row, cell.strip()) for row, cell in enumerate(table.columns[heading])]
    doubtful = [(row, cell) for row, cell in cells if _COMMAS.fullmatch(cell)]
    fractions = {cell.partition(",")[2] for _, cell in doubtful}
    are_halves = "5" in fractions and fractions <= {"0", "5", "00", "50"}
    if doubtful and not (are_halves or any(_MEAN_FRACTION.fullmatch(each) for each in fractions)):
        row, cell = doubtful[0]
        raise table.error(
            row,
            f"the human label {cell!r} could be several raters' or a decimal; "
            f"write {cell.replace(',', '; ')!r} or use a decimal point",
        )


def _parts(cell: str) -> list[tuple[str, str]]:
    """The labels in a cell such as 4, "4; 5", [4, 5] or {"clarity": [4, 5]}, each after its key."""
    value = opened(cell)
    keyed: Mapping[Any, Any] = value if isinstance(value, dict) else {"": value}
    texts = (
        (str(key), text)
        for key, inside in keyed.items()
        for each in (inside if isinstance(inside, list) else [inside])
        for text in _SEPARATOR.split(as_text(each))
    )
    return [(key, text.strip()) for key, text in texts if not is_blank(text)]


def _values(table: Table, heading: str) -> Sequence[float | str | None]:
    """A word among numbers, or a lone one that is no usual grade, is a slip and not a scale of words."""
    cells = table.columns[heading]
    distinct = set(cells)
    if all(cell.casefold() in (*YES_WORDS, *NO_WORDS) or cell in _BITS for cell in distinct):
        return [_BITS.get(cell, cell) for cell in cells]
    if all(map(_GRADE.fullmatch, distinct)) and (cells[1:] or len(cells[0]) < 3):
        return cells
    return table.numbers(heading)
