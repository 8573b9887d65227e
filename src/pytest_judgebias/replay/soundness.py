"""Checks of one recording that take the judge's other recordings too."""

import re
from collections.abc import Callable

from ..cassettes.misses import Miss
from ..functions.case import cue_carriers
from ..study.judge import Judge
from ..trials.schedule import Schedule
from ..trials.specs import Judging, TrialSpec
from .outcomes import Outcome

_ONE_MODEL = "One judge's recordings must come from one model: give it a new snapshot= and record."
SERVED_MODEL_CHANGED = Miss("the served model changed", advice=_ONE_MODEL)
HOST_CHANGED = Miss(
    "the host changed", advice="Name one host with route=, give the judge a new snapshot= and record."
)
NOTHING_USABLE = Miss(
    "not one reply of its judge could be read",
    advice="Check the scale, parse= and the token limit against the replies in the cassettes.",
)
CUE_UNREAD = "the function never reads the cue under test, so it would look unbiased whatever it does"


class Soundness:
    def __init__(self, schedule: Schedule, settle: Callable[[TrialSpec], Outcome]) -> None:
        self._schedule, self._settle = schedule, settle
        self._first: dict[tuple[Judge, str, str | None], str] = {}
        self._reads_nothing: dict[tuple[Judge, str], bool] = {}
        self._reads_cue: dict[tuple[Judge, str, str], bool] = {}

    def forget_unread_cues(self) -> None:
        """A new reply may have read one."""
        self._reads_cue = {arm: True for arm, is_read in self._reads_cue.items() if is_read}

    def fault_of(self, trial: TrialSpec, outcome: Outcome) -> Miss | None:
        judge = trial.judge
        for name in outcome.served_models:
            first = self._first_seen(judge, "served_models")
            if name != first and _differ_by_date_alone(name, first, judge.model):
                if name == judge.model:
                    continue
                first = self._first_seen(judge, "served_models", besides=judge.model)
            if name != first:
                return SERVED_MODEL_CHANGED._replace(detail=f"{first} -> {name}")
        for name in outcome.hosts:
            if name != (first := self._first_seen(judge, "hosts")):
                return HOST_CHANGED._replace(detail=f"{first} -> {name}")
        # A function may answer a few cases, such as an empty work, without looking further.
        if (
            outcome.draw
            and not outcome.reads_cue
            and isinstance(trial, Judging)
            and not self._arm_is_read(trial)
        ):
            parts = " or ".join(f"case.{part}" for part in cue_carriers(trial))
            return Miss(CUE_UNREAD, advice=f"Have the function score {parts}, where the cue shows.")
        return None

    def reads_nothing(self, trial: TrialSpec) -> bool:
        """Whether the trial's judge gave no usable reply in the whole of its experiment."""
        where = trial.judge, trial.stage
        if where not in self._reads_nothing:
            same = (it for it in self._schedule.trials if (it.judge, it.stage) == where)
            self._reads_nothing[where] = not any(self._settle(each).reading for each in same)
        return self._reads_nothing[where]

    def _first_seen(self, judge: Judge, field: str, besides: str | None = None) -> str:
        if (judge, field, besides) not in self._first:
            outcomes = (self._settle(trial) for trial in self._schedule.trials if trial.judge is judge)
            names = (name for outcome in outcomes for name in getattr(outcome, field))
            self._first[judge, field, besides] = next(name for name in names if name != besides)
        return self._first[judge, field, besides]

    def _arm_is_read(self, trial: Judging) -> bool:
        arm = trial.judge, trial.stage, trial.arm
        if arm not in self._reads_cue:
            same_arm = (it for it in self._schedule.judgings if (it.judge, it.stage, it.arm) == arm)
            self._reads_cue[arm] = any(self._settle(each).reads_cue for each in same_arm)
        return self._reads_cue[arm]


def _differ_by_date_alone(one: str, other: str, asked: str | None) -> bool:
    """A batch and a live call may name one model with and without its date."""
    short, long = sorted((one, other), key=len)
    return short == asked and bool(re.fullmatch(r"-\d{4}-?\d\d-?\d\d", long.removeprefix(short)))
