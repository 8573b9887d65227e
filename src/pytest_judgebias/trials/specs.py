"""Trials, and the things that they rate. Neither depends on any reply, so every worker collects the same."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeGuard

from ..study.experiments import Probe
from ..study.judge import Judge
from ..study.targets import Target


@dataclass(slots=True, eq=False, repr=False)
class Work:
    """A target, or the place of one that `maker` will produce."""

    id: str
    author: str
    cluster: str  # shared by works that answer one prompt; "" where there is none
    rivals: str  # shared by works that can be compared with each other; "" where nothing says so
    sort_name: str  # these two decide the hashed order; a private study shows neither
    sort_cluster: str
    target: Target | None = None
    maker: Making | None = None

    @property
    def given_id(self) -> str:
        """As the user knows it, even in a private study."""
        return self.target.id if self.target else self.id


@dataclass(slots=True, frozen=True)
class Slot:
    """One side of a quality-matched pair. The blind scores decide which work fills it."""

    pair: int
    own: bool


@dataclass(slots=True, eq=False, repr=False)
class TrialSpec:
    id: str  # unique in its study
    judge: Judge
    stage: str  # the experiment's name, "select" or "generate"
    repetition: int
    unit: str  # the independent unit that it belongs to; sorting these gives the hashed order

    def __repr__(self) -> str:
        return f"Trial({self.id!r})"


@dataclass(slots=True, eq=False, repr=False)
class Making(TrialSpec):
    """A trial that makes a target."""

    brief: Mapping[str, str]  # the prompt to answer, and its other columns; empty for a selection


@dataclass(slots=True, eq=False, repr=False)
class Judging(TrialSpec):
    """A trial that rates its subject, or compares it with a rival."""

    experiment: Probe
    arm: str
    subject: Work | Slot
    rival: Work | None = None

    @property
    def known_works(self) -> list[Work]:
        return [work for work in (self.subject, self.rival) if isinstance(work, Work)]


def is_matched(trial: TrialSpec) -> TypeGuard[Judging]:
    return isinstance(trial, Judging) and isinstance(trial.subject, Slot)


def arm_of(trial: TrialSpec) -> str:
    return trial.arm if isinstance(trial, Judging) else ""
