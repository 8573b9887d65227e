"""A table once it is read: columns of text, and their meaning as names or numbers."""

import math
import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

from ..errors import StudyError

T = TypeVar("T")

_NO_VALUE = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-"})
_NUMBER = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_HEADING = re.compile(r"(?=.{1,40}$)[\w./#:%()-]+(?: [\w./#:%()-]+){0,2}")
_MOST_LISTED = 30


@lru_cache(maxsize=4096)
def column_key(heading: str) -> str:
    """What "Reference Score " and "reference_score" have in common."""
    return "_".join(re.split(r"[\s_-]+", unicodedata.normalize("NFKC", heading).casefold().strip()))


def heading_keys(names: Iterable[str]) -> set[str]:
    """The headings to look for. A dotted path starts at one."""
    return {column_key(heading) for name in names for heading in (name, name.partition(".")[0])}


def clean_name(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.strip())


def clean_id(cell: str) -> str:
    """pandas writes the id 12 as 12.0 once its column has had a gap."""
    name = clean_name(cell)
    return name[:-2] if name.endswith(".0") and name[:-2].isdecimal() else name


def is_blank(cell: str) -> bool:
    """Whether a cell says that it has no number."""
    return cell.strip().casefold() in _NO_VALUE


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip().replace("−", "-")) is not None


def listed(keys: Iterable[object]) -> str:
    """Headings for an error message, or nothing if they look like someone's text."""
    names = list(map(str, keys))
    return ", ".join(names[:_MOST_LISTED]) if all(map(_HEADING.fullmatch, names)) else ""


@dataclass(frozen=True, repr=False)
class Table:
    """Errors give places and headings but never a cell, which may be private."""

    source: str
    columns: Mapping[str, Sequence[str]]  # by heading
    places: Sequence[int]  # where each row starts, from 1
    unit: str = "line"
    records: Sequence[Mapping[str, Any]] | None = None  # each row's own values, unless they are all text
    is_sheet: bool = False  # as in CSV and Excel, where a text may spell a value of another type

    def __len__(self) -> int:
        return len(self.places)

    def cells(self, row: int) -> dict[str, str]:
        return {heading: cells[row] for heading, cells in self.columns.items()}

    def record(self, row: int) -> Mapping[str, Any]:
        return self.cells(row) if self.records is None else self.records[row]

    def place(self, row: int) -> str:
        return f"{self.unit} {self.places[row]}"

    def error(self, row: int, cause: str) -> StudyError:
        return StudyError(f"{self.source}, {self.place(row)}: {cause}")

    def find(self, name: str) -> str | None:
        """The heading that means `name`, whatever its case and spacing."""
        if name in self.columns:
            return name
        key = column_key(name)
        found = [heading for heading in self.columns if column_key(heading) == key]
        if len(found) > 1:
            raise StudyError(f"{self.source}: {name!r} could be any of the columns {found}; rename one")
        return found[0] if found else None

    def require(self, name: str, fix: str) -> str:
        heading = self.find(name)
        if heading is None:
            raise self.lacks(name, fix)
        return heading

    def lacks(self, name: str, fix: str) -> StudyError:
        headings = listed(self.columns)
        found = f"its columns are {headings}" if headings else "is its header row missing?"
        return StudyError(f"{self.source} has no column {name!r} ({found}); {fix}")

    def converted(self, heading: str, convert: Callable[[str], T]) -> list[T]:
        """Convert each distinct cell once. A ValueError says what is wrong with the cell."""
        cells, values = self.columns[heading], {}
        for cell in dict.fromkeys(cells):
            try:
                values[cell] = convert(cell)
            except ValueError as error:
                raise self.error(cells.index(cell), f"column {heading!r} {error}") from None
        return list(map(values.__getitem__, cells))

    def filled(self, heading: str) -> Sequence[str]:
        """A column that every row needs, unchanged."""
        for row, cell in enumerate(self.columns[heading]):
            if not cell or cell.isspace():
                raise self.error(row, f"column {heading!r} is empty; fill it in or delete the row")
        return self.columns[heading]

    def check_distinct(self, keys: Sequence[Hashable], what: str, fix: str) -> None:
        first: dict[Hashable, int] = {}
        for row, key in enumerate(keys):
            if first.setdefault(key, row) != row:
                raise self.error(row, f"duplicate {what}, the same as {self.place(first[key])}; {fix}")

    def model_names(self, heading: str) -> list[str]:
        return self.one_spelling(heading, self.converted(heading, clean_name))

    def one_spelling(self, heading: str, names: list[str]) -> list[str]:
        """Two spellings of one judge, author or label would silently split its ratings."""
        spellings: dict[str, str] = {}
        for name in dict.fromkeys(names):
            first = spellings.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)
            if first != name:
                other = self.place(names.index(first))
                cause = f"column {heading!r} has the name from {other} in another case or spelling; use one"
                raise self.error(names.index(name), cause)
        return names

    def numbers(self, heading: str) -> list[float | None]:
        """A column of numbers with decimal points or commas; None where a cell has none."""
        distinct = {cell.strip() for cell in set(self.columns[heading])}
        commas = [cell for cell in distinct if "," in cell and is_number(cell)]
        decimal_commas = any(not _MAYBE_THOUSANDS.fullmatch(cell) for cell in commas)
        doubtful = "." if decimal_commas else ","

        def number(cell: str) -> float | None:
            if is_blank(cell):
                return None
            if doubtful in cell and _MAYBE_THOUSANDS.fullmatch(cell.strip()):
                raise ValueError(
                    f"has a {doubtful!r} that could mark thousands or decimals; write 1234 or 1.2340"
                )
            value = float(cell.replace(",", ".").replace("−", "-")) if is_number(cell) else math.nan
            if not math.isfinite(value):
                raise ValueError("is not a number; write one such as 4.5, or leave the cell empty")
            return value

        return self.converted(heading, number)
