"""What a private study stores in place of a request and a response."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..hashing import digest
from ..parsing.interpretation import interpret
from ..parsing.readings import Choice, Rating, Selection, Unusable
from ..providers.provider import Reply
from ..study.judge import Judge
from ..study.rubric import Rubric
from ..study.study import Study
from ..trials.prompts import Prompt
from .entries import Entry

_KEPT = ("value", "unusable", "served_model", "input_tokens", "output_tokens", "cost", "read")


def hashed_request(body: Mapping[str, Any], parser: str | None, rubric: Rubric) -> dict[str, Any]:
    """A hash for each field, so that a miss can still name the one that changed."""
    # The reply's words are gone, so it cannot be read again under another parser or scale.
    scale = rubric.scale
    reader = [parser, list(rubric.dimensions), float(scale.low), float(scale.high), dict(scale.grades)]
    hashes = {name: digest(json.dumps(value)) for name, value in {**body, "parse": reader}.items()}
    return {**hashes, "model": body.get("model"), "private": True}


def is_private(entry: Entry) -> bool:
    return bool(entry["request"]["body"].endswith('"private":true}'))


def wordless(study: Study, judge: Judge, prompt: Prompt, reply: Reply) -> Reply:
    """The reply's scores and usage alone."""
    kept = replace(reply, text="", tool_calls=(), logprobs=(), value=None, read=True)
    try:
        reading = interpret(study, judge, prompt, reply)
    except Unusable as unusable:
        return replace(kept, unusable=unusable.reason)
    match reading:
        case Rating() if judge.weighted:
            kept.value = [dict(reading.sampled_scores), dict(reading.scores), dict(reading.outside_scale)]
        case Choice() if judge.weighted:
            kept.value = [reading.winner, reading.first_wins, reading.outside_scale]
        case Rating():
            kept.value = dict(reading.scores)
        case Choice():
            kept.value = reading.winner
        case Selection():
            kept.value = list(reading.picks)
    return replace(kept, unusable=None)


def stored_text(reply: Reply) -> str:
    names = (*_KEPT, "host") if reply.host else _KEPT
    return json.dumps({"judgebias": {name: getattr(reply, name) for name in names}})
