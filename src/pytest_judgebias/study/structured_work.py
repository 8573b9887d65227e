"""A work that is an object or a list in its record, and JSON as a text."""

import json
from collections.abc import Callable
from typing import Any


class EditedJson(str):
    """The work once a probe has made it something other than JSON, as padding does."""

    _value: Any
    _around: tuple[str, str, str]

    def __new__(cls, edited: str, text: str, value: Any) -> "EditedJson":
        self = super().__new__(cls, edited)
        self._value, self._around = value, edited.partition(text)
        return self

    def written(self, write: Callable[[Any], str]) -> str:
        """As a template writes the unedited work, so that two arms differ by the edit alone."""
        before, kept, after = self._around
        return "".join([before, write(self._value), after]) if kept else before


def structure_in(text: str) -> dict[str, Any] | list[Any] | None:
    if not text.startswith(("{", "[")):
        return None
    try:
        structure: dict[str, Any] | list[Any] = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return structure


def edited_structure(edited: str, text: str, value: Any) -> Any:
    """What stands in the record in place of `value`, whose JSON is `text`."""
    structure = structure_in(edited)
    # An edit of the layout alone would be lost in parsing.
    return EditedJson(edited, text, value) if structure is None or structure == value else structure
