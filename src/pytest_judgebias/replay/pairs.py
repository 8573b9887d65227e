"""Each judge's quality-matched pairs: those saved beside the cassettes, and new ones for the free slots."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict, cast

from ..cassettes.git_files import read_versions
from ..cassettes.notes import write_note
from ..dataset.rows import MISSING
from ..hashing import disguise, slug
from ..parsing.readings import Rating
from ..study.experiments import Labeled
from ..study.judge import Judge
from ..trials.matching import match
from ..trials.prompts import Prompt
from ..trials.specs import Judging, Slot, TrialSpec, Work

if TYPE_CHECKING:
    from .replay import Replay

_CALIPER = 1 / 12  # of the scale's span


class Pair(TypedDict):
    own: str
    other: str
    repetitions: int  # of the blind experiment, when the pair was chosen
    requests: NotRequired[list[str]]  # a digest of each work's blind request, which outlasts a rename


class _Unrecorded(Exception):
    def __init__(self, trial: TrialSpec) -> None:
        self.trial = trial


class Pairs:
    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._matchings: dict[tuple[Judge, str], _Matching] = {}

    def work_in(self, trial: Judging, slot: Slot) -> Work | TrialSpec | None:
        """The work in the trial's slot, a blind trial that must be recorded first, or None if unfilled."""
        try:
            pair = self._matching(trial).pair(slot.pair - 1)
        except _Unrecorded as unrecorded:
            return unrecorded.trial
        return self._replay.schedule.works[pair["own" if slot.own else "other"]] if pair else None

    def save(self, trial: Judging) -> None:
        """Fixes the pairs of the trial's judge and experiment, so that a larger panel keeps them."""
        with suppress(_Unrecorded):
            self._matching(trial).save()

    def _matching(self, trial: Judging) -> _Matching:
        where = trial.judge, trial.stage
        if where not in self._matchings:
            self._matchings[where] = _Matching(self._replay, trial)
        return self._matchings[where]


