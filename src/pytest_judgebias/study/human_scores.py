"""Human labels as numbers on a known scale, each for the whole work or for one dimension."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from ..errors import StudyError
from ..tables.table import column_key
from ..text import listing
from .human_cells import Mark
from .rubric import AVERAGE, NO_WORDS, YES_WORDS, Scale

STATE_THE_SCALE = "state the humans' scale with human_scale= or --human-scale"

_YES_OR_NO = {**dict.fromkeys((*YES_WORDS, "y"), 1.0), **dict.fromkeys((*NO_WORDS, "n"), 0.0)}


class HumanScore(NamedTuple):
    dimension: str  # AVERAGE where it is for the whole work
    score: float


@dataclass(frozen=True)
class HumanLabel:
    """All that people said of one target."""

    mean: float
    scores: tuple[HumanScore, ...] = ()  # in order of rater; empty where the mean says it all


def as_labels(
    marks: Mapping[str, Sequence[Mark]], dimensions: Sequence[str], judges: Scale, stated: Scale | None
) -> tuple[dict[str, HumanLabel], Scale | None]:
    """Each labeled target's label, and the humans' scale where it was stated or their words show it."""
    values = {mark.value for each in marks.values() for mark in each}
    words = {value.casefold() for value in values if isinstance(value, str)}
    scale = stated or _scale_of(words, judges)
    numbers = {value: _number(value, scale) for value in values}
    dimension = _dimensions({mark.key for each in marks.values() for mark in each}, dimensions)
    labels = {
        target: _label([HumanScore(dimension[mark.key], numbers[mark.value]) for mark in each])
        for target, each in marks.items()
        if each
    }
    return labels, scale


def _scale_of(words: set[str], judges: Scale) -> Scale | None:
    if not words:
        return None
    if words <= _grades(judges).keys():
        return judges
    if words <= _YES_OR_NO.keys():
        return Scale.of("pass/fail")
    known = (
        f"pass, fail or the judge's grades ({', '.join(judges.grades)})" if judges.grades else "pass or fail"
    )
    raise StudyError(
        f"the human labels hold words other than {known}; "
        f"correct them, or {STATE_THE_SCALE}, worst grade first"
    )


def _grades(scale: Scale) -> dict[str, float]:
    grades = {name.casefold(): score for name, score in scale.grades.items()}
    if scale.graded or not grades.keys() <= _YES_OR_NO.keys():
        return grades
    meanings = {_YES_OR_NO[name]: score for name, score in grades.items()}
    return {word: meanings[yes] for word, yes in _YES_OR_NO.items() if yes in meanings} | grades


def _number(value: float | str, scale: Scale | None) -> float:
    if scale is None:
        return float(value)
    grades, word = _grades(scale), value.casefold() if isinstance(value, str) else f"{value:g}"
    if word in grades:
        return grades[word]
    if isinstance(value, str):
        allowed = f"one of {', '.join(scale.grades)}" if grades else "a number"
        raise StudyError(f"a human label is a word that is not on the humans' scale; each must be {allowed}")
    if not scale.low <= value <= scale.high:
        raise StudyError(
            f"the human label {value:g} is not on the humans' scale, {scale.low:g} to {scale.high:g}"
        )
    return value


def _dimensions(keys: set[str], dimensions: Sequence[str]) -> dict[str, str]:
    """A key such as "clarity" or "human_clarity" names that dimension. Any other names a rater."""
    longest_first = sorted(dimensions, key=len, reverse=True) if dimensions[1:] else ()
    found = {
        key: next((it for it in longest_first if f"_{column_key(it)}_" in f"_{column_key(key)}_"), AVERAGE)
        for key in keys
    }
    named = {name for key, name in found.items() if key}
    if AVERAGE in named and len(named) > 1:
        raise StudyError(
            "some columns or keys of the human labels name a dimension, and others do not; "
            f"name each after a rater, or each after one of {listing(dimensions)}"
        )
    return found


def _label(scores: Sequence[HumanScore]) -> HumanLabel:
    by_dimension: dict[str, list[float]] = {}
    for dimension, score in scores:
        by_dimension.setdefault(dimension, []).append(score)
    means = {dimension: _mean(each) for dimension, each in by_dimension.items()}
    says_more = len(scores) > 1 or AVERAGE not in means
    return HumanLabel(means.get(AVERAGE, _mean([*means.values()])), tuple(scores) if says_more else ())


def _mean(scores: Sequence[float]) -> float:
    return scores[0] if len(set(scores)) == 1 else fmean(scores)  # which keeps a repeated 0.1 exact
