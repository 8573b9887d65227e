"""What a private study stores in place of a request and a response."""

from __future__ import annotations

import json
import re
from dataclasses import asdict, replace
from typing import Any

from ..experiments.prompts import Prompt
from ..study.judge import Judge
from ..study.privacy import digest
from ..study.study import Study
from .dialects import interpret
from .function import fingerprint
from .readings import Choice, Rating, Selection, Unusable
from .replies import Reply


def hashed_request(study: Study, judge: Judge, body: dict[str, Any]) -> dict[str, Any]:
    """A hash for each field, so that a miss can still name the one that changed."""
    parse = judge.parse
    if parse is not None and not isinstance(parse, str):
        parse = parse.pattern if isinstance(parse, re.Pattern) else fingerprint(parse)
    # The reply's words are gone, so it cannot be read again under another parser or scale.
    scale = study.rubric.scale
    reader = [parse, list(study.rubric.dimensions), float(scale.low), float(scale.high), dict(scale.grades)]
    hashes = {name: digest(json.dumps(value)) for name, value in {**body, "parse": reader}.items()}
    return {**hashes, "model": body["model"], "private": True}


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
    return {"judgebias": asdict(stored)}
