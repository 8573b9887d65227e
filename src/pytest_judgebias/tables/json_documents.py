"""The records in JSON text: one a line, an array, or one object that holds a whole table.

That object has its records under a key such as `data`, a list for each column, or any orient of pandas'
`to_json` but `values`.
"""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ..errors import StudyError
from .nested import TOO_DEEP
from .records import Records
from .table import column_key, heading_keys

_VALUE_START = re.compile(r"\S")
_DECODER = json.JSONDecoder()
_RECORD_LISTS = ("data", "records", "rows", "items", "results", "examples", "runs", "traces", "goldens")
_NOT_ROW_LABELS = frozenset({"role", "content", "text", "answer", "output", "message", "messages", "choices"})


def json_records(source: str, text: str) -> Records:
    values, places = [], []
    line, start, end = 1, 0, 0
    while following := _VALUE_START.search(text, end):
        line += text.count("\n", start, following.start())
        start = following.start()
        value, end = _decode(source, text, start, line)
        values.append(value)
        places.append(line)
    if len(values) == 1 and isinstance(values[0], list):
        return Records.numbered(source, values[0])
    return Records(source, values, places, "line")


def _decode(source: str, text: str, start: int, line: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        line = error.lineno
        cause = f"not valid JSON ({error.msg}: column {error.colno}); write one object a line, or one array"
    except RecursionError:
        cause = TOO_DEEP
    except ValueError:
        cause = "a number has too many digits"
    raise StudyError(f"{source}, line {line}: {cause}")


def unpacked(records: Records, known: Collection[str]) -> Records:
    """A file of one object may be a table as pandas saves it, or an API's wrapping around the records."""
    if records.unit != "line" or len(records.items) != 1 or not isinstance(records.items[0], dict):
        return records
    document = records.items[0]
    names = set(map(column_key, known))
    rows = _split(document) or _by_label(document, names) or _by_position(document, heading_keys(known))
    return Records.numbered(records.source, rows) if rows else records


def _split(document: dict[str, Any]) -> list[Any] | None:
    """pandas' orient="split"."""
    headings, data = document.get("columns"), document.get("data")
    if not (isinstance(headings, list) and isinstance(data, list)):
        return None
    if not all(isinstance(row, list) and len(row) == len(headings) for row in data):
        return None
    rows = [dict(zip(map(str, headings), row, strict=True)) for row in data]
    return _labelled(rows, document.get("index"))


def _by_label(document: dict[str, Any], names: set[str]) -> list[Any] | None:
    """pandas' orient="columns", its default, and orient="index"."""
    values = list(document.values())
    if _are_numbers(document) and all(isinstance(value, str) for value in values):
        return values  # a Series
    if not values or not all(isinstance(value, dict) for value in values):
        return None
    inner = values[0].keys()
    aligned = all(value.keys() == inner for value in values) and not _NOT_ROW_LABELS & inner
    if aligned and (_are_numbers(inner) or (_has(document, names) and len(inner) > 1)):
        rows = [{heading: cells[label] for heading, cells in document.items()} for label in inner]
        return _labelled(rows, list(inner))
    if _are_numbers(document) or (_has(inner, names) and not _has(document, names) and len(values) > 1):
        return _labelled(values, list(document))
    return None


def _by_position(document: dict[str, Any], names: set[str]) -> list[Any] | None:
    """A list of records under one key, as in orient="table", or a list for each column."""
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    of_records = {key: value for key, value in lists.items() if isinstance(value[0], Mapping)}
    if not _has(document, names):
        wrapped = [rows for key, rows in of_records.items() if key in _RECORD_LISTS or _has(rows[0], names)]
        if len(wrapped) == 1 and "role" not in wrapped[0][0]:
            return wrapped[0]
    only_nested = len(of_records) == len(lists)  # as in one chat
    if only_nested or len(lists) < len(document) or len(set(map(len, lists.values()))) > 1:
        return None
    return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]


def _labelled(rows: list[Any], labels: Sequence[Any] | None) -> list[Any]:
    """An index that is more than a count of the rows becomes the column "index"."""
    if not isinstance(labels, list) or len(labels) != len(rows):
        return rows
    if all(str(label) == str(number) for number, label in enumerate(labels)):
        return rows
    return [{"index": label, **row} for label, row in zip(labels, rows, strict=True)]


def _are_numbers(keys: Collection[str]) -> bool:
    return bool(keys) and all(map(str.isdecimal, keys))


def _has(keys: Collection[str], names: set[str]) -> bool:
    return any(column_key(key) in names for key in keys)
