"""What a template sees of a target. Under every name, the work is as the trial shows it."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property, lru_cache
from typing import Any, cast

from ..providers.messages import transcript
from ..tables.table import column_key
from .structured_work import edited_structure, structure_in
from .targets import Target

RecordPath = tuple[str | int, ...]

_SIDES = ("first_", "second_")

field_key = lru_cache(maxsize=4096)(column_key)  # each trial asks for the same few


class TemplateFields:
    """`shown` holds what the trial fills in: `label`, and either `text` or `first` and `second`.

    `text` also takes the work's place in the record, or else each of `places`.
    """

    def __init__(self, target: Target, shown: dict[str, str], places: Sequence[RecordPath] = ()) -> None:
        self._target, self._shown = target, shown
        self._text = shown.get("text", target.text)
        self._record = record_of(target)
        self._places = list(filter(None, places or [work_path(target)])) if self._text != target.text else []

    def with_sides(self, first: Target, second: Target, names: Collection[str]) -> "TemplateFields":
        """Adds each work's own fields, as `first_sources`, if `names` has any. A real column wins."""
        if all(side_free(name) == name for name in names):
            return self
        columns: dict[str, str] = {}
        nested: dict[str, Any] = {}
        for side, target in zip(_SIDES, (first, second), strict=True):
            own = TemplateFields(target, {})
            columns |= {side + name: value for name, value in own.columns.items()}
            nested |= {side + str(name): value for name, value in own.nested.items()}
        return self._holding(columns | self.columns, nested | self.nested)

    def with_field(self, name: str, other: "TemplateFields") -> "TemplateFields":
        """Takes one field from another target."""
        return self._holding(
            self.columns | _named(name, other.columns), self.nested | _named(name, other.nested)
        )

    def value(self, name: str) -> Any:
        return next(iter(_named(name, self.nested).values()), None)

    def _holding(self, columns: dict[str, str], nested: dict[str, Any]) -> "TemplateFields":
        fields = copy(self)
        fields.columns, fields.nested = columns, nested
        return fields

    def _changed(self, work: Callable[[Any], Any]) -> dict[Any, Any]:
        """The columns that hold the work, where the trial changes it."""
        changed: dict[Any, Any] = {}
        for column, *path in self._places:
            changed[column] = _replaced(changed.get(column, self._record[cast(str, column)]), path, work)
        return changed

    def _typed_work(self, value: Any) -> Any:
        if isinstance(value, Mapping | list | tuple):
            return edited_structure(self._text, self._target.text, value)
        return self._text

    @cached_property
    def columns(self) -> dict[str, str]:
        """As text, by `field_key`."""
        target, values = self._target, self._implied()
        values.update(target.fields)
        for name, value in self._changed(lambda _: self._text).items():
            values[str(name)] = as_text(value)
        if target.record is None or target.text_field not in target.record:
            values[target.text_field] = self._text
        return {field_key(name): value for name, value in values.items()} | self._shown

    @cached_property
    def nested(self) -> dict[str, Any]:
        """With the record's own types. A heading such as "Model Answer" is also `model_answer`."""
        record = {**self._record, **self._changed(self._typed_work)}
        turns = {"turns": list(self._target.turns)} if self._target.turns else {}
        aliases = {field_key(str(name)): value for name, value in record.items()}
        return {**self._implied(), **turns, **_unflattened(record), **aliases, **record, **self._shown}

    def _implied(self) -> dict[str, str]:
        target, implied = self._target, {"text": self._text}
        if target.prompt:
            implied["prompt"] = target.prompt
        if target.turns:
            implied["conversation"] = transcript(target.turns)
        return implied


def side_free(name: str) -> str:
    """The field that a name such as `first_sources` takes from one side of a pair."""
    return name.partition("_")[2] if name.startswith(_SIDES) else name


def _named(name: str, values: Mapping[str, Any]) -> dict[str, Any]:
    return {each: value for each, value in values.items() if field_key(str(each)) == field_key(name)}


def _unflattened(record: Mapping[str, Any]) -> dict[str, Any]:
    """The nesting that headings such as "inputs.question" stand for."""
    groups: dict[str, dict[str, Any]] = {}
    for name, value in record.items():
        group, dot, rest = str(name).partition(".")
        if dot:
            groups.setdefault(group, {})[rest] = value
    return {group: _unflattened(inner) | inner for group, inner in groups.items()}


def as_text(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def work_path(target: Target) -> RecordPath:
    """Where the work stands in the target's record. Empty where that cannot be told."""
    record = record_of(target)
    start, value = _follow(record, target.text_path or _steps(target.text_field, record))
    places = list(_places_of(target.text, value, start))  # it may be a part of what stands there
    if start and places:
        return places[-1]  # a chat may give one answer twice
    return places[0] if len(places) == 1 else start


def is_structured(target: Target) -> bool:
    """Whether the record holds the work as an object or a list."""
    if structure_in(target.text) is None:
        return False
    path, value = _follow(record_of(target), work_path(target))
    return bool(path) and not isinstance(value, str)


def value_at(record: Mapping[str, Any], name: str) -> Any:
    """Raises `LookupError`."""
    path, value = _follow(record, _steps(name, record))
    if not path:
        raise LookupError(name)
    return value


def _steps(name: str, record: Mapping[str, Any]) -> RecordPath:
    return (name,) if name in record else tuple(re.findall(r"[^.\[\]]+", name))


def _follow(record: Mapping[str, Any], steps: RecordPath) -> tuple[RecordPath, Any]:
    """The path with its indexes as numbers, and what is there. The whole record where it leads nowhere."""
    path: list[str | int] = []
    value: Any = record
    try:
        for step in steps:
            path.append(int(step) if isinstance(value, list | tuple) else step)
            value = value[path[-1]]
    except (LookupError, TypeError, ValueError):
        return (), record
    return tuple(path), value


def copies_of_work(target: Target) -> list[RecordPath]:
    """Every place in the record that holds the work's text."""
    return list(_places_of(target.text, record_of(target), ()))


def _places_of(text: str, value: object, path: RecordPath) -> Iterator[RecordPath]:
    return _places_holding((text.strip(), structure_in(text)), value, path)


def _places_holding(forms: tuple[str, object], value: object, path: RecordPath) -> Iterator[RecordPath]:
    if value is not None and (value.strip() if isinstance(value, str) else value) in forms:
        yield path
    elif isinstance(value, Mapping | list | tuple):
        for step, inner in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _places_holding(forms, inner, (*path, step))


def record_of(target: Target) -> Mapping[str, Any]:
    return target.fields if target.record is None else target.record


def _replaced(value: Any, path: Sequence[Any], work: Callable[[Any], Any]) -> Any:
    """A copy, which shares all that is off the path."""
    if not path:
        return work(value)
    changed: Any = dict(value) if isinstance(value, Mapping) else list(value)
    changed[path[0]] = _replaced(value[path[0]], path[1:], work)
    return changed
