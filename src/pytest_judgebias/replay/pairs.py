"""Each judge's quality-matched pairs: those saved beside the cassettes, and new ones for the free slots."""

from __future__ import annotations

import json
from collections.abc import Callable
from statistics import fmean
from typing import TypedDict, cast

from ..cassettes.shelf import Shelf, read_note, write_note
from ..dataset.rows import MISSING
from ..hashing import disguise
from ..parsing.readings import Rating
from ..study.experiments import Labeled
from ..study.judge import Judge
from ..trials.matching import match
from ..trials.schedule import Schedule
from ..trials.specs import Judging, Slot, TrialSpec, Work
from .outcomes import Outcome

_CALIPER = 1 / 12  # of the scale's span


class Pair(TypedDict):
    own: str
    other: str
    repetitions: int  # of the blind experiment, when the pair was chosen
    blind: str  # a digest of the blind replies that chose it


class _Unrecorded(Exception):
    def __init__(self, trial: TrialSpec) -> None:
        self.trial = trial


class Pairs:
    def __init__(self, schedule: Schedule, shelf: Shelf, settle: Callable[[TrialSpec], Outcome]) -> None:
        self._schedule, self._shelf, self._settle = schedule, shelf, settle
        self._matchings: dict[tuple[Judge, str], _Matching] = {}

    def work_in(self, trial: Judging, slot: Slot) -> Work | TrialSpec | None:
        """The work in the trial's slot, a blind trial that must be recorded first, or None if unfilled."""
        try:
            pair = self._matching(trial).pair(slot.pair - 1)
        except _Unrecorded as unrecorded:
            return unrecorded.trial
        return self._schedule.works[pair["own" if slot.own else "other"]] if pair else None

    def save(self, trial: Judging) -> None:
        """Fixes the pairs of the trial's judge and experiment, so that a larger panel keeps them."""
        matching = self._matching(trial)
        try:
            write_note(matching.path, {"candidates": matching.candidates, "pairs": matching.complete()})
        except _Unrecorded:
            return

    def _matching(self, trial: Judging) -> _Matching:
        where = trial.judge, trial.stage
        if where not in self._matchings:
            self._matchings[where] = _Matching(self._schedule, self._shelf, self._settle, trial)
        return self._matchings[where]


class _Matching:
    def __init__(
        self, schedule: Schedule, shelf: Shelf, settle: Callable[[TrialSpec], Outcome], trial: Judging
    ) -> None:
        experiment, scale = cast(Labeled, trial.experiment), schedule.study.rubric.scale
        self._settle, self._total = settle, experiment.pairs or 0
        self._caliper = (
            (scale.high - scale.low) * _CALIPER if experiment.caliper is None else experiment.caliper
        )
        self._blind = schedule.blind_trials(experiment, trial.judge)
        self._own = {name for name, work in schedule.works.items() if trial.judge.wrote(work.author)}
        self.path = shelf.pairs_path(trial.judge, experiment.name)
        self.candidates = disguise(json.dumps([sorted(self._blind), sorted(self._own), float(self._caliper)]))
        note = read_note(self.path) or {"candidates": None, "pairs": []}
        self._saved: list[Pair | None] = note["pairs"]
        self._same_candidates = note["candidates"] == self.candidates
        self._checked: set[int] = set()
        self._complete: list[Pair | None] | None = None
        self._blocker: TrialSpec | None = None

    def pair(self, slot: int) -> Pair | None:
        """Reads only the blind replies that chose this pair, unless it has to be chosen anew."""
        if self._complete is None and slot < len(self._saved):
            saved = self._saved[slot]
            if self._holds(slot) or (saved is None and self._same_candidates):
                return saved
        return self.complete()[slot]

    def complete(self) -> list[Pair | None]:
        if self._complete is None:
            if self._blocker:  # spares a pass over every blind trial for each waiting slot
                self._scores([self._blocker])
            scores = {name: self._scores(trials) for name, trials in self._blind.items()}
            means = {name: fmean(each) for name, each in scores.items() if each}
            slots = [pair if self._holds(slot) else None for slot, pair in enumerate(self._saved)]
            slots += [None] * (self._total - len(slots))
            kept = [(pair["own"], pair["other"]) for pair in slots[: self._total] if pair]
            own = {name: mean for name, mean in means.items() if name in self._own}
            others = {name: mean for name, mean in means.items() if name not in self._own}
            free = [slot for slot in range(self._total) if slots[slot] is None]
            unchanged = self._same_candidates and slots == self._saved
            added = [] if unchanged else match(own, others, kept, total=self._total, caliper=self._caliper)
            for slot, (mine, theirs) in zip(free, added, strict=False):
                pair = Pair(own=mine, other=theirs, repetitions=len(self._blind[mine]), blind="")
                slots[slot] = {**pair, "blind": self._digest(pair)}
            self._complete = slots
        return self._complete

    def _holds(self, slot: int) -> bool:
        pair = self._saved[slot]
        if slot not in self._checked:
            if pair is None or pair["own"] not in self._own or pair["other"] in self._own:
                return False
            if pair["other"] not in self._blind or pair["blind"] != self._digest(pair):
                return False
            self._checked.add(slot)
        return True

    def _digest(self, pair: Pair) -> str:
        sides = [self._blind[name][: pair["repetitions"]] for name in (pair["own"], pair["other"])]
        replies = [(self._scores(trials), [self._settle(trial).keys for trial in trials]) for trials in sides]
        return disguise(json.dumps(replies))

    def _scores(self, trials: list[TrialSpec]) -> list[float]:
        scores = []
        for trial in trials:
            outcome = self._settle(trial)
            if outcome.status == MISSING:
                self._blocker = trial
                raise _Unrecorded(trial)
            if isinstance(outcome.reading, Rating):
                scores.append(round(outcome.reading.average, 9))
        return scores
