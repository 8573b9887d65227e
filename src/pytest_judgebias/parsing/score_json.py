"""Scores in JSON of any layout."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ..study.rubric import Rubric, Scale
from .json_objects import explanation_in, key_of
from .readings import Rating, Unusable
from .score_values import check_scale_notes, score_of
from .stated_verdicts import agreed

_NAMES = ("score", "rating", "grade")
_FINAL_KEYS = {"final", "finalscore", "finalrating"}
_SCORE_KEYS = {
    *(f"{prefix}{name}" for prefix in ("", "overall", "final", "total") for name in _NAMES),
    *("overall", "final", "verdict", "finalverdict"),
}
_VERDICT_KEYS = {"result", "label", "pass", "passed", "passes", "passing", "ispass", "correct", "iscorrect"}
_LOOSE_KEYS = {"choice", "decision", "judgment", "judgement", "outcome", "classification"}  # or a remark
_QUALIFIED = re.compile(r"(?!confidence|certainty|reference|previous|pass|max|min).{1,40}(score|rating)")
_TOP_KEYS = {"max", "maxscore", "maxrating", "maximum", "outof", "scale", "scalemax"}
_WRAPPERS = {
    *("evaluation", "assessment", "judgment", "judgement", "grading", "scores", "ratings"),
    *("result", "output", "response", "arguments"),
}
_DIMENSION_KEYS = {"dimension", "criterion", "name", "metric"}
_NOT_THE_VERDICT = {"confidence", "reference", "example", "schema", "properties"}
_DEEPEST = 4

Found = tuple[float, str]  # a score and its explanation


def rating_in(data: Mapping[Any, Any], rubric: Rubric, *, named_only: bool = False) -> Rating | None:
    """None where the object lacks a dimension. With `named_only`, no general score stands in for one."""
    scores, explanations = {}, {}
    for dimension in rubric.dimensions:
        key = key_of(dimension)
        found = [] if key in _NAMES else _shallowest(data, key, rubric.scale)
        if not found and len(rubric.dimensions) == 1 and (key in _NAMES or not named_only):
            found = _unwrapped(data, rubric.scale)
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


def _shallowest(data: Mapping[Any, Any], dimension: str, scale: Scale) -> list[Found]:
    for level in _levels(data):
        if found := [each for inner in level for each in _named(inner, dimension, scale)]:
            return found
    return []


def _unwrapped(data: Mapping[Any, Any], scale: Scale, depth: int = 1) -> list[Found]:
    """The general score, here or in a mere wrapper. Any other inner object scores only a part."""
    found = _general(data, scale)
    if found or depth == _DEEPEST:
        return found
    for key, value in data.items():
        inner = value[0] if isinstance(value, list) and len(value) == 1 else value
        wraps = key_of(key) in _WRAPPERS or (len(data) == 1 and key_of(key) not in _NOT_THE_VERDICT)
        if wraps and isinstance(inner, Mapping):
            found += _unwrapped(inner, scale, depth + 1)
    return found


def _named(data: Mapping[Any, Any], dimension: str, scale: Scale) -> Iterator[Found]:
    for key, value in data.items():
        name = key_of(key)
        if name == dimension and isinstance(value, Mapping):
            yield from _general(value, scale)
        elif name in (dimension, f"is{dimension}", *(dimension + noun for noun in _NAMES)):
            yield from _stated(data, value, scale)
        elif name in _DIMENSION_KEYS and isinstance(value, str) and key_of(value) == dimension:
            yield from _general(data, scale)


def _general(data: Mapping[Any, Any], scale: Scale) -> list[Found]:
    """The object's own score. It may also give one of another kind, as in {"score": 8, "pass": true}."""
    keys = _SCORE_KEYS | _VERDICT_KEYS if scale.grades else _SCORE_KEYS
    names = [key for key in data if key_of(key) in keys]
    names += [key for key in data if key_of(key) in _LOOSE_KEYS and is_a_grade(data[key], scale)]
    names = names or [key for key in data if _QUALIFIED.fullmatch(key_of(key))]
    fitting = [key for key in names if _fits(data[key], scale) or _is_last_word(key, data[key], scale)]
    return [each for key in fitting or names for each in _stated(data, data[key], scale)]


def is_a_grade(value: object, scale: Scale) -> bool:
    return isinstance(value, str) and key_of(value) in map(key_of, scale.grades)


def _is_last_word(key: object, value: object, scale: Scale) -> bool:
    """A final "N/A" is not passed over for an earlier score."""
    return key_of(key) in _FINAL_KEYS and isinstance(value, str) and not scale.grades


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
        if key_of(key) in _TOP_KEYS and not scale.grades:
            if isinstance(top, int | float) and top != scale.high:
                raise Unusable("ambiguous")
            check_scale_notes(scale, f"scale {top}")
    yield score, explanation_in(data)


def _is_plain(value: object) -> bool:
    return isinstance(value, str | int | float)
