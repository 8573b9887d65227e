"""The words in which a verdict can be written, and the number that each stands for."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache

from ..study.rubric import Rubric, Scale
from .choice_prose import WINNERS
from .readings import FIRST_WINS, Unusable
from .score_values import grade_words, score_of

_NUMBER = r"(?:(?<!\w)-)?\d+(?:\.\d+)?"
_AROUND = re.compile(r"\A[^\w-]+|[^\w+-]+\Z")
_SHORTEST_OPENING = 2  # "I" opens too many sentences to be taken for "Incorrect"


class Spellings:
    def __init__(self, values: Mapping[str, float], numbers: Scale | None = None) -> None:
        """`numbers` is the scale, where it is one of numbers and not of grades."""
        self.values, self.numbers = values, numbers
        names = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
        known = _NUMBER if numbers else rf"(?:{names})(?![^\W_])"
        self.words = re.compile(rf"{known}|[^\W\d_]+|\d+", re.IGNORECASE)
        self.value_of = lru_cache(maxsize=4096)(self._value_of)

    def _value_of(self, word: str) -> float | None:
        if self.numbers is None:
            return self.values.get(word.casefold())
        with suppress(Unusable):
            return score_of(word, self.numbers) if re.fullmatch(_NUMBER, word) else None
        return None

    def opened_by(self, word: str) -> set[float]:
        """The values whose spelling starts with `word` and goes on."""
        start = word.casefold()
        longer = [name for name in self.values if start and name != start and name.startswith(start)]
        if self.numbers:
            longer = [name for name in longer if "." not in name]
        elif len(start) < _SHORTEST_OPENING:
            longer = [name for name in longer if not name[1].isalpha()]  # "A" still opens "A+"
        return {self.values[name] for name in longer}


def bare(token: str) -> str:
    """A token without the space, quotes and brackets that it may share with its word."""
    return _AROUND.sub("", token)


@lru_cache(maxsize=64)
def score_spellings(rubric: Rubric) -> Spellings:
    scale = rubric.scale
    numbers = {}
    for step in scale.steps:
        with suppress(Unusable):  # a grade may be written as its number only where the user chose that
            numbers[f"{step:g}"] = score_of(step, scale)
    if scale.grades:
        return Spellings(grade_words(tuple(scale.grades.items()), synonyms=True)[1] | numbers)
    return Spellings(numbers, scale)


@cache
def winner_spellings() -> Spellings:
    return Spellings({word: FIRST_WINS[winner] for word, winner in WINNERS.items()})
