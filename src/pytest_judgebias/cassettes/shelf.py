"""One study's folder: a cassette for each judge, experiment and repetition, and small notes beside them."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..disk import replace_file
from ..errors import DamagedCassette
from ..hashing import slug
from ..study.judge import Judge
from ..trials.specs import TrialSpec
from .cassette import JOURNAL, Cassette


class Shelf:
    def __init__(self, root: Path, study_name: str) -> None:
        self.folder = root / slug(study_name)
        self._open: dict[tuple[Judge, str, int], Cassette] = {}
        self._siblings: dict[Path, list[Cassette]] = {}

    def cassette(self, trial: TrialSpec) -> Cassette:
        where = trial.judge, trial.stage, trial.repetition
        if where not in self._open:
            name = f"{slug(trial.stage)}-r{trial.repetition}.json"
            self._open[where] = Cassette(self._judge_folder(trial.judge) / name)
        return self._open[where]

    def other_snapshots(self, trial: TrialSpec) -> list[Cassette]:
        path, name = self.cassette(trial).path, slug(trial.judge.name)
        if path not in self._siblings:
            folders = [self.folder / name, *sorted(self.folder.glob(f"{name}@*"))]
            self._siblings[path] = [Cassette(each / path.name) for each in folders if each != path.parent]
        return self._siblings[path]

    def pairs_path(self, judge: Judge, experiment: str) -> Path:
        return self._judge_folder(judge) / f"{slug(experiment)}.pairs.json"

    @property
    def stop_path(self) -> Path:
        return self.folder / "stop.json"

    @property
    def is_empty(self) -> bool:
        return next(cassettes_in(self.folder), None) is None

    def fold(self) -> None:
        for journal in self.folder.glob(f"*/*{JOURNAL}"):
            Cassette(journal.with_suffix(".json")).fold()
        self._open.clear()

    def _judge_folder(self, judge: Judge) -> Path:
        snapshot = "" if judge.snapshot is None else f"@{slug(judge.snapshot)}"
        return self.folder / (slug(judge.name) + snapshot)


def cassettes_in(study_folder: Path) -> Iterator[Cassette]:
    files = [path for suffix in (".json", JOURNAL) for path in study_folder.glob(f"*/*-r[0-9]*{suffix}")]
    for path in sorted({file.with_suffix(".json") for file in files}):
        if path.stem.rpartition("-r")[2].isdigit():
            yield Cassette(path)


def read_note(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except ValueError:
        raise DamagedCassette(path, "it is not JSON") from None


def write_note(path: Path, note: object) -> None:
    if read_note(path) != note:
        replace_file(path, [json.dumps(note, indent=1).encode(), b"\n"])
