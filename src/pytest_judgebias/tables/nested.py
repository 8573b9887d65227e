"""Values inside a record: dotted paths, and JSON that an export left in a string."""

import ast
import json
import re
from collections.abc import Mapping
from itertools import chain
from typing import Any, NamedTuple

from .table import column_key

MOST_NESTING = 100
TOO_DEEP = f"values are nested over {MOST_NESTING} levels deep"

Steps = tuple[str | int, ...]

_INDEX = re.compile(r"-?[0-9]{1,9}")
_BRACKETED = re.compile(r"\[(-?[0-9]+)\]")
_JSON_START = re.compile(r'\s*"?[\[{]')
PYTHON_START = re.compile(r"\[*[\[{]'")  # pandas saves a nested cell to CSV as its repr


class Found(NamedTuple):
    """A value, and the keys and indexes that lead to it."""

    value: Any
    steps: Steps = ()
    verbatim: bool = False  # a string that is the text itself, even if it looks like JSON

    def at(self, step: str | int) -> "Found":
        return Found(self.value[step], (*self.steps, step))


def too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MOST_NESTING):
        inside = chain.from_iterable(each.values() if isinstance(each, dict) else each for each in level)
        level = list({id(each): each for each in inside if isinstance(each, dict | list | tuple)}.values())
        if not level:
            return False
    return True


def opened(value: Any) -> Any:
    """The object or list that a string spells out, even if encoded twice. Anything else stays as it is."""
    if not isinstance(value, str) or not _JSON_START.match(value):
        return value
    try:
        inside = ast.literal_eval(value) if PYTHON_START.match(value) else opened(json.loads(value))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return value
    return inside if isinstance(inside, dict | list) and not too_deep(inside) else value


def follow(record: Mapping[str, Any], path: str) -> Found | None:
    """What a path such as `choices.0.text` or `messages[-1].content` leads to, if anything."""
    parts = _BRACKETED.sub(r".\1", path).split(".")
    here = Found(record)
    while parts:
        here = Found(opened(here.value), here.steps)
        taken = _next_step(here.value, parts)
        if taken is None:
            return None
        step, used = taken
        here, parts = here.at(step), parts[used:]
    return here


def _next_step(value: Any, parts: list[str]) -> tuple[str | int, int] | None:
    """A key or an index, and how many parts it took, since a key may hold dots itself."""
    if isinstance(value, list | tuple):
        in_range = _INDEX.fullmatch(parts[0]) and -len(value) <= int(parts[0]) < len(value)
        return (int(parts[0]) % len(value), 1) if in_range else None
    if not isinstance(value, Mapping):
        return None
    for used in range(len(parts), 0, -1):
        if (key := ".".join(parts[:used])) in value:
            return key, used
    alike = [key for key in value if column_key(str(key)) == column_key(parts[0])]
    return (alike[0], 1) if len(alike) == 1 else None


def value_at(record: Mapping[str, Any], path: str) -> Any:
    found = follow(record, path)
    return found.value if found else None


def opened_along(value: Any, steps: Steps) -> Any:
    """A copy in which every step can be taken by plain indexing."""
    if not steps:
        return value
    inside = opened(value)
    copy: Any = dict(inside) if isinstance(inside, Mapping) else list(inside)
    copy[steps[0]] = opened_along(copy[steps[0]], steps[1:])
    return copy


def steps_to(record: Mapping[str, Any], wanted: object) -> Steps:
    """Where the record holds this very object, or no steps."""
    level = [Found(record)]
    while level:
        inside: list[Found] = []
        for here in level:
            if here.value is wanted:
                return here.steps
            if isinstance(here.value, Mapping):
                inside += map(here.at, here.value)
            elif isinstance(here.value, list | tuple):
                inside += map(here.at, range(len(here.value)))
        level = inside
    return ()
