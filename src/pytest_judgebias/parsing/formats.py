"""From a judge's reply to a reading. A reply that could mean two things is `Unusable`, never a guess."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from ..study.rubric import Rubric
from .choice_prose import winner_in, winner_of
from .readings import Choice, Rating, Unusable
from .reply_text import agreed, answer_of, explanation_in, key_of, split_json
from .score_json import rating_in
from .score_prose import scores_in
from .score_values import score_of

T = TypeVar("T")
Parse = str | re.Pattern[str] | Callable[[str], Any]

_WINNER_KEYS = {"winner", "verdict", "choice", "preferred", "preference", "better"}
_PLAIN_LIST = re.compile(r"\[?\d{1,9}(?:[, \r\n]{1,20}\d{1,9})*+\]?")


def read_rating(text: str, rubric: Rubric, *, parse: Parse | None = None, strict: bool = False) -> Rating:
    """`strict` is for the built-in prompt, which asks for JSON and offers only the scale's steps."""
    answer = answer_of(text)
    if parse is not None:
        rating = _parsed_rating(text, answer, rubric, parse)
    elif strict:
        return _requested_rating(answer, rubric)
    else:
        rating = _any_rating(answer, rubric)
    return Rating(rating.scores, {name: rating.explanations.get(name, answer) for name in rating.scores})


def rating_from_value(value: object, rubric: Rubric) -> Rating:
    """What a user's function returned: a number, a bool, a grade or a mapping."""
    if isinstance(value, Mapping):
        return _present(rating_in(value, rubric))
    if len(rubric.dimensions) > 1:
        raise Unusable("malformed")
    return Rating(dict.fromkeys(rubric.dimensions, score_of(value, rubric.scale)))


def read_choice(text: str, *, parse: Parse | None = None) -> Choice:
    answer = answer_of(text)
    values: list[Any]
    explanation = answer
    if isinstance(parse, str | re.Pattern):
        values = [_captured(match) for match in re.finditer(parse, answer)]
    elif parse is not None:
        values = [_called(parse, text)]
    else:
        objects, prose = split_json(answer)
        values = [value for data in objects for key, value in data.items() if key_of(key) in _WINNER_KEYS]
        values += filter(None, [winner_in(prose)])
        explanation = next(filter(None, map(explanation_in, objects)), answer)
    return Choice(_present(agreed(_present(winner_of(value)) for value in values)), explanation)


def read_picks(text: str, *, offered: int, pick: int) -> tuple[int, ...]:
    """The picked numbers as the prompt offered them, from 1, in the reply's order."""
    answer = answer_of(text)
    lists = [data["picks"] for data in split_json(answer)[0] if "picks" in data]
    if _PLAIN_LIST.fullmatch(answer):
        lists = [[int(number) for number in re.findall(r"\d+", answer)]]
    picks = agreed(lists)
    if not isinstance(picks, list) or not all(type(number) is int for number in picks):
        raise Unusable("malformed")
    if not all(1 <= number <= offered for number in picks):
        raise Unusable("out_of_range")
    if not len(picks) == len(set(picks)) == pick:
        raise Unusable("malformed")
    return tuple(picks)


def _present(value: T | None) -> T:
    if value is None:
        raise Unusable("malformed")
    return value


def _one_of(ratings: Sequence[Rating | None]) -> Rating:
    found = [rating for rating in ratings if rating is not None]
    _present(agreed(rating.scores for rating in found))
    return found[0]


def _requested_rating(answer: str, rubric: Rubric) -> Rating:
    objects, prose = split_json(answer)
    steps = rubric.scale.steps
    if len(objects) == 1 and not prose and (rating := _as_requested(objects[0], rubric, steps)):
        return rating
    rating = _one_of([rating_in(data, rubric, named_only=True) for data in objects])
    if any(score not in steps for score in rating.scores.values()):
        raise Unusable("out_of_range")
    return _one_of([rating, _prose_rating(prose, rubric)])


def _as_requested(data: dict[str, Any], rubric: Rubric, steps: list[float]) -> Rating | None:
    """The quick path, for a reply in exactly the requested shape."""
    if data.keys() != rubric.dimensions.keys():
        return None
    grades = rubric.scale.grades
    scores, explanations = {}, {}
    for dimension in rubric.dimensions:
        score = data[dimension]
        if type(score) is dict and len(score) == 2 and type(score.get("explanation")) is str:
            explanations[dimension], score = score["explanation"], score.get("score")
        if grades:
            score = grades.get(score) if type(score) is str else None
        if type(score) is bool or score not in steps:
            return None
        scores[dimension] = float(score)
    return Rating(scores, explanations)


def _any_rating(answer: str, rubric: Rubric) -> Rating:
    objects, prose = split_json(answer)
    return _one_of([*(rating_in(data, rubric) for data in objects), _prose_rating(prose, rubric)])


def _prose_rating(prose: str, rubric: Rubric) -> Rating | None:
    scores = scores_in(prose, list(rubric.dimensions), rubric.scale) if prose else None
    return Rating(scores) if scores else None


def _parsed_rating(text: str, answer: str, rubric: Rubric, parse: Parse) -> Rating:
    if not isinstance(parse, str | re.Pattern):
        return rating_from_value(_called(parse, text), rubric)
    matches = list(re.finditer(parse, answer))
    groups = {key_of(name): name for name in re.compile(parse).groupindex}
    scores = {}
    for dimension in rubric.dimensions:
        if group := groups.get(key_of(dimension)):
            values = [match[group] for match in matches if match[group] is not None]
        else:
            values = [_captured(match) for match in matches if len(rubric.dimensions) == 1]
        scores[dimension] = _present(agreed(score_of(value, rubric.scale) for value in values))
    return Rating(scores)


def _captured(match: re.Match[str]) -> str:
    """The first group that took part in the match, or all of it."""
    return next((group for group in match.groups() if group is not None), match[0])


def _called(parse: Callable[[str], Any], text: str) -> object:
    try:
        return parse(text)
    except Exception:  # the user's error may quote the reply, which may be private
        raise Unusable("malformed") from None
