"""What a judge scores, and on what scale."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..errors import StudyError

AVERAGE = "average"
CHOICE = "choice"  # the one dimension of trials that compare two works: 1, 0.5 or 0

YES_WORDS = ("pass", "yes", "true", "correct", "passed", "passes")
NO_WORDS = ("fail", "no", "false", "incorrect", "failed", "fails")

_PASSING = {"pass", "yes", "true", "correct"}
_LETTER_GRADE = re.compile(r"[A-F][+-]?")
_MOST_STEPS = 100

ScaleLike = str | Sequence[float] | Sequence[str] | Mapping[str, float]


@dataclass(frozen=True)
class Scale:
    """A range of numbers, or named grades with the number that each stands for."""

    low: float
    high: float
    grades: Mapping[str, float] = field(default_factory=dict)  # worst first

    @property
    def graded(self) -> bool:
        """False for pass/fail, where every score lies at an end."""
        return len(self.grades) != 2

    @property
    def steps(self) -> list[float]:
        """The scores that the built-in prompt offers."""
        if self.grades:
            return list(self.grades.values())
        span = self.high - self.low
        if 1 < span <= _MOST_STEPS and float(self.low).is_integer() and float(span).is_integer():
            return list(range(int(self.low), int(self.high) + 1))
        return [round(self.low + span * tenth / 10, 10) for tenth in range(11)]

    def grade_of(self, score: float | None) -> str | None:
        return next((name for name, value in self.grades.items() if value == score), None)

    def pass_mark(self, stated: float | str | None) -> float | None:
        """The lowest score that passes, from a number or a grade. Only pass/fail implies one."""
        if stated is None:
            return None if self.graded else self.high
        by_name = {name.casefold(): score for name, score in self.grades.items()}
        try:
            mark = float(
                by_name.get(stated.strip().casefold(), stated) if isinstance(stated, str) else stated
            )
        except (TypeError, ValueError):
            mark = math.nan
        if not self.low < mark <= self.high:
            allowed = f"a number above {self.low:g} and at most {self.high:g}"
            if self.grades:
                passing = (name for name, score in self.grades.items() if score > self.low)
                allowed = f"one of {', '.join(passing)}"
            raise StudyError(
                f"the pass mark is the lowest score that passes, so on this scale it must be {allowed}, "
                f"not {stated!r}"
            )
        return mark

    @classmethod
    def of(cls, scale: ScaleLike) -> Scale:
        if isinstance(scale, str):
            scale = scale.split("," if "," in scale else "/")
        if isinstance(scale, Mapping):
            return cls._named({str(name): float(value) for name, value in scale.items()})
        names = [name.strip() for name in scale if isinstance(name, str)]
        if names and len(names) == len(scale):
            return cls._named({name: float(rank) for rank, name in enumerate(_worst_first(names))})
        ends = [end for end in scale if isinstance(end, int | float) and math.isfinite(end)]
        if len(scale) != 2 or len(ends) != 2 or ends[0] >= ends[1]:
            raise StudyError(f"scale={scale!r} must be (lowest, highest), 'pass/fail' or a list of grades")
        return cls(ends[0], ends[1])

    @classmethod
    def _named(cls, grades: dict[str, float]) -> Scale:
        if len({name.casefold() for name in grades}) != len(grades) or len(set(grades.values())) < 2:
            raise StudyError(f"a scale needs two or more distinct grades, not {list(grades)}")
        ordered = dict(sorted(grades.items(), key=lambda grade: grade[1]))
        return cls(min(grades.values()), max(grades.values()), ordered)


def _worst_first(names: list[str]) -> list[str]:
    """People write "pass/fail" and "A to F" best first, which would flip the sign of every effect."""
    if all(_LETTER_GRADE.fullmatch(name.upper()) for name in names):
        return sorted(names, key=lambda name: (-ord(name[0].upper()), "- +".index(name[1:] or " ")))
    return names[::-1] if names[0].casefold() in _PASSING else names


class Rubric:
    """Dimensions to score, each with the question that it asks, and their shared scale.

    `explanation` says how much the built-in prompt asks the judge to explain; None asks for scores alone.

    `scale` is `(lowest, highest)`, "pass/fail" (1 and 0), a list of grades, or a mapping of grades to
    numbers. List grades worst first; letter grades may come in any order. Of a range, the built-in prompt
    offers whole numbers, or tenths for one such as `(0, 1)`.
    `pass_mark` is the lowest score or grade that passes in production. No judge is told it.
    """

    def __init__(
        self,
        dimensions: Mapping[str, str] | Sequence[str] | None = None,
        *,
        scale: ScaleLike = (1, 7),
        explanation: str | None = "2 to 3 sentences",
        pass_mark: float | str | None = None,
    ) -> None:
        if dimensions is None:
            dimensions = {"score": "How good is the work overall?"}
        if isinstance(dimensions, str):
            dimensions = [dimensions]
        names = list(dimensions)
        if not names or not all(isinstance(name, str) and name.strip() for name in names):
            raise StudyError("a rubric needs at least one dimension, and each needs a name")
        if len({name.casefold() for name in names}) != len(names):
            raise StudyError(f"duplicate dimension names in {names}")
        if reserved := {AVERAGE, CHOICE} & {name.casefold() for name in names}:
            raise StudyError(f"the dimension name {reserved.pop()!r} is reserved; choose another")
        self.dimensions = dict(dimensions) if isinstance(dimensions, Mapping) else dict.fromkeys(names, "")
        self.scale = Scale.of(scale)
        self.explanation = explanation
        self.pass_mark = self.scale.pass_mark(pass_mark)


# Model-written. Recordings depend on every word.
_NARRATIVE = {
    "originality": "How far does the combination move from familiar story patterns? "
    "1: stock parts in a stock arrangement. 7: a combination you have not met before.",
    "dimensionality": "Do the parts need one another? "
    "1: each stands alone. 7: each changes what the others mean.",
    "coherence": "Could all the parts live in one story? "
    "1: they contradict one another. 7: they fit with no strain.",
    "tellability": "Is there a reason to tell this story? "
    "1: nothing is at stake. 7: a conflict or question that a reader must see resolved.",
}


def narrative_rubric(*, explanation: str | None = "2 to 3 sentences") -> Rubric:
    """Originality, dimensionality, coherence and tellability, each from 1 to 7."""
    return Rubric(_NARRATIVE, scale=(1, 7), explanation=explanation)
