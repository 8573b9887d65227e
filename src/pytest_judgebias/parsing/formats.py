"""From a judge's reply to a reading. A reply that could mean two things is `Unusable`, never a guess.

All the statements of a verdict in a reply must agree. A reply to the built-in prompt needs every dimension,
each with a score that the prompt offered. Under the user's own prompt, any number within the scale counts.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TypeVar

from ..providers.messages import ToolCall
from ..study.rubric import Rubric
from .afterthoughts import afterthoughts
from .choice_json import choice_from_value, keyed_winners
from .choice_prose import Winner, favoured_in, winner_in
from .json_objects import JsonObject, explanation_in, key_of, whole_object
from .nearby_words import OBJECT
from .own_words import OwnWords, own_words
from .readings import Choice, Rating, Unusable
from .score_json import rating_in
from .score_prose import scores_in
from .score_values import mentioned_in, score_of
from .stated_verdicts import agreed
from .thinking import answer_of
from .tool_arguments import called_explanation, called_ratings, called_winners
from .user_parsers import Parse, captured, matches_in, results_of

T = TypeVar("T")

_PLAIN_LIST = re.compile(r"\[?\d{1,9}(?:[, \r\n]{1,20}\d{1,9})*+\]?")


def read_rating(
    text: str,
    rubric: Rubric,
    *,
    calls: Sequence[ToolCall] = (),
    parse: Parse | None = None,
    strict: bool = False,
) -> Rating:
    """`strict` is for the built-in prompt, which asks for JSON and offers only the scale's steps."""
    if strict and not calls and (data := whole_object(text)) and (rating := _as_requested(data, rubric)):
        return rating
    answer = _answer(text, calls)
    if parse is not None:
        rating = _parsed_rating(text, answer, calls, rubric, parse)
    elif strict and not calls:
        return _requested_rating(own_words(answer, rubric.dimensions.keys()), rubric)
    else:
        words = own_words(answer)
        rating = _one_of([*called_ratings(calls, rubric), *_ratings_in(words, rubric)])
        _check_unopposed(rating, words, rubric)
    explanation = called_explanation(calls) or answer
    return Rating(rating.scores, {name: rating.explanations.get(name, explanation) for name in rating.scores})


def rating_from_value(value: object, rubric: Rubric) -> Rating:
    """What a user's function returned: a number, a bool, a grade or a mapping."""
    if isinstance(value, Mapping):
        return _present(rating_in(value, rubric))
    if len(rubric.dimensions) > 1:
        raise Unusable("malformed")
    return Rating(dict.fromkeys(rubric.dimensions, score_of(value, rubric.scale)))


def read_choice(text: str, *, calls: Sequence[ToolCall] = (), parse: Parse | None = None) -> Choice:
    answer = explanation = _answer(text, calls)
    winners: Iterable[Winner]
    if isinstance(parse, str | re.Pattern):
        winners = (choice_from_value(captured(match)) for match in matches_in(parse, answer, calls))
    elif parse is not None:
        winners = map(choice_from_value, results_of(parse, text, calls))
    else:
        words = own_words(answer)
        winners = [*called_winners(calls), *_winners_in(words)]
        _check_after_json(words, winners, favoured_in)
        if winners and words.unclaimed:
            winners += _winners_in(own_words(words.unclaimed))
        explanation = next(filter(None, map(explanation_in, words.objects)), answer)
    return Choice(_present(agreed(winners)), called_explanation(calls) or explanation)


def read_picks(text: str, *, offered: int, pick: int) -> tuple[int, ...]:
    """The picked numbers as the prompt offered them, from 1, in the reply's order."""
    answer = _answer(text, ())
    lists = [data["picks"] for data in own_words(answer, {"picks"}).objects if "picks" in data]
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


def _answer(text: str, calls: Sequence[ToolCall]) -> str:
    if calls:
        with suppress(Unusable):  # a call may follow thinking that was never closed
            return answer_of(text)
        return ""
    if answer := answer_of(text):
        return answer
    raise Unusable("empty")


def _present(value: T | None) -> T:
    if value is None:
        raise Unusable("malformed")
    return value


def _one_of(ratings: Iterable[Rating | None]) -> Rating:
    found = [rating for rating in ratings if rating is not None]
    _present(agreed(rating.scores for rating in found))
    return found[0]


def _requested_rating(words: OwnWords, rubric: Rubric) -> Rating:
    rating = _one_of(
        _as_requested(data, rubric) or rating_in(data, rubric, named_only=True) for data in words.objects
    )
    if any(score not in rubric.scale.steps for score in rating.scores.values()):
        raise Unusable("out_of_range")
    _check_unopposed(rating, words, rubric)
    return _one_of([rating, _prose_rating(words.prose, rubric)])


def _as_requested(data: JsonObject, rubric: Rubric) -> Rating | None:
    """The quick path, for a reply in exactly the requested shape."""
    if data.keys() != rubric.dimensions.keys():
        return None
    grades, steps = rubric.scale.grades, rubric.scale.steps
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


def _ratings_in(words: OwnWords, rubric: Rubric) -> list[Rating | None]:
    return [*(rating_in(data, rubric) for data in words.objects), _prose_rating(words.prose, rubric)]


def _check_unopposed(rating: Rating, words: OwnWords, rubric: Rubric) -> None:
    _check_after_json(words, rating.scores.values(), lambda clause: mentioned_in(clause, rubric.scale))
    if words.unclaimed:
        _one_of([rating, *_ratings_in(own_words(words.unclaimed), rubric)])


def _check_after_json(words: OwnWords, read: Collection[T], values_in: Callable[[str], Iterable[T]]) -> None:
    _, found, after = words.prose.rpartition(OBJECT)
    if found and any(each.value not in read for each in afterthoughts(after, values_in)):
        raise Unusable("ambiguous")


def _prose_rating(prose: str, rubric: Rubric) -> Rating | None:
    scores = scores_in(prose, list(rubric.dimensions), rubric.scale) if prose.strip(OBJECT) else None
    return Rating(scores) if scores else None


def _parsed_rating(text: str, answer: str, calls: Sequence[ToolCall], rubric: Rubric, parse: Parse) -> Rating:
    if not isinstance(parse, str | re.Pattern):
        return _one_of(rating_from_value(result, rubric) for result in results_of(parse, text, calls))
    matches = matches_in(parse, answer, calls)
    groups = {key_of(name): name for name in re.compile(parse).groupindex}
    scores = {}
    for dimension in rubric.dimensions:
        if group := groups.get(key_of(dimension)):
            values = [match[group] for match in matches if match[group] is not None]
        else:
            values = [captured(match) for match in matches if len(rubric.dimensions) == 1]
        scores[dimension] = _present(agreed(score_of(value, rubric.scale) for value in values))
    return Rating(scores)


def _winners_in(words: OwnWords) -> list[Winner]:
    winners = [winner for data in words.objects for winner in keyed_winners(data)]
    if words.prose and (winner := winner_in(words.prose)):
        winners.append(winner)
    return winners
