"""A CSV cell is text, whatever it spells. Jinja takes "False" for true, and loops over a text's letters."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..errors import StudyError
from ..tables.nested import PYTHON_START, opened
from ..tables.table import is_blank
from .production_chat import ProductionChat
from .targets import Target
from .template_fields import TemplateFields, field_key, record_of, side_free

_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?")
_QUOTED = re.compile(r"""(?=["']([^"'\n]+)["'])""")
_TRUTHS = {"true": True, "false": False}


class _AsWritten:
    """Prints as its cell, so that a template that only shows a cell reads the same either way."""

    cell: str

    def __str__(self) -> str:
        return self.cell


_PRINTING_AS_WRITTEN = {kind: type("Cell", (_AsWritten, kind), {}) for kind in (int, float, list, dict)}


def check_cell_types(chat: ProductionChat, targets: Sequence[Target]) -> None:
    """Refuses a template that gives one prompt with a column as text, and another with it as values."""
    if not chat.syntax.sees_types:
        return
    names = {field_key(each) for name in chat.names for each in (name, side_free(name))}
    quoted = set(_QUOTED.findall(chat.source))
    for heading in dict.fromkeys(heading for target in targets for heading in target.fields):
        if names.isdisjoint(map(field_key, (heading, heading.partition(".")[0]))):
            continue
        cells = {target.fields[heading]: target for target in targets if _is_untyped(target, heading)}
        if not quoted.isdisjoint(cells):
            continue  # the template compares it with a text, as in `vip == "True"`
        values = {cell: _spelled(cell) for cell in cells if not is_blank(cell)}
        if None in values.values():
            continue  # among words, "0" is a word too
        for target in targets:
            value = values.get(target.fields.get(heading, ""))
            if value is not None and _reads_otherwise(chat, target, {heading: value}):
                raise StudyError(
                    f"uses the column {heading!r} as a number, a boolean, a list or an object, but its cells "
                    "are text, as in any CSV file. Give the targets with their types, as in JSONL or "
                    "Parquet, or say in the template what is meant, as with `| int` or `| string`"
                )


def _is_untyped(target: Target, heading: str) -> bool:
    cell = record_of(target).get(heading)
    if not isinstance(cell, str) or heading in (target.text_field, *target.text_path[:1]):
        return False
    return target.record is None or target.from_sheet or bool(PYTHON_START.match(cell))


def _spelled(cell: str) -> Any:
    """The value that a cell spells, or None."""
    value: Any
    if cell in ("True", "False"):
        return cell == "True"
    if cell.lower() in _TRUTHS:
        value = int(_TRUTHS[cell.lower()])  # bool cannot be subclassed
    elif _NUMBER.fullmatch(cell):
        value = float(cell) if "." in cell else int(cell)
    elif (value := opened(cell)) is cell:
        return None
    spelled = _PRINTING_AS_WRITTEN[type(value)](value)
    spelled.cell = cell
    return spelled


def _reads_otherwise(chat: ProductionChat, target: Target, values: Mapping[str, Any]) -> bool:
    typed = _wording(chat, replace(target, record={**record_of(target), **values}))
    return typed is not None and typed != _wording(chat, target)


def _wording(chat: ProductionChat, target: Target) -> str | None:
    shown = {"first": target.text, "second": target.text, "label": ""}
    try:
        return chat.wording(TemplateFields(target, shown).with_sides(target, target, chat.names))
    except StudyError:
        return None
