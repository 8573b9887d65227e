"""CSV files in which text stays text.

Text that a spreadsheet could take for a formula gets one apostrophe in front, which reading removes again.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from pathlib import Path

from .delimited import read_delimited
from .table import Table

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')  # some spreadsheets split at semicolons and tabs too


def csv_text(text: str) -> str:
    """A CSV cell that no spreadsheet runs as a formula."""
    if text.startswith(_FORMULA_STARTS):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def csv_cell(value: str | float | None) -> str:
    if isinstance(value, str):
        return csv_text(value)
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    return repr(float(value)).removesuffix(".0")


def csv_file(header: Iterable[str], records: Iterable[Iterable[str | float | None]]) -> str:
    cell = lru_cache(maxsize=4096, typed=True)(csv_cell)  # nearly every cell repeats
    return "".join(",".join(map(cell, record)) + "\n" for record in chain([header], records))


def unguarded(table: Table) -> Table:
    """A table that was written here, without the apostrophes that `csv_text` added."""
    columns = {name: table.converted(name, lambda cell: cell.removeprefix("'")) for name in table.columns}
    return replace(table, columns=columns)


def read_written(path: Path) -> Table:
    """A file that was written here. It may be of any size, and have no rows."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        return read_delimited(str(path), list(file), ())
