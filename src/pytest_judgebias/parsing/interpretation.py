"""From the response of any kind of judge to what the trial asked for."""

import json
from typing import Any, cast

from ..providers.provider import Reply
from ..study.judge import Judge
from ..study.sources import ConstraintSelection
from ..study.study import Study
from ..trials.prompts import Prompt
from .formats import rating_from_value, read_choice, read_picks, read_rating
from .readings import Answer, Choice, Rating, Reading, Reason, Selection, Unusable
from .reply_text import split_thinking


def read_reply(judge: Judge, response: dict[str, Any]) -> Reply:
    if "judgebias" in response:  # a function's value, or what a private study kept
        return Reply(**response["judgebias"])
    if response.get("error"):  # the only errors that are recorded
        return Reply(unusable="refused")
    return judge.api.reply(response)


def interpret(study: Study, judge: Judge, prompt: Prompt, reply: Reply) -> Reading:
    """Raises `Unusable`."""
    if reply.unusable:
        raise Unusable(cast(Reason, reply.unusable))
    value: Any = reply.text if reply.value is None else reply.value
    if isinstance(value, str) and not value.strip():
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
    return Answer(split_thinking(_text(value))[0])


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
