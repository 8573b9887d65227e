"""Tables from JSON, DataFrames and Python lists."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from ..errors import StudyError
from .table import Table

MOST_NESTING = 100
MOST_CELLS = 100_000_000

_HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")
_TOO_DEEP = f"values are nested over {MOST_NESTING} levels deep"


def read_json(source: str, lines: Sequence[str], lone: str) -> Table:
    """One JSON array, or one value a line."""
    places = [number for number, line in enumerate(lines, 1) if not line.isspace()]
    if lines[places[0] - 1].lstrip().startswith("["):
        return from_records(source, _decode(source, "".join(lines), 1), lone, unit="record")
    records = [_decode(source, lines[number - 1].rstrip(), number) for number in places]
    return from_records(source, records, lone, places=places, unit="line")


def _decode(source: str, text: str, line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line += error.lineno - 1
        cause = f"not valid JSON ({error.msg}: column {error.colno}); write one object a line, or one array"
    except RecursionError:
        cause = _TOO_DEEP
    except ValueError:
        cause = "a number has too many digits"
    raise StudyError(f"{source}, line {line}: {cause}")


def from_records(
    source: str, records: Sequence[Any], lone: str, *, places: Sequence[int] = (), unit: str = "item"
) -> Table:
    """Records are mappings, or strings that go in the column `lone`."""
    places = places or range(1, len(records) + 1)
    rows = [{lone: record} if isinstance(record, str) else record for record in records]
    for place, row in zip(places, rows, strict=True):
        if type(row) is not dict and not isinstance(row, Mapping):
            cause = f"expected a string or a mapping of columns, not {type(row).__name__}"
            raise StudyError(f"{source}, {unit} {place}: {cause}")
    keys = list(dict.fromkeys(chain.from_iterable(rows)))
    if len(keys) * len(rows) > MOST_CELLS:
        raise StudyError(f"{source} has over {MOST_CELLS:,} cells; its records should share their keys")
    return _table(source, keys, ([row.get(key) for row in rows] for key in keys), places, unit)


def from_frame(frame: Any) -> Table:
    """A pandas or Polars DataFrame."""
    index = getattr(getattr(frame, "index", None), "names", ())
    if named := [name for name in index if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    keys = list(frame.columns)
    return _table(
        "the DataFrame", keys, (frame[key].to_list() for key in keys), range(1, len(frame) + 1), "row"
    )


def _table(
    source: str, keys: list[Any], values: Iterable[list[Any]], places: Sequence[int], unit: str
) -> Table:
    headings = [str(key).strip() for key in keys]
    if len(set(headings)) < len(headings):
        raise StudyError(f"{source} has two columns of the same name; rename one")
    table = Table(source, {}, places, unit)
    columns = {name: _cells(table, name, column) for name, column in zip(headings, values, strict=True)}
    rows = [row for row, cells in enumerate(zip(*columns.values(), strict=True)) if "".join(cells).strip()]
    if len(rows) < len(places):
        columns = {name: [cells[row] for row in rows] for name, cells in columns.items()}
    return Table(source, columns, [places[row] for row in rows], unit)


def _cells(table: Table, heading: str, values: list[Any]) -> list[str]:
    for row, value in enumerate(values):
        if type(value) is not str:
            if isinstance(value, dict | list | tuple) and _too_deep(value):
                raise table.error(row, _TOO_DEEP)
            values[row] = value = _text(value)
        if not value.isascii() and _HALF_CHARACTER.search(value):
            raise table.error(
                row, f"column {heading!r} has half of a character (a lone \\uD800-\\uDFFF escape)"
            )
    return values


def _text(value: Any) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else str(value)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if hasattr(value, "tolist"):  # NumPy
        return _text(value.tolist())
    if isinstance(value, bool | dict | list | tuple):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MOST_NESTING):
        inside = chain.from_iterable(each.values() if isinstance(each, dict) else each for each in level)
        level = list({id(each): each for each in inside if isinstance(each, dict | list | tuple)}.values())
        if not level:
            return False
    return True
