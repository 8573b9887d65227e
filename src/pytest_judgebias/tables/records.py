"""Tables from records, which keep their types and nesting: JSON, DataFrames and Python lists."""

import json
import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from ..errors import StudyError
from .nested import TOO_DEEP, too_deep
from .table import Table

MOST_CELLS = 100_000_000

_HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")
_PLAIN_TYPES = frozenset({str, int, bool, type(None)})


@dataclass(frozen=True, repr=False)
class Records:
    """The values in a source, before they are made a table."""

    source: str
    items: Sequence[Any]
    places: Sequence[int]  # where each item starts, from 1
    unit: str

    @classmethod
    def numbered(cls, source: str, items: Sequence[Any], unit: str = "record") -> "Records":
        return cls(source, items, range(1, len(items) + 1), unit)


def frame_records(frame: Any, source: str = "the DataFrame") -> Records:
    """A pandas or Polars DataFrame."""
    index = getattr(getattr(frame, "index", None), "names", ())
    if named := [name for name in index if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    headings = _headings(source, list(frame.columns))
    columns = [_natives(source, frame[key].to_list()) for key in frame.columns]
    rows = [dict(zip(headings, values, strict=True)) for values in zip(*columns, strict=True)]
    return Records.numbered(source, rows, "row")


def list_records(items: list[Any], source: str = "the list") -> Records:
    rows = [
        dict(zip(item, _natives(source, item.values()), strict=True)) if isinstance(item, dict) else item
        for item in items
    ]
    return Records.numbered(source, rows, "item")


def _natives(source: str, values: Collection[Any]) -> list[Any]:
    """Without the arrays, and the marks of a missing value, that NumPy and pandas use."""
    if _PLAIN_TYPES.issuperset(map(type, values)):
        return list(values)
    try:
        return [
            value if type(value) in _PLAIN_TYPES else None if _is_missing(value) else _native(value)
            for value in values
        ]
    except RecursionError:
        raise StudyError(f"{source}: {TOO_DEEP}") from None


def _native(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _native(inside) for key, inside in value.items()}
    if isinstance(value, list):
        return [_native(inside) for inside in value]
    return _native(value.tolist()) if hasattr(value, "tolist") else value


def _is_missing(value: Any) -> bool:
    if isinstance(value, float):
        return math.isnan(value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def as_table(records: Records, lone: str) -> Table:
    """Items are mappings. A string, or a list of messages, goes in the column `lone`."""
    source, places, unit = records.source, records.places, records.unit
    rows = [
        item if type(item) is dict else _row(records, row, lone) for row, item in enumerate(records.items)
    ]
    keys = list(dict.fromkeys(chain.from_iterable(rows)))
    if len(keys) * len(rows) > MOST_CELLS:
        raise StudyError(f"{source} has over {MOST_CELLS:,} cells; its records should share their keys")
    whole = Table(source, {}, places, unit)
    columns = {
        heading: as_cells(whole, heading, [row.get(key) for row in rows])
        for heading, key in zip(_headings(source, keys), keys, strict=True)
    }
    kept = [
        row for row, cells in enumerate(zip(*columns.values(), strict=True)) if any(map(str.strip, cells))
    ]
    if len(kept) < len(places):
        columns = {name: [cells[row] for row in kept] for name, cells in columns.items()}
    return Table(source, columns, [places[row] for row in kept], unit, [rows[row] for row in kept])


def _row(records: Records, row: int, lone: str) -> Mapping[str, Any]:
    item = records.items[row]
    if isinstance(item, Mapping):
        return item
    if isinstance(item, str) or (isinstance(item, list) and item and isinstance(item[0], Mapping)):
        return {lone: item}
    cause = f"expected a string or a mapping of columns, not {type(item).__name__}"
    raise StudyError(f"{records.source}, {records.unit} {records.places[row]}: {cause}")


def _headings(source: str, keys: list[Any]) -> list[str]:
    headings = [str(key).strip() for key in keys]
    if len(set(headings)) < len(headings):
        raise StudyError(f"{source} has two columns of the same name; rename one")
    return headings


def as_cells(table: Table, heading: str, values: list[Any]) -> list[str]:
    """Turn a value for each of the table's rows into text, in place."""
    for row, value in enumerate(values):
        if type(value) is not str:
            if isinstance(value, dict | list | tuple) and too_deep(value):
                raise table.error(row, TOO_DEEP)
            values[row] = value = as_text(value)
        if not value.isascii() and _HALF_CHARACTER.search(value):
            raise table.error(
                row, f"column {heading!r} has half of a character (a lone \\uD800-\\uDFFF escape)"
            )
    return values


def as_text(value: Any) -> str:
    if _is_missing(value):
        return ""
    if hasattr(value, "tolist"):  # NumPy
        return as_text(value.tolist())
    if isinstance(value, bool | dict | list | tuple):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)
