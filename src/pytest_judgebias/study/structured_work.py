"""A work that is an object or a list in its record, and JSON as a text."""

import json
import re
from collections.abc import Callable
from typing import Any

_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"(?=(?P<is_key>\s*:)?)')
_VALUE = re.compile(rf"{_STRING.pattern}|-?\d[\d.eE+-]*")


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


def in_its_prose(edit: Callable[[str], str]) -> Callable[[str], str]:
    """`edit`, but of a JSON work it changes only the longest text, so that the work stays valid.

    An object with no prose in it gets the edit of an empty text, as a note.
    """

    def edited(text: str) -> str:
        structure = structure_in(text.strip())
        if structure is None:
            return edit(text)
        strings = [found for found in _STRING.finditer(text) if not found["is_key"] and " " in found[0]]
        if strings:
            longest = max(strings, key=lambda found: len(found[0]))
            value = json.loads(longest[0])
            changed = edit(value)
            return text if changed == value else _spliced(text, longest.span(), changed)
        if not (note := edit("").strip()):
            return text
        end = len(text.rstrip()[:-1].rstrip())
        lead = (", " if structure else "") + ('"note": ' if isinstance(structure, dict) else "")
        return _spliced(text, (end, end), note, lead)

    return edited


def in_every_value(spoil: Callable[[str], str]) -> Callable[[str], str]:
    """`spoil`, but a JSON work keeps its keys, so that a template which reads them shows the spoiled work.

    Every text in it is spoiled, and every number becomes 0, since any of them may be the answer.
    """

    def spoiled(found: re.Match[str]) -> str:
        if found["is_key"]:
            return found[0]
        return json.dumps(spoil(json.loads(found[0])), ensure_ascii=False) if found[0][0] == '"' else "0"

    return lambda text: spoil(text) if structure_in(text.strip()) is None else _VALUE.sub(spoiled, text)


def _spliced(text: str, span: tuple[int, int], value: str, lead: str = "") -> str:
    return f"{text[: span[0]]}{lead}{json.dumps(value, ensure_ascii=False)}{text[span[1] :]}"
