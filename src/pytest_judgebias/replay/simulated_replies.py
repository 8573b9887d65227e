"""A `SimulatedJudge`'s verdicts as a reply, which for a weighted one has its exact probabilities."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from statistics import NormalDist
from string import Formatter
from typing import Any

from ..providers.provider import Reply

Token = dict[str, Any]
Verdicts = Mapping[str, object]  # by name
Odds = Mapping[str, Mapping[Any, float]]  # of each value of each verdict; empty unless the judge is weighted

_SLOT = "\0"


def rounding_odds(centre: float, sd: float, steps: Sequence[float]) -> list[float]:
    """The chance that each step is the nearest to a normal draw."""
    edges = [(low + high) / 2 for low, high in pairwise(steps)]
    below = [NormalDist(centre, sd).cdf(edge) if sd else float(centre <= edge) for edge in edges]
    return [high - low for low, high in pairwise([0, *below, 1])]


def json_reply(shape: Callable[[Verdicts], object], verdicts: Verdicts, odds: Odds) -> Reply:
    """`shape` puts the verdicts in their places, in order."""
    text = json.dumps(shape(verdicts))
    if not odds:
        return Reply(text)
    first, *rest = json.dumps(shape(dict.fromkeys(verdicts, _SLOT))).split(json.dumps(_SLOT))
    tokens: list[Token] = [{"token": first}]
    for name, words in zip(verdicts, rest, strict=True):
        tokens += [_token(verdicts[name], odds[name], json.dumps), {"token": words}]
    return Reply(text, logprobs=tokens)


def templated_reply(template: str, verdicts: Verdicts, odds: Odds) -> Reply:
    tokens: list[Token] = []
    for words, name, form, _ in Formatter().parse(template) if odds else ():
        if words:
            tokens.append({"token": words})
        if name:
            tokens.append(_token(verdicts[name], odds[name], f"{{:{form}}}".format))
    return Reply(template.format_map(verdicts), logprobs=tokens)


def _token(verdict: object, odds: Mapping[Any, float], spell: Callable[[object], str]) -> Token:
    rivals = [{"token": spell(it), "logprob": math.log(chance)} for it, chance in odds.items() if chance > 0]
    return {"token": spell(verdict), "top_logprobs": rivals}
