"""Why a trial has no recording."""

import json
import os
from typing import Any, NamedTuple

from ..trials.specs import TrialSpec
from .shelf import Shelf

_CONTEXT = 25  # characters quoted around a change
_PROMPT_FIELDS = {"messages", "system", "case"}
_MEANINGS = {
    "function": "the function's code",
    "parse": "the parser or the scale",
    "response_format": "the reply schema",
}


class Miss(NamedTuple):
    cause: str  # the same for every trial that it affects
    detail: str = ""

    def __str__(self) -> str:
        return f"No reply: {self.cause} ({self.detail})." if self.detail else f"No reply: {self.cause}."


def explain_miss(shelf: Shelf, trial: TrialSpec, body: str) -> Miss:
    entry = shelf.cassette(trial).latest_of(trial.id)
    if entry is None:
        for cassette in shelf.other_snapshots(trial):
            if entry := cassette.latest_of(trial.id):
                return Miss("the snapshot changed", _change(entry["snapshot"], trial.judge.snapshot))
        return Miss("it was never recorded")
    old, new = json.loads(entry["request"]["body"]), json.loads(body)
    changed = [name for name in {**old, **new} if json.dumps(old.get(name)) != json.dumps(new.get(name))]
    if not changed:
        return Miss("its reply was unusable, and the re-ask was never recorded")
    if "private" in changed:
        return Miss("the setting private changed")
    if "model" in changed:
        return Miss("the model changed", _change(old.get("model"), new.get("model")))
    name = next((name for name in changed if name in _PROMPT_FIELDS), changed[0])
    what = "the prompt" if name in _PROMPT_FIELDS else _MEANINGS.get(name, f"the setting {name}")
    return Miss(f"{what} changed", "" if "private" in new else _change(old.get(name), new.get(name)))


def _change(old: Any, new: Any) -> str:
    before, after = (json.dumps(value, ensure_ascii=False) for value in (old, new))
    same_start = len(os.path.commonprefix([before, after]))  # noqa: RUF071
    same_end = len(os.path.commonprefix([before[same_start:][::-1], after[same_start:][::-1]]))  # noqa: RUF071
    return " -> ".join(_excerpt(text, same_start, len(text) - same_end) for text in (before, after))


def _excerpt(text: str, start: int, end: int) -> str:
    start, end = max(0, start - _CONTEXT), min(end, start + 2 * _CONTEXT) + _CONTEXT
    return ("..." if start else "") + text[start:end] + ("..." if end < len(text) else "")
