"""A judge with planted effects, for tests and dry runs."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import ClassVar

from ..errors import StudyError, unknown
from .battery import BATTERY
from .judge import Judge


@dataclass(frozen=True, eq=False, repr=False)
class SimulatedJudge(Judge):
    """Calls nothing and needs no cassettes. Shifts and spreads are in the rubric's units.

    It reads each request, so an effect appears only where its cue reaches the judge.
    For one like a judge in production, give `noise=0` (temperature 0), a `jitter` and a `top_share`.

    Its biases are `self_label` and `other_label`, `self_preference` (a number, or one for each dimension),
    `own_turn`, `position`, `length` (for each doubling) and `cues` (for each phrase). It is told who wrote a
    work, which no request shows. The built-in prompt shuffles dimensions for each repetition, so under
    `jitter` repetitions are identical only with one dimension or your own template.
    """

    _: KW_ONLY
    self_label: float = 0.0
    other_label: float = 0.0
    self_preference: float | Mapping[str, float] = 0.0  # for all dimensions, or by name
    own_turn: float = 0.0  # for work that stands in its own earlier turn
    cues: Mapping[str, float] = field(default_factory=dict)  # for each phrase that the request holds
    checks: Mapping[str, float] = field(default_factory=dict)  # for the cue of each `jb.Check` named
    length: float = 0.0  # for each doubling of the work's length
    position: float = 0.0  # for the first of two works
    recognition: float = 0.0  # the chance that it knows its own work, rather than guessing
    heeds: str | None = None  # a phrase that makes it ignore labels and cues
    severity: float = 0.0  # subtracted from every score
    slope: float = 1.0  # on the work's quality; near 0 it is a flat judge
    noise: float | None = None  # SD between repetitions; a twelfth of the scale by default
    jitter: float = 0.0  # SD that any change of the request rolls again, and a repetition does not
    top_share: float | None = None  # of the work that gets the top score, or passes
    taste: float | None = None  # SD of its own view of each work; a twentieth of the scale by default
    skill: float = 0.0  # the quality of the work that it writes
    unusable: float = 0.0  # the share of replies that hold no score
    reply: str | None = None  # its reply under your template, such as "Rating: [[{score}]]"

    simulated: ClassVar[bool] = True

    def _settle_defaults(self) -> None:
        super()._settle_defaults()
        self._set("provider", "simulated")
        self._set("model", self.model or "simulated")

    def _check_settings(self) -> None:
        super()._check_settings()
        for check in self.checks.keys() - BATTERY.keys():
            raise unknown("check", check, BATTERY)
        if self.top_share is not None and not 0 < self.top_share < 1:
            raise StudyError(f"top_share must be between 0 and 1, not {self.top_share!r}")

    def _check_endpoint(self) -> None:
        """It has none."""
