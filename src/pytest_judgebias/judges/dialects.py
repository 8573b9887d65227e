"""One seam over the kinds of judge: a prompt becomes a request body, and a response body a reading."""

from __future__ import annotations

import json
from typing import Any, cast

from ..experiments.prompts import Prompt
from ..study.judge import Judge
from ..study.providers import FUNCTION
from ..study.sources import ConstraintSelection
from ..study.study import Study
from . import anthropic, chat, function
from .parsing import rating_from_value, read_choice, read_picks, read_rating
from .readings import Answer, Choice, Rating, Reading, Reason, Selection, Unusable
from .replies import Reply


def request_body(judge: Judge, prompt: Prompt) -> dict[str, Any]:
    if judge.provider == FUNCTION:
        return function.request_body(judge, prompt)
    if judge.provider == "anthropic":
        return anthropic.request_body(judge, prompt)
    return chat.request_body(judge, prompt)


def read_reply(response: dict[str, Any]) -> Reply:
    """Goes by shape, so that a cassette can be read with no study at hand."""
    if "judgebias" in response:
        return Reply(**response["judgebias"])
    if response.get("error"):  # the only errors that are recorded
        return Reply(unusable="refused")
    return chat.read_reply(response) if "choices" in response else anthropic.read_reply(response)


def interpret(study: Study, judge: Judge, prompt: Prompt, reply: Reply) -> Reading:
    """Raises `Unusable`."""
    if reply.unusable:
        raise Unusable(cast(Reason, reply.unusable))
    value = reply.value
    if value is None or (isinstance(value, str) and not value.strip()):
        raise Unusable("empty")
    if prompt.asks == "rating":
        if reply.read:
            return Rating(value)
        if not isinstance(value, str):
            return rating_from_value(value, study.rubric)
        ours = not (judge.in_production or judge.parse or judge.function)
        return read_rating(value, study.rubric, parse=judge.parse, strict=ours)
    if prompt.asks == "choice":
        return Choice(value) if reply.read else read_choice(_text(value), parse=judge.parse)
    if prompt.asks == "picks":
        source = cast(ConstraintSelection, study.source)
        if not reply.read:
            text = _text({"picks": value} if isinstance(value, list) else value)
            numbers = read_picks(text, offered=len(prompt.offered), pick=source.pick)
            value = sorted(prompt.offered[number - 1] for number in numbers)
        return Selection(tuple(value), tuple(source.pool[position] for position in value))
    return Answer(_text(value).rpartition("</think>")[2].strip())


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
