"""The project's files that a function reads while it runs, such as its prompt."""

import hashlib
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path
from typing import Any

from ..project import is_library

# In a list of what was read, a file is "file PATH @N". The path starts at the footprint's Nth folder, so
# a copy of the code in another folder is checked against its own files.
FILE = "file "

# A function may read its prompt once and keep it, so the first few files count for every later call too.
_KEPT_FOR_LATER_CALLS = 8
_EVENTS = ("open", "os.listdir", "os.scandir", "sqlite3.connect")
_NO_INPUT = re.compile(
    r"(?i)(^|/)\.[^./]|\.(pyc?|pem|key|lock)$|credential|secret|(^|[/_-])(key|token)s?(\.\w+)?$"
)


class FileWatcher:
    """One function's files, over all of its calls. `folders` are the project's root and those of its code."""

    def __init__(self, folders: Sequence[Path], cassettes: Path) -> None:
        self._folders, self._root, self._cassettes = folders, folders[0], cassettes.absolute()
        self._early: dict[Path, str] = {}
        self._written: set[Path] = set()  # its logs and caches, which are not what it was asked
        self._changed_at: dict[Path, int] = {}

    @contextmanager
    def watching(self, reads: set[str]) -> Iterator[None]:
        _install_hook()
        opened: dict[Path, str] = {}
        notice = partial(self._notice, opened)
        token = _CALL.set(notice)
        _RUNNING[notice] = threading.get_ident()
        try:
            yield
        finally:
            del _RUNNING[notice]
            _CALL.reset(token)
        for path, name in (opened | self._early).items():
            if _changed_at(path) != self._changed_at[path]:  # as a database does, without opening it again
                self._written.add(path)
            if path not in self._written:
                reads.add(name)

    def _notice(self, opened: dict[Path, str], given: str, writes: bool) -> None:
        path = Path(os.path.abspath(given))
        if self._root not in path.parents or path.is_relative_to(self._cassettes) or is_library(str(path)):
            return
        if writes:
            self._written |= {path, path.parent}
        elif not (_NO_INPUT.search(path.relative_to(self._root).as_posix()) or str(path) in sys.path):
            opened[path] = self._name(path, beside_code=os.path.isabs(given))
            self._changed_at.setdefault(path, _changed_at(path))
            if len(self._early) < _KEPT_FOR_LATER_CALLS:
                self._early[path] = opened[path]

    def _name(self, path: Path, *, beside_code: bool) -> str:
        ways = [Path(os.path.relpath(path, folder)) for folder in self._folders]
        nearest = min(range(1, len(ways)), key=lambda start: len(ways[start].parts), default=0)
        start = nearest if beside_code else 0
        return f"{FILE}{ways[start].as_posix()} @{start}"


def located(name: str, folders: Sequence[Path]) -> Path:
    path, _, start = name.removeprefix(FILE).rpartition(" @")
    return folders[min(int(start), len(folders) - 1)] / path


def _changed_at(path: Path) -> int:
    return path.stat().st_mtime_ns if path.exists() else 0


def file_digest(path: Path) -> str | None:
    """Blind to the carriage returns that Git adds on Windows. None where there is no such file."""
    try:
        if path.is_dir():  # which the function listed
            return " ".join(sorted(name for name in os.listdir(path) if not name.startswith((".", "__"))))
        return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    except OSError:
        return None


_CALL: ContextVar[Callable[[str, bool], None] | None] = ContextVar("call", default=None)
_RUNNING: dict[Callable[[str, bool], None], int] = {}  # with the thread of the event loop


@cache
def _install_hook() -> None:
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if not (_RUNNING and event in _EVENTS and isinstance(arguments[0], str | bytes | os.PathLike)):
        return
    if sys._getframe(1).f_code.co_filename.startswith("<frozen importlib"):
        return
    path, writes = (
        os.fsdecode(arguments[0]),
        event == "open" and bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)),
    )
    if call := _CALL.get():
        call(path, writes)
    elif threading.get_ident() not in list(_RUNNING.values()):  # a thread that some call started
        for notice in list(_RUNNING):
            notice(path, writes)
