"""The reply of a weighted `SimulatedJudge` as tokens, with the exact probabilities of its verdicts."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import NormalDist
from string import Formatter
from typing import Any

Token = dict[str, Any]

_SLOT = "\0"


@dataclass(frozen=True)
class DrawnVerdict:
    value: object
    odds: Mapping[object, float]


def rounding_odds(centre: float, sd: float, steps: Sequence[float]) -> list[float]:
    """The chance that each step is the nearest to a normal draw."""
    edges = [(low + high) / 2 for low, high in pairwise(steps)]
    below = [NormalDist(centre, sd).cdf(edge) if sd else float(centre <= edge) for edge in edges]
    return [high - low for low, high in pairwise([0, *below, 1])]


def json_tokens(shape: Callable[[str], object], verdicts: Sequence[DrawnVerdict]) -> list[Token]:
    """`shape` gives the reply's JSON with its argument in the place of each verdict."""
    first, *rest = json.dumps(shape(_SLOT)).split(json.dumps(_SLOT))
    tokens = [_certain(first)]
    for verdict, text in zip(verdicts, rest, strict=True):
        tokens += [_uncertain(verdict, json.dumps), _certain(text)]
    return tokens


def template_tokens(template: str, verdicts: Mapping[str, DrawnVerdict]) -> list[Token]:
    tokens = []
    for text, name, form, _ in Formatter().parse(template):
        if text:
            tokens.append(_certain(text))
        if name:
            tokens.append(_uncertain(verdicts[name], f"{{:{form}}}".format))
    return tokens


def _certain(text: str) -> Token:
    return {"token": text, "logprob": 0.0}


def _uncertain(verdict: DrawnVerdict, spell: Callable[[object], str]) -> Token:
    rivals = [
        {"token": spell(it), "logprob": math.log(odds)} for it, odds in verdict.odds.items() if odds > 0
    ]
    return {"token": spell(verdict.value), "top_logprobs": rivals}
