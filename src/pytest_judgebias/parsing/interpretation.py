"""From the response of any kind of judge to what the trial asked for."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, cast

from ..providers.provider import Reply
from ..study.judge import Judge
from ..study.rubric import Rubric
from ..study.sources import ConstraintSelection
from ..study.study import Study
from ..trials.prompts import Prompt
from .choice_json import choice_from_value
from .cut_replies import asks_for_few_tokens, is_whole
from .formats import rating_from_value, read_choice, read_picks, read_rating
from .prefills import read_after_prefill
from .readings import Answer, Choice, Rating, Reading, Reason, Selection, Unusable
from .user_parsers import result_of, takes_the_reply
from .weighting import weighted


def read_reply(judge: Judge, response: dict[str, Any]) -> Reply:
    if "judgebias" in response:  # a function's value, or what a private study kept
        return Reply(**response["judgebias"])
    if response.get("error"):  # the only errors that are recorded
        return Reply(unusable="refused")
    return judge.api.reply(response)


def interpret(study: Study, judge: Judge, prompt: Prompt, reply: Reply) -> Reading:
    """Raises `Unusable`."""
    if reply.read and reply.value is not None:
        return _stored(study, judge, prompt, reply.value)
    is_verdict = prompt.asks in ("rating", "choice")
    is_cut = reply.unusable == "truncated" and is_verdict and not reply.read
    if reply.unusable and not is_cut:
        raise Unusable(cast(Reason, reply.unusable))
    if is_verdict:
        verdict = (_cut_verdict if is_cut else _verdict)(study.rubric, judge, prompt, reply)
        if not judge.weighted:
            return verdict
        read = partial(_verdict, study.rubric, judge, prompt)
        return weighted(verdict, reply, study.rubric, read, by_function=callable(judge.parse))
    value = _content(reply)
    if isinstance(value, str) and not value.strip():
        raise Unusable("empty")
    if prompt.asks == "picks":
        text = _text({"picks": value} if isinstance(value, list) else value)
        numbers = read_picks(
            text, offered=len(prompt.offered), pick=cast(ConstraintSelection, study.source).pick
        )
        return _selection(study, sorted(prompt.offered[number - 1] for number in numbers))
    # This text goes into later requests, so removing more of it would orphan their recordings.
    return Answer(_text(value).rpartition("</think>")[2].strip())


def _stored(study: Study, judge: Judge, prompt: Prompt, value: Any) -> Reading:
    """A weighted verdict is stored as three things: as sampled, as weighted, and what fell outside."""
    if prompt.asks == "picks":
        return _selection(study, value)
    sampled, *weights = value if isinstance(value, list) else [value]
    if not judge.weighted:
        return Rating(sampled) if prompt.asks == "rating" else Choice(sampled)
    if not weights:
        raise Unusable("no_probabilities")
    mean, outside = weights
    return (
        Rating(mean, {}, sampled, outside) if prompt.asks == "rating" else Choice(sampled, "", mean, outside)
    )


def _selection(study: Study, positions: list[int]) -> Selection:
    pool = cast(ConstraintSelection, study.source).pool
    return Selection(tuple(positions), tuple(pool[position] for position in positions))


def _verdict(rubric: Rubric, judge: Judge, prompt: Prompt, reply: Reply) -> Rating | Choice:
    value = _content(reply)
    if prompt.asks == "rating" and not isinstance(value, str):
        return rating_from_value(value, rubric)
    text, calls = _text(value), reply.tool_calls
    if judge.parse is not None and _parses_whole_replies(judge):
        result = result_of(cast(Callable[..., Any], judge.parse), text, reply)
        if prompt.asks == "choice":
            return Choice(choice_from_value(result), text)
        rating = rating_from_value(result, rubric)
        return Rating(rating.scores, {**dict.fromkeys(rating.scores, text), **rating.explanations})

    def read(said: str) -> Rating | Choice:
        if prompt.asks == "choice":
            return read_choice(said, calls=calls, parse=judge.parse)
        return read_rating(said, rubric, calls=calls, parse=judge.parse, strict=_has_our_prompt(judge))

    return read(text) if judge.parse else read_after_prefill(prompt, text, read)


def _cut_verdict(rubric: Rubric, judge: Judge, prompt: Prompt, reply: Reply) -> Rating | Choice:
    scale = rubric.scale if prompt.asks == "rating" else None
    meant_to_stop = asks_for_few_tokens(judge.params)
    is_for_the_user = meant_to_stop and _parses_whole_replies(judge)
    if is_for_the_user or (
        not _has_our_prompt(judge) and is_whole(reply, scale, meant_to_stop=meant_to_stop)
    ):
        with suppress(Unusable):
            return _verdict(rubric, judge, prompt, reply)
    raise Unusable("truncated")


def _has_our_prompt(judge: Judge) -> bool:
    return not (judge.in_production or judge.parse or judge.function)


@lru_cache(maxsize=256)
def _parses_whole_replies(judge: Judge) -> bool:
    return takes_the_reply(judge.parse)


def _content(reply: Reply) -> object:
    return reply.text if reply.value is None else reply.value


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
