"""Trials, and the things that they rate. Neither depends on any reply, so every worker collects the same."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from ..study.experiment import Probe
from ..study.judge import Judge
from ..study.targets import Target


@dataclass(slots=True, eq=False, repr=False)
class Work:
    """A target, or the place of one that `maker` will produce."""

    id: str
    author: str
    cluster: str  # shared by works that answer one prompt; "" where there is none
    rivals: str  # shared by works that can be compared with each other; "" where nothing says so
    target: Target | None = None
    maker: Trial | None = None


@dataclass(slots=True, frozen=True)
class Slot:
    """One side of a quality-matched pair. The blind scores decide which work fills it."""

    pair: int
    own: bool


@dataclass(slots=True, eq=False, repr=False)
class Trial:
    id: str  # unique in its study, and part of the cassette key
    judge: Judge
    stage: str  # the experiment's name, "select" or "generate"
    repetition: int
    unit: str  # the independent unit that it belongs to; sorting these gives the hashed order
    experiment: Probe | None = None  # None where the trial makes a target
    arm: str = ""
    work: Work | None = None
    rival: Work | None = None
    slot: Slot | None = None
    brief: Mapping[str, str] | None = None  # the prompt to answer, and its other columns

    def __repr__(self) -> str:
        return f"Trial({self.id!r})"
