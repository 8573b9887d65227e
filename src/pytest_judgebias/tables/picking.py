"""The column that a user names: by its heading, by a dotted path, or by a function of the record."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ..errors import StudyError
from .nested import Found, follow, opened, steps_to
from .records import as_cells
from .table import Table, listed

Column = str | Callable[[Mapping[str, Any]], Any]

_NOTHING = Found(None)


def pick(table: Table, column: Column, fix: str) -> list[Found]:
    """The column's value in each row. A path must lead somewhere in at least one."""
    if callable(column):
        return [_call(table, row, column) for row in range(len(table))]
    if not isinstance(column, str):
        raise StudyError(f"a column is a name, a dotted path or a function, not {column!r}; {fix}")
    path = table.find(column) or column
    if table.records is None and path in table.columns:
        return [Found(cell, (path,)) for cell in table.columns[path]]
    found = [follow(table.record(row), path) for row in range(len(table))]
    if not any(found):
        raise table.lacks(column, _what_is_there(table.record(0), column) + fix)
    return [each or _NOTHING for each in found]


def with_column(table: Table, column: Column, role: str, fix: str) -> tuple[Table, str]:
    """A table that has the column as text, and its heading there."""
    if isinstance(column, str) and (heading := table.find(column)):
        return table, heading
    heading = column if isinstance(column, str) else f"{role}()"
    cells = as_cells(table, heading, [found.value for found in pick(table, column, fix)])
    return replace(table, columns={**table.columns, heading: cells}), heading


def _call(table: Table, row: int, function: Callable[[Mapping[str, Any]], Any]) -> Found:
    record = table.record(row)
    try:
        value = function(record)
    except Exception as error:  # its message may quote a private text
        name = getattr(function, "__name__", type(function).__name__)
        raise table.error(row, f"the column function {name} raised {type(error).__name__}") from None
    return Found(value, steps_to(record, value), verbatim=isinstance(value, str))


def _what_is_there(record: Mapping[str, Any], path: str) -> str:
    while path := path.rpartition(".")[0]:
        if found := follow(record, path):
            inside = opened(found.value)
            keys = listed(inside) if isinstance(inside, Mapping) else ""
            return f"{path!r} holds {keys}; " if keys else ""
    return ""
