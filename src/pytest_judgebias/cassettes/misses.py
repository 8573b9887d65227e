"""Why a trial has no recording."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ..credentials import redacted
from ..functions.case import ALL_COLUMNS
from ..functions.footprint import OWN_CODE
from ..text import listing
from .entries import Entry

RECORD = "Record what is missing with --judgebias-record. --judgebias-plan shows the cost first."

_CONTEXT = 25  # characters quoted around a change
_PROMPT_FIELDS = {"messages", "system", "case", "input", "instructions"}
_INPUTS = {"messages": "the chat", ALL_COLUMNS: "the whole row"}
_MEANINGS = {
    "function": OWN_CODE,
    "parse": "the parser or the scale",
    "response_format": "the reply schema",
}


class Miss(NamedTuple):
    cause: str  # the same for every trial that it affects
    detail: str = ""
    advice: str = RECORD

    def __str__(self) -> str:
        return f"No reply: {self.cause} ({self.detail})." if self.detail else f"No reply: {self.cause}."


def what_changed(
    entry: Entry, bodies: Iterable[str], uses: Mapping[str, str], reads: Mapping[str, str]
) -> Miss:
    """Between a recording and the request that its trial makes now, in the nearest of its forms."""
    old = redacted(json.loads(entry["request"]["body"]))
    forms = [redacted(json.loads(body)) for body in bodies]
    new = min(
        forms, key=lambda form: (old.keys() != form.keys(), len(_changed(old, form)), -_common(old, form))
    )
    changed = _changed(old, new)
    if "model" in changed:
        return Miss("the model changed", change(old.get("model"), new.get("model")))
    if "function" in changed and (parts := _changed(entry.get("uses", uses), uses)):
        names = [name for name in parts if name != OWN_CODE]
        return Miss(
            f"{OWN_CODE} changed"
            if OWN_CODE in parts
            else f"the function uses {listing(names)}, which changed"
        )
    if not changed:
        inputs = [
            _INPUTS.get(name, "the " + re.sub(r" @\d+$", "", name))
            for name in _changed(entry.get("reads", {}), reads)
        ]
        return Miss(
            f"the function reads {listing(inputs)}, which changed" if inputs else "a credential changed"
        )
    name = next((name for name in changed if name in _PROMPT_FIELDS), changed[0])
    what = "the prompt" if name in _PROMPT_FIELDS else _MEANINGS.get(name, f"the setting {name}")
    return Miss(f"{what} changed", "" if "private" in new else change(old.get(name), new.get(name)))


def _changed(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    return [name for name in {**old, **new} if json.dumps(old.get(name)) != json.dumps(new.get(name))]


def _common(old: object, new: object) -> int:
    """Forms that differ in their shuffle alone part from the recording at different points."""
    before, after = json.dumps(old), json.dumps(new)
    return _shared_start(before, after) + _shared_start(before[::-1], after[::-1])


def _shared_start(one: str, other: str) -> int:
    return len(os.path.commonprefix([one, other]))  # noqa: RUF071


def change(old: Any, new: Any) -> str:
    before, after = (json.dumps(value, ensure_ascii=False) for value in (old, new))
    same_start = _shared_start(before, after)
    same_end = _shared_start(before[same_start:][::-1], after[same_start:][::-1])
    return " -> ".join(_excerpt(text, same_start, len(text) - same_end) for text in (before, after))


def _excerpt(text: str, start: int, end: int) -> str:
    start, end = max(0, start - _CONTEXT), min(end, start + 2 * _CONTEXT) + _CONTEXT
    return ("..." if start else "") + text[start:end] + ("..." if end < len(text) else "")