class _Matching:
    def __init__(self, replay: Replay, trial: Judging) -> None:
        experiment, scale, schedule = (
            cast(Labeled, trial.experiment),
            replay.study.rubric.scale,
            replay.schedule,
        )
        self._replay, self._total, self._stage = replay, experiment.pairs or 0, slug(trial.stage)
        self._caliper = (
            (scale.high - scale.low) * _CALIPER if experiment.caliper is None else experiment.caliper
        )
        self._blind = schedule.blind_trials(experiment, trial.judge)
        self._own = {name for name, work in schedule.works.items() if trial.judge.wrote(work.author)}
        self._folder = replay.draws.own(trial).cassettes.folder
        self._candidates = disguise(
            json.dumps([sorted(self._blind), sorted(self._own), float(self._caliper)])
        )
        notes = [note for note in self._notes([self._folder]) if note["candidates"] == self._candidates]
        self._saved: list[Pair | None] = notes[0]["pairs"] if notes and notes[0]["is_ours"] else []
        self._complete: list[Pair | None] | None = None
        self._blocker: TrialSpec | None = None
        self._request = cache(self._digest_request)

    def pair(self, slot: int) -> Pair | None:
        """Reads only the blind replies that chose this pair, unless it has to be chosen anew."""
        if self._complete is None and slot < len(self._saved):
            saved = self._saved[slot]
            if all(self._holds(pair) for pair in ([saved] if saved else self._saved) if pair):
                return saved
        return self.complete()[slot]

    def save(self) -> None:
        if (pairs := self.complete()) != self._saved[: self._total]:
            pairs = [pair and self._named(pair["own"], pair["other"], pair["repetitions"]) for pair in pairs]
            note = {"experiment": self._stage, "candidates": self._candidates, "pairs": pairs}
            write_note(self._folder, "pairs", note)
            self._saved = self._complete = pairs

    def complete(self) -> list[Pair | None]:
        if self._complete is None:
            if self._blocker:  # spares a pass over every blind trial for each waiting slot
                self._scores([self._blocker])
            scores = {name: self._scores(trials) for name, trials in self._blind.items()}
            means = {name: fmean(each) for name, each in scores.items() if each}
            slots = self._still_good()
            if slots != self._saved[: self._total]:
                self._fill(slots, means)
            self._complete = slots
        return self._complete

    def _fill(self, slots: list[Pair | None], means: Mapping[str, float]) -> None:
        own = {name: mean for name, mean in means.items() if name in self._own}
        others = {name: mean for name, mean in means.items() if name not in self._own}
        kept = [(pair["own"], pair["other"]) for pair in slots if pair]
        free = [slot for slot, pair in enumerate(slots) if pair is None]
        for slot, (mine, theirs) in zip(
            free, match(own, others, kept, total=self._total, caliper=self._caliper), strict=False
        ):
            slots[slot] = self._named(mine, theirs, len(self._blind[mine]))

    def _still_good(self) -> list[Pair | None]:
        """The saved pairs that hold, each in its slot if that is free. Notes lie beside the blind replies."""
        draws = {
            name: draw
            for name, trials in self._blind.items()
            if (draw := self._replay.settle(trials[0]).draw)
        }
        works: dict[str, list[str]] = defaultdict(list)  # by each name that a note may have for them
        for name in self._blind:
            for alias in {self._request(name), self._replay.schedule.works[name].sort_name, name}:
                works[alias].append(name)
        for name, draw in draws.items():
            prefix = f"{draw.cassettes.stage}-{draw.cassettes.folder.name.partition('@')[0]}-"
            works[draw.trial.removeprefix(prefix).removesuffix("-r1")].append(name)
        folders = {self._folder, *(draw.cassettes.folder for draw in draws.values())}
        slots: list[Pair | None] = [None] * self._total
        taken: set[str] = set()
        for saved in (self._saved, *(note["pairs"] for note in self._notes(folders))):
            for slot, old in enumerate(saved):
                pair = old and None in slots and self._as_named_today(old, works, taken)
                if pair and self._holds(pair):
                    slots[slot if slot < self._total and slots[slot] is None else slots.index(None)] = pair
                    taken.add(pair["other"])
        return slots

    def _as_named_today(self, pair: Pair, works: Mapping[str, list[str]], taken: set[str]) -> Pair | None:
        names = [pair["own"], pair["other"]]
        mine, theirs = (
            sorted(works.get(alias, []), key=name.__ne__)
            for alias, name in zip(pair.get("requests", names), names, strict=True)
        )
        own = next((name for name in mine if name in self._own), None)
        other = next((name for name in theirs if name not in self._own and name not in taken), None)
        return {**pair, "own": own, "other": other} if own and other else None

    def _notes(self, folders: Iterable[Path]) -> list[Any]:
        """Those of this judge and experiment first, and then the newest."""
        notes = [
            {
                **note,
                "is_ours": folder == self._folder
                and note.get("experiment", path.name.removesuffix(".pairs.json")) == self._stage,
            }
            for folder in sorted(folders)
            for path in sorted(folder.glob("*.pairs.json"))
            for note in read_versions(path)
        ]
        return sorted(notes, key=lambda note: (note["is_ours"], note.get("written", "")), reverse=True)

    def _holds(self, pair: Pair) -> bool:
        sides = pair["own"], pair["other"]
        mine, theirs = (self._scores(self._blind[name][: pair["repetitions"]]) for name in sides)
        same_requests = "requests" not in pair or pair["requests"] == [self._request(name) for name in sides]
        return bool(
            same_requests and mine and theirs and abs(fmean(mine) - fmean(theirs)) <= self._caliper + 1e-9
        )

    def _named(self, own: str, other: str, repetitions: int) -> Pair:
        return Pair(
            own=own, other=other, repetitions=repetitions, requests=[self._request(own), self._request(other)]
        )

    def _digest_request(self, work: str) -> str:
        trial = self._blind[work][0]
        prompt = self._replay.prompt(trial)
        return disguise(
            json.dumps([trial.judge.model, prompt.messages if isinstance(prompt, Prompt) else work])
        )

    def _scores(self, trials: list[TrialSpec]) -> list[float]:
        scores = []
        for trial in trials:
            outcome = self._replay.settle(trial)
            if outcome.status == MISSING:
                self._blocker = trial
                raise _Unrecorded(trial)
            if isinstance(outcome.reading, Rating):
                scores.append(round(outcome.reading.average, 9))
        return scores
