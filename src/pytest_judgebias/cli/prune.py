"""Finding and deleting the recordings that no study uses. Where that cannot be known, they stay."""

import contextlib
import io
from collections.abc import Iterator, Sequence
from pathlib import Path

import pytest

from ..cassettes.cassette import Cassette
from ..cassettes.entries import Entry
from ..cassettes.locks import locked
from ..cassettes.misses import Miss
from ..cassettes.shelf import cassettes_in
from ..cassettes.upkeep import study_folders
from ..errors import StudyError
from ..plugin import SESSION, options
from ..plugin.collection import Collector
from ..replay.replay import Replay
from ..text import dollars, plain
from ..trials.specs import TrialSpec


class _Listener:
    collector: Collector | None = None
    skipped_files = False

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self.skipped_files |= report.skipped

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.root = options.read(session.config).cassettes
        if SESSION in session.config.stash:
            self.collector = session.config.stash[SESSION].collector


def prune(paths: Sequence[str], cassettes: str | None, *, delete: bool) -> None:
    found = _Listener()
    # "." rather than nothing, since `testpaths` may leave the studies out.
    arguments = [
        *(paths or ["."]),
        "--collect-only",
        *([f"--judgebias-cassettes={cassettes}"] if cassettes else []),
    ]
    with contextlib.redirect_stdout(io.StringIO()):
        status = pytest.main(arguments, plugins=[found])
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED) or found.collector is None:
        cause = "collection failed" if found.collector or status not in (0, 5) else "no study was found"
        raise StudyError(f"nothing was pruned: {cause}. See `pytest {' '.join(arguments)}`")

    replays = {replay.shelf.folder: replay for replay in found.collector.replays.values()}
    saw_everything = not paths and not found.skipped_files
    folders = []
    for folder in study_folders(found.root):
        if folder in replays or (saw_everything and folder.name.casefold() not in found.collector.studies):
            folders.append(folder)
        else:
            print(plain(f"{folder.name}: kept, since its study was not collected or its data is absent"))

    with locked(folders if delete else [], print):
        unused = [pair for folder in folders for pair in _unused(folder, replays.get(folder))]
        for cassette, entries in unused:
            cost = sum(entry["cost"] or 0 for entry in entries)
            where = cassette.path.relative_to(found.root)
            print(
                plain(
                    f"{where}: {len(entries):,} of {len(cassette.keys()):,} replies unused, {dollars(cost)}"
                )
            )
        total = sum(len(entries) for _, entries in unused)
        if not delete:
            print(f"{total:,} replies would go. Add --yes to delete them." if total else "Nothing is unused.")
            return
        for cassette, entries in unused:
            cassette.fold(without={entry["key"] for entry in entries})
            _remove_if_bare(cassette.path.parent)
        print(f"Deleted {total:,} replies.")


def _unused(folder: Path, replay: Replay | None) -> Iterator[tuple[Cassette, list[Entry]]]:
    keys: set[str] = set()
    undecided: set[str] = set()  # their requests cannot be built until something else is recorded
    if replay:
        replay.reload()
        for trial in replay.schedule.trials:
            outcome = replay.outcome(trial)
            keys.update(outcome.keys)
            if isinstance(outcome.lacks, TrialSpec | Miss):
                undecided.add(trial.id)
    for cassette in cassettes_in(folder):
        unused = [it for it in cassette.entries() if it["key"] not in keys and it["trial"] not in undecided]
        if unused:
            yield cassette, unused


def _remove_if_bare(judge_folder: Path) -> None:
    left = list(judge_folder.iterdir())
    if all(path.name.endswith(".pairs.json") for path in left):
        for path in left:
            path.unlink()
        judge_folder.rmdir()
