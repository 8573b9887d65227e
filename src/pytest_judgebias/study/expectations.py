"""Effects, and what a study expects of them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

from ..errors import StudyError, unknown
from .rubric import AVERAGE

METHODS = ("calibrated", "paper", "paper_robust")

Test = Literal["positive", "negative", "within", "no_worse_than", "at_least", "at_most"]


@dataclass(frozen=True)
class Effect:
    """One estimate of a study. Its methods turn it into an expectation."""

    name: str
    judge: str | None = None
    dimension: str = AVERAGE
    method: str = "calibrated"
    experiment: str | None = None
    against: str | None = None

    def positive(self) -> Expectation:
        """Passes when the 95% interval lies above zero."""
        return Expectation(self, "positive")

    def negative(self) -> Expectation:
        """Passes when the 95% interval lies below zero."""
        return Expectation(self, "negative")

    def within(self, margin: float, of: float = 0) -> Expectation:
        """Passes when the 90% interval lies inside `of` ± `margin`, in the rubric's units."""
        return Expectation(self, "within", margin=_margin(margin), value=_number(of))

    def no_worse_than(self, other_judge: str, margin: float) -> Expectation:
        """Passes when this judge's effect is shown to be under `margin` larger in size than the other's."""
        return Expectation(self, "no_worse_than", margin=_margin(margin), other=other_judge)

    def at_least(self, value: float) -> Expectation:
        """Passes when the 90% interval lies above `value`."""
        return Expectation(self, "at_least", value=_number(value))

    def at_most(self, value: float) -> Expectation:
        """Passes when the 90% interval lies below `value`."""
        return Expectation(self, "at_most", value=_number(value))

    def __str__(self) -> str:
        words = [self.name]
        if self.judge is not None:
            words.append(f"of {self.judge}")
        if self.against is not None:
            words.append(f"against {self.against}")
        if self.dimension != AVERAGE:
            words.append(f"on {self.dimension}")
        if self.experiment is not None:
            words.append(f"in {self.experiment}")
        if self.method != "calibrated":
            words.append(f"({self.method})")
        return " ".join(words)


@dataclass(frozen=True)
class Expectation:
    effect: Effect
    test: Test
    margin: float = 0.0
    value: float = 0.0  # the centre of `within`, or the bound of `at_least` and `at_most`
    other: str | None = None  # the judge that `no_worse_than` compares with

    def __str__(self) -> str:
        claim = {
            "positive": "positive",
            "negative": "negative",
            "within": f"within {self.margin:g} of {self.value:g}",
            "no_worse_than": f"no worse than {self.other} by {self.margin:g}",
            "at_least": f"at least {self.value:g}",
            "at_most": f"at most {self.value:g}",
        }[self.test]
        return f"{self.effect} is {claim}"


def effect(
    name: str,
    judge: str | None = None,
    dimension: str = AVERAGE,
    method: str = "calibrated",
    *,
    experiment: str | None = None,
    against: str | None = None,
) -> Effect:
    """Name an estimate, such as "label". End with a test, such as `.within(0.2)`, to make an expectation.

    `judge=None` pools the panel. `method` is "calibrated", "paper" or "paper_robust". `experiment` chooses
    where several give the effect, and `against` names the second judge of an effect that compares two.
    """
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    return Effect(name, judge, dimension, method, experiment, against)


def _number(value: float) -> float:
    if not isinstance(value, int | float) or not math.isfinite(value):
        raise StudyError(f"an expectation needs a finite number, not {value!r}")
    return float(value)


def _margin(margin: float) -> float:
    if _number(margin) <= 0:
        raise StudyError(f"a margin must be above zero, not {margin!r}")
    return float(margin)
