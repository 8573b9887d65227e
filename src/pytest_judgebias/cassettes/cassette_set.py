"""The cassettes of one judge, experiment and repetition.

Each run adds a file of its own and changes no other, so Git merges two branches' recordings by itself.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from ..errors import StudyError
from .cassette import CASSETTE_FILES, CASSETTE_NAME, Cassette, Place
from .entries import Entry, identity, sealed, to_line

MOST_FILE_BYTES = 20_000_000  # of one file; GitHub warns at 50 MB

_Indexes = tuple[dict[str, dict[str, list[Place]]], dict[str, list[Place]]]


class CassetteSet:
    def __init__(self, folder: Path, stem: str, paths: Iterable[Path] = ()) -> None:
        self.folder, self.stem = folder, stem
        self.stage, _, repetition = stem.rpartition("-r")
        self.repetition = int(repetition)
        self.cassettes = [Cassette(path) for path in sorted(paths)]
        self.damage: StudyError | None = None  # of a file that `index` had to leave out
        self._room = 0  # left in the last cassette, if this run began it

    @property
    def index(self) -> dict[str, dict[str, list[Place]]]:
        """By what was asked, and then by the id of the trial that asked it."""
        return self._indexes[0]

    @property
    def by_trial(self) -> dict[str, list[Place]]:
        return self._indexes[1]

    def entries(self, asked: str, trial: str) -> list[Entry]:
        """Where two branches recorded the same call, the older reply comes first."""
        places = self.index.get(asked, {}).get(trial, ())
        return sorted((place.entry() for place in places), key=identity)

    def places(self) -> Iterator[Place]:
        return (place for places in self.by_trial.values() for place in places)

    def append(self, entry: Entry) -> None:
        indexes, size = self._indexes, len(to_line(entry))
        if size > self._room:
            self.cassettes.append(Cassette(self.folder / f"{self.stem}.{os.urandom(4).hex()}.json"))
            self._room = MOST_FILE_BYTES
        self._room -= size
        self._add(self.cassettes[-1].append(entry), indexes)

    @cached_property
    def _indexes(self) -> _Indexes:
        indexes: _Indexes = {}, {}
        for cassette in self.cassettes:
            try:
                for place in cassette.scan():
                    self._add(place, indexes)
            except StudyError as damage:
                self.damage = damage
        return indexes

    def _add(self, place: Place, indexes: _Indexes) -> None:
        asked = place.asked or sealed(place.entry(), self.repetition)["asked"]
        indexes[0].setdefault(asked, {}).setdefault(place.trial, []).append(place)
        indexes[1].setdefault(place.trial, []).append(place)


def cassette_sets(root: Path, pattern: str = "*/*") -> list[CassetteSet]:
    """Those in the judges' folders that match `pattern` under `root`."""
    paths = defaultdict(set)
    for path in root.glob(f"{pattern}/{CASSETTE_FILES}"):
        if name := CASSETTE_NAME.fullmatch(path.name):
            paths[path.parent, name["stem"]].add(path.with_suffix(".json"))
    return [CassetteSet(*where, paths[where]) for where in sorted(paths)]
