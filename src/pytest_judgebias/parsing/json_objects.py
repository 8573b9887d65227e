"""JSON objects as models write them, small slips included."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..tables.table import column_key
from .nearby_words import EXPLAINING, with_plain_spaces
from .readings import Unusable

JsonObject = dict[str, Any]

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_BRACE = re.compile(r"[{}]")
_BRACE_OR_STRING = re.compile(rf"[{{}}]|{_STRING}|\"", re.DOTALL)
_BACKSLASH = re.compile(r'(\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4}))|\\')
_TRAILING_COMMA = re.compile(r",(?=\s*+[}\]])")
_FIELD = re.compile(
    r"""[{,\n][ \t]*+(["'])(?P<key>[\w -]{1,60})\1 ?: ?"""
    r"""(?:(["'])(?P<text>[^"'\n]*+)\3|(?P<bare>[^\s,{}"']++))(?=[ \t]*+(?:[,}\r\n]|//|#))"""
)
_EXPLANATION_KEYS = [re.compile(rf"{word}(?:s|ing)?$") for word in EXPLAINING.split("|")]


def _without_conflicts(pairs: list[tuple[str, Any]]) -> JsonObject:
    data = dict(pairs)
    if len(data) < len(pairs) and any(data[key] != value for key, value in pairs):
        raise Unusable("ambiguous")
    return data


_DECODER = json.JSONDecoder(object_pairs_hook=_without_conflicts, strict=False)


def whole_object(text: str) -> JsonObject | None:
    """The object that is all of a text, in a code fence or not, if it is valid JSON."""
    text = text.strip()
    if text.startswith("```"):
        text = text.strip("`").removeprefix("json").strip()
    if text.startswith("{"):
        try:
            data: JsonObject = _DECODER.decode(text)
        except (RecursionError, ValueError):
            return None
        return data
    return None


def end_of_object(text: str, start: int, *, mind_strings: bool = True) -> int | None:
    """Where the object that opens at `start` closes, if it does."""
    depth = 0
    for token in (_BRACE_OR_STRING if mind_strings else _BRACE).finditer(text, start):
        if token[0] == '"':
            break  # a string that never ends
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 0:
            return token.end()
    return None


def object_of(text: str) -> JsonObject:
    """The object in a text that holds nothing else."""
    if (data := whole_object(text)) is not None:
        return data
    text = with_plain_spaces(text).strip()
    text = _TRAILING_COMMA.sub("", _BACKSLASH.sub(lambda escape: escape[1] or "\\\\", text))
    if (data := whole_object(text if '"' in text else text.replace("'", '"'))) is not None:
        return data
    if not text.endswith("}"):
        raise Unusable("truncated")  # a cut `"score": 1` may have been 10
    if text.count("{") > 1:
        raise Unusable("malformed")  # which object a field belongs to is lost
    return _without_conflicts([(field["key"], _value(field)) for field in _FIELD.finditer(text)])


def _value(field: re.Match[str]) -> object:
    with suppress(RecursionError, ValueError):
        return json.loads((field["bare"] or "").lower())
    return field["bare"] or field["text"]


def key_of(name: object) -> str:
    """A JSON key or a dimension, whatever its case and word separators."""
    return column_key(with_plain_spaces(str(name))).replace("_", "")


def explanation_in(data: Mapping[Any, Any]) -> str:
    texts = {key_of(key): text for key, value in data.items() if (text := _as_text(value))}
    return next((texts[key] for name in _EXPLANATION_KEYS for key in texts if name.search(key)), "")


def _as_text(value: object) -> str:
    lines = value if isinstance(value, list) else [value]
    return "\n".join(line for line in lines if isinstance(line, str))
