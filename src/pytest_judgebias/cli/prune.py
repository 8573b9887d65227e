"""judgebias cassettes prune: finding every study of the project, and showing or deleting what none needs."""

import contextlib
import io
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import pytest

from ..cassettes.location import default_cassettes
from ..cassettes.locks import locked
from ..cassettes.upkeep import all_sets
from ..errors import StudyError, unknown
from ..plugin import SESSION, options
from ..plugin.collection import Collector
from ..project import configured_root
from ..recording.pruning import delete, prunable
from ..text import counted, dollars, plain

_NOT_THE_PROJECT = ("node_modules", "site-packages", "__pycache__", "build", "dist")


class _Listener:
    collector: Collector | None = None
    root: Path | None = None

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.root = options.read(session.config).cassettes
        if SESSION in session.config.stash:
            self.collector = session.config.stash[SESSION].collector


def prune(paths: Sequence[str], cassettes: str | None, named: Sequence[str], *, confirmed: bool) -> None:
    chosen = [Path(path.partition("::")[0]).resolve() for path in paths]
    collector, root = _collect(chosen, cassettes)
    users = [replay for replay in collector.replays.values() if replay.root == root] if collector else []
    studies = [
        replay
        for replay in users
        if collector and (not chosen or any(map(collector.files[replay.study.name].is_relative_to, chosen)))
    ]
    folders = {each.folder.relative_to(root).as_posix() for each in all_sets(root)}
    known = {
        name for folder in folders for name in (folder, folder.partition("@")[0], folder.partition("/")[0])
    }
    for name in set(named) - known:
        raise unknown("folder", name, sorted(known))
    with locked([root] if confirmed else [], print):
        unused = prunable(root, users, studies, named)
        by_folder: dict[str, list[float]] = defaultdict(list)
        for place, entry in unused.items():
            by_folder[place.cassette.path.parent.relative_to(root).as_posix()].append(entry["cost"] or 0)
        for folder, costs in by_folder.items():
            print(plain(f"{folder}: {counted(len(costs), 'reply', 'replies')} unused, {dollars(sum(costs))}"))
        total = counted(len(unused), "reply", "replies")
        if confirmed:
            delete(unused)
            print(f"Deleted {total}.")
        else:
            print(f"{total} would go. Add --yes to delete them." if unused else "Nothing is superseded.")
    if not named:
        print("Replies that no later one has replaced are kept. To drop those that no study uses, name")
        print("their folder, as in --drop STUDY or --drop STUDY/JUDGE@SNAPSHOT.")


def _collect(chosen: Sequence[Path], cassettes: str | None) -> tuple[Collector | None, Path]:
    """Each file is named to pytest, which would pass over any that is ignored or not named as a test."""
    top = configured_root(Path.cwd()) or default_cassettes(Path.cwd()).parent
    files = sorted({file for start in (top, *chosen) for file in _study_files(start)})
    found = _Listener()
    arguments = [
        *map(str, files),
        "--collect-only",
        *([f"--judgebias-cassettes={cassettes}"] if cassettes else []),
    ]
    if files:
        with contextlib.redirect_stdout(io.StringIO()):
            status = pytest.main(arguments, plugins=[found])
        if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
            raise StudyError(f"nothing was pruned: collection failed. See `pytest {' '.join(arguments)}`")
    return found.collector, found.root or (
        Path(cassettes).absolute() if cassettes else default_cassettes(Path.cwd())
    )


def _study_files(start: Path) -> Iterator[Path]:
    if start.is_file():
        yield start
    for folder, folders, names in os.walk(start):
        is_venv = "pyvenv.cfg" in names
        folders[:] = [it for it in folders if not (is_venv or it.startswith(".") or it in _NOT_THE_PROJECT)]
        for path in (Path(folder, name) for name in names if name.endswith(".py")):
            if re.search(rb"(?m)^[^#\"'\n]*mark\.judgebias", path.read_bytes()):
                yield path
