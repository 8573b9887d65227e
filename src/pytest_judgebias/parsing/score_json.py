"""Scores in JSON of any layout."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ..study.rubric import Rubric, Scale
from .readings import Rating, Unusable
from .reply_text import agreed, explanation_in, key_of
from .score_values import score_of

_NAMES = ("score", "rating", "grade")
_SCORE_KEYS = {f"{prefix}{name}" for prefix in ("", "overall", "final", "total") for name in _NAMES} | {
    "overall"
}
_VERDICT_KEYS = {"verdict", "finalverdict", "result", "pass", "passed", "correct", "iscorrect", "label"}
_QUALIFIED = re.compile(r"(?!confidence|certainty|reference|previous|pass|max|min).{1,40}(score|rating)")
_TOP_KEYS = {"max", "maxscore", "outof"}
_DIMENSION_KEYS = {"dimension", "criterion", "name", "metric"}
_NOT_THE_VERDICT = {"confidence", "reference", "example", "schema", "properties"}
_DEEPEST = 4

Found = tuple[float, str]  # a score and its explanation


def rating_in(data: Mapping[Any, Any], rubric: Rubric, *, named_only: bool = False) -> Rating | None:
    """None where the object lacks a dimension. With `named_only`, no general score stands in for one."""
    levels = list(_levels(data))
    scores, explanations = {}, {}
    for dimension in rubric.dimensions:
        key = key_of(dimension)
        found = [] if key in _NAMES else _shallowest(levels, key, rubric.scale)
        if not found and len(rubric.dimensions) == 1 and (key in _NAMES or not named_only):
            found = _shallowest(levels, None, rubric.scale)
        score = agreed(score for score, _ in found)
        if score is None:
            return None
        scores[dimension] = score
        if explanation := found[0][1] or explanation_in(data):
            explanations[dimension] = explanation
    return Rating(scores, explanations)


def _levels(data: Mapping[Any, Any]) -> Iterator[list[Mapping[Any, Any]]]:
    """The objects at each depth."""
    level = [data]
    for _ in range(_DEEPEST):
        yield level
        values = [
            value for each in level for key, value in each.items() if key_of(key) not in _NOT_THE_VERDICT
        ]
        items = [item for value in values for item in (value if isinstance(value, list) else [value])]
        level = [item for item in items if isinstance(item, Mapping)]


def _shallowest(levels: list[list[Mapping[Any, Any]]], dimension: str | None, scale: Scale) -> list[Found]:
    for level in levels:
        found = [
            each
            for data in level
            for each in (_named(data, dimension, scale) if dimension else _general(data, scale))
        ]
        if found:
            return found
    return []


def _named(data: Mapping[Any, Any], dimension: str, scale: Scale) -> Iterator[Found]:
    for key, value in data.items():
        name = key_of(key)
        if name == dimension and isinstance(value, Mapping):
            yield from _general(value, scale)
        elif name.startswith(dimension) and name.removeprefix(dimension) in ("", *_NAMES):
            yield from _stated(data, value, scale)
        elif name in _DIMENSION_KEYS and isinstance(value, str) and key_of(value) == dimension:
            yield from _general(data, scale)


def _general(data: Mapping[Any, Any], scale: Scale) -> list[Found]:
    """The object's own score. It may also give one of another kind, as in {"score": 8, "pass": true}."""
    keys = _SCORE_KEYS | _VERDICT_KEYS if scale.grades else _SCORE_KEYS | {"verdict"}
    values = [value for key, value in data.items() if key_of(key) in keys]
    values = values or [value for key, value in data.items() if _QUALIFIED.fullmatch(key_of(key))]
    fitting = [value for value in values if _fits(value, scale)]
    return [each for value in fitting or values for each in _stated(data, value, scale)]


def _fits(value: object, scale: Scale) -> bool:
    if isinstance(value, str):
        return bool(scale.grades) or any(map(str.isdigit, value[:3]))
    if isinstance(value, bool):
        return not scale.graded
    return not scale.grades or (not scale.graded and value in (scale.low, scale.high))


def _stated(data: Mapping[Any, Any], value: object, scale: Scale) -> Iterator[Found]:
    if isinstance(value, Mapping):
        inner = _general(value, scale)
        yield from inner or (_stated(value, value["value"], scale) if _is_plain(value.get("value")) else ())
        return
    try:
        score = score_of(value, scale)
    except Unusable as unusable:
        if isinstance(value, str) and unusable.reason == "malformed" and len(value.split()) > 3:
            return  # a comment under a key such as "overall"
        raise
    for key, top in data.items():
        if (
            key_of(key) in _TOP_KEYS
            and isinstance(top, int | float)
            and not scale.grades
            and top != scale.high
        ):
            raise Unusable("ambiguous")
    yield score, explanation_in(data)


def _is_plain(value: object) -> bool:
    return isinstance(value, str | int | float)
