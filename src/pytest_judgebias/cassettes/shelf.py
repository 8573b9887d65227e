"""One study's view of the cassette folder: its own recordings, and those of others that it may use."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ..errors import StudyError
from ..hashing import folder_name, slug
from ..trials.specs import TrialSpec
from .cassette_set import CassetteSet, cassette_sets
from .entries import Entry, identity
from .notes import read_notes, write_note


class Shelf:
    def __init__(self, root: Path, study_name: str) -> None:
        self.root, self.folder = root, root / folder_name(study_name)
        self._own_folders = {self.folder, root / slug(study_name)}
        self._opened: dict[tuple[str, str | None, str, int], CassetteSet] = {}

    @cached_property
    def _sets(self) -> dict[tuple[Path, str], CassetteSet]:
        return {(each.folder, each.stem): each for each in cassette_sets(self.root)}

    def sets(self, *, own: bool) -> list[CassetteSet]:
        """The study's own, or those of every other."""
        return [each for each in self._sets.values() if each.cassettes and self.owns(each) == own]

    def owns(self, cassettes: CassetteSet) -> bool:
        return cassettes.folder.parent in self._own_folders

    def judge_folder(self, judge: str, snapshot: str | None) -> Path:
        return self.folder / (folder_name(judge) + ("" if snapshot is None else f"@{slug(snapshot)}"))

    def set_for(self, trial: TrialSpec, snapshot: str | None) -> CassetteSet:
        """Where the trial's replies are written."""
        names = trial.judge.name, snapshot, trial.stage, trial.repetition
        if names not in self._opened:
            where = self.judge_folder(*names[:2]), f"{folder_name(trial.stage)}-r{trial.repetition}"
            self._opened[names] = self._sets.setdefault(where, CassetteSet(*where))
        return self._opened[names]

    @cached_property
    def pool(self) -> dict[str, list[CassetteSet]]:
        """Where each request has been answered, under any names. It is read once a trial lacks a reply."""
        found = defaultdict(list)
        for cassettes in self._sets.values():
            for asked in cassettes.index:
                found[asked].append(cassettes)
        return dict(found)

    @cached_property
    def lenders(self) -> set[Path]:
        """Other studies' folders that this one is known to use."""
        return lenders_of(self.folder)

    def note_lenders(self, folders: set[Path]) -> None:
        if new := folders - self.lenders:
            write_note(
                self.folder,
                "borrows",
                {"from": sorted(each.relative_to(self.root).as_posix() for each in new)},
            )
            self.lenders |= new

    def latest_of(self, trial: TrialSpec, own: CassetteSet) -> Entry | None:
        """The newest recording under the trial's names, whatever was asked. Its own snapshot comes first."""
        judge = own.folder.name.partition("@")[0]
        siblings = (
            it
            for it in self.sets(own=True)
            if (it.folder.name.partition("@")[0], it.stem) == (judge, own.stem)
        )
        places = own.by_trial.get(trial.id) or [
            place for each in siblings for place in each.by_trial.get(trial.id, ())
        ]
        return max((place.entry() for place in places), key=identity, default=None)

    def raise_for_damage(self) -> None:
        """A reply that seems missing may be in a file that cannot be read, and must not be bought again."""
        if self._damage:
            raise StudyError(str(self._damage))

    @cached_property
    def _damage(self) -> StudyError | None:
        _ = self.pool  # which reads every file
        return next(
            (
                it.damage
                for it in self._sets.values()
                if it.damage and (self.owns(it) or it.folder in self.lenders)
            ),
            None,
        )

    def recorded_trials(self) -> Iterator[str]:
        return (trial for each in self.sets(own=True) for trial in each.by_trial)

    def fold(self) -> None:
        """Folds every journal, a killed run's too, and mends what a merge left."""
        for cassettes in self._sets.values():
            for cassette in cassettes.cassettes:
                with suppress(StudyError):  # a damaged file is reported by the trials that need it
                    if cassette.journal.exists() or (
                        self.owns(cassettes) and cassette.scan() and cassette.merged
                    ):
                        cassette.fold()


def lenders_of(study_folder: Path) -> set[Path]:
    return {
        study_folder.parent / name
        for note in read_notes(study_folder, "*.borrows.json")
        for name in note["from"]
    }
