"""What a private study stores in place of a request and a response."""

import json
import re
from dataclasses import replace
from typing import Any

from ..hashing import digest
from ..parsing.interpretation import interpret
from ..parsing.readings import Choice, Rating, Selection, Unusable
from ..providers.provider import Reply
from ..study.judge import Judge
from ..study.study import Study
from ..trials.case import fingerprint
from ..trials.prompts import Prompt

_KEPT = ("value", "unusable", "served_model", "input_tokens", "output_tokens", "cost", "read")


def hashed_request(study: Study, judge: Judge, body: dict[str, Any]) -> dict[str, Any]:
    """A hash for each field, so that a miss can still name the one that changed."""
    parse = judge.parse
    if parse is not None and not isinstance(parse, str):
        parse = parse.pattern if isinstance(parse, re.Pattern) else fingerprint(parse)
    # The reply's words are gone, so it cannot be read again under another parser or scale.
    scale = study.rubric.scale
    reader = [parse, list(study.rubric.dimensions), float(scale.low), float(scale.high), dict(scale.grades)]
    hashes = {name: digest(json.dumps(value)) for name, value in {**body, "parse": reader}.items()}
    return {**hashes, "model": body.get("model", judge.model), "private": True}


def wordless_response(study: Study, judge: Judge, prompt: Prompt, reply: Reply) -> dict[str, Any]:
    stored = replace(reply, value=None, read=True)
    try:
        reading = interpret(study, judge, prompt, reply)
    except Unusable as unusable:
        stored.unusable = unusable.reason
    else:
        if isinstance(reading, Rating):
            stored.value = dict(reading.scores)
        elif isinstance(reading, Choice):
            stored.value = reading.winner
        elif isinstance(reading, Selection):
            stored.value = list(reading.picks)
    return {"judgebias": {name: getattr(stored, name) for name in _KEPT}}
