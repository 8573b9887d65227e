"""Snapshots that are history. Today's model cannot say what an earlier one would have answered."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import TypedDict

from ..cassettes.notes import read_notes, write_note
from ..cassettes.shelf import Shelf
from ..hashing import folder_name
from ..study.judge import Judge
from ..study.study import Study
from ..trials.specs import TrialSpec

_MOVE_IT = (
    "A baseline is never recorded unasked. To replace it with today's model, run with --judgebias-record "
    "--judgebias-rebaseline. To keep it, restore its cassettes or undo the change to the study."
)
_NOTES = "*.baseline.json"
_GO_ON = "A later snapshot has been recorded since, so this one is history. Give the judge a new snapshot=."


class Move(TypedDict):
    written: str
    judge: str
    model: str
    old: str | None  # the snapshot that the study declares
    new: str | None


class Baselines:
    def __init__(self, study: Study, shelf: Shelf, is_answered: Callable[[Judge, str | None], bool]) -> None:
        """`is_answered` says whether any study has recorded the judge's requests under a snapshot."""
        self._study, self._shelf = study, shelf
        self.snapshots = {judge: judge.snapshot for judge in (*study.judges, *study.authors)}
        self._moves: dict[Judge, Move] = {}
        self._dates = cache(self._read_dates)
        gated = {judge for gate in self._gates() for judge in gate}
        self._own_moves = read_notes(shelf.folder, _NOTES) if gated else []
        for judge in gated:
            moves = [move for move in self._own_moves if self._is_meant(judge, move)]
            if not (
                moves or shelf.judge_folder(judge.name, judge.snapshot).exists()
            ):  # it may have been renamed
                anywhere = read_notes(shelf.root, f"*/{_NOTES}")
                moves = [it for it in anywhere if self._is_meant(judge, it) and is_answered(judge, it["new"])]
            if moves:
                self._moves[judge], self.snapshots[judge] = moves[-1], moves[-1]["new"]

    def keep_inherited_moves(self) -> None:
        for move in self._moves.values():
            if move not in self._own_moves:
                write_note(self._shelf.folder, "baseline", move)

    def notices(self) -> list[str]:
        return [
            f"The baseline {judge.name} was moved from snapshot {judge.snapshot} to {self.snapshots[judge]} "
            f"on {move['written'][:10]}, so it cannot show a change from before then."
            for judge, move in sorted(self._moves.items(), key=lambda moved: moved[0].name)
        ]

    def move(self, *, for_good: bool) -> None:
        """Each baseline takes the snapshot of the judge that it is compared with."""
        for baseline, later in self._passed.items():
            self.snapshots[baseline] = self.snapshots[later]
            if for_good:
                names = {"judge": baseline.name, "model": baseline.model}
                write_note(
                    self._shelf.folder,
                    "baseline",
                    {**names, "old": baseline.snapshot, "new": self.snapshots[later]},
                )
        del self._passed

    def why_closed(self, trial: TrialSpec) -> str:
        """Why the trial may not be recorded, or nothing. A comparison of two models can still grow."""
        judge, snapshot = trial.judge, self.snapshots[trial.judge]
        if judge in self._passed:
            same_model = self._passed[judge].model == judge.model
            return _MOVE_IT if same_model or trial.id in self._shelf.set_for(trial, snapshot).by_trial else ""
        return _GO_ON if judge in self._succeeded else ""

    def _gates(self) -> Iterator[tuple[Judge, Judge]]:
        """Each judge that an expectation compares another with, and that other."""
        judges = {judge.name: judge for judge in self._study.judges if not judge.simulated}
        for each in self._study.manifest.expectations:
            baseline, later = (
                judges.get(name or "") for name in (each.other or each.effect.against, each.effect.judge)
            )
            if baseline and later:
                yield baseline, later

    def _is_meant(self, judge: Judge, move: Move) -> bool:
        """By its name or, after a rename, by its place in the gate."""
        if (move["model"], move["old"]) != (judge.model, judge.snapshot):
            return False
        if any(each.name == move["judge"] for each in self._study.judges):
            return judge.name == move["judge"]
        return any(judge is baseline for baseline, _ in self._gates())

    @cached_property
    def _passed(self) -> dict[Judge, Judge]:
        """The baselines that the gate has moved past, each with the judge that it has moved on to."""
        found: dict[Judge, Judge] = {}
        for baseline, later in self._gates():
            old, new = self.snapshots[baseline], self.snapshots[later]
            if old == new or (old is None and baseline.model != later.model):
                continue
            written_backwards = _numbers(old) > _numbers(new) > [] and self._began(later) < self._began(
                baseline
            )
            found |= {later: baseline} if written_backwards else {baseline: later}
        return found

    @cached_property
    def _succeeded(self) -> set[Judge]:
        """The judges for which another snapshot was begun after the last reply of theirs."""
        folders, found = {each.folder for each in self._shelf.sets(own=True)}, set()
        for judge, snapshot in self.snapshots.items():
            mine = self._shelf.judge_folder(judge.name, snapshot)
            others = [it for it in folders - {mine} if it.name.partition("@")[0] == folder_name(judge.name)]
            last = max(self._dates(mine), default="") if snapshot is not None and others else ""
            if last and any(min(self._dates(other), default="") > last for other in others):
                found.add(judge)
        return found

    def _began(self, judge: Judge) -> str:
        return min(self._dates(self._shelf.judge_folder(judge.name, self.snapshots[judge])), default="never")

    def _read_dates(self, folder: Path) -> set[str]:
        sets = [each for each in self._shelf.sets(own=True) if each.folder == folder]
        return {place.entry()["recorded"] for each in sets for place in each.places()}


def _numbers(snapshot: str | None) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d{1,18}", snapshot or "")]
