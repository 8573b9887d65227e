"""The project's files that a function reads while it runs, such as its prompt."""

import hashlib
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path
from typing import Any

from ..project import is_library

FILE = "file "  # before a path, in a list of what was read

# A function may read its prompt once and keep it, so the first few files count for every later call too.
_KEPT_FOR_LATER_CALLS = 8
_NO_INPUT = re.compile(
    r"(?i)(^|/)\.[^./]|\.(pyc?|pem|key|lock)$|credential|secret|(^|[/_-])(key|token)s?(\.\w+)?$"
)


class FileWatcher:
    """One function's files, over all of its calls."""

    def __init__(self, root: Path, cassettes: Path) -> None:
        self._root, self._cassettes = root, cassettes.absolute()
        self._early: set[str] = set()
        self._written: set[str] = set()  # its logs and caches, which are not what it was asked

    @contextmanager
    def watching(self, reads: set[str]) -> Iterator[None]:
        _install_hook()
        opened: set[str] = set()
        notice = partial(self._notice, opened)
        token = _CALL.set(notice)
        _RUNNING[notice] = threading.get_ident()
        try:
            yield
        finally:
            del _RUNNING[notice]
            _CALL.reset(token)
        reads.update(FILE + name for name in (opened | self._early) - self._written)

    def _notice(self, opened: set[str], path: Path, writes: bool) -> None:
        if (
            not path.is_relative_to(self._root)
            or path.is_relative_to(self._cassettes)
            or is_library(str(path))
        ):
            return
        name = path.relative_to(self._root).as_posix()
        if writes:
            self._written.add(name)
        elif not _NO_INPUT.search(name):
            opened.add(name)
            if len(self._early) < _KEPT_FOR_LATER_CALLS:
                self._early.add(name)


def file_digest(path: Path) -> str | None:
    """Blind to the carriage returns that Git adds on Windows. None where there is no such file."""
    try:
        return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    except OSError:
        return None


_CALL: ContextVar[Callable[[Path, bool], None] | None] = ContextVar("call", default=None)
_RUNNING: dict[Callable[[Path, bool], None], int] = {}  # with the thread of the event loop


@cache
def _install_hook() -> None:
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and _RUNNING and not isinstance(arguments[0], int):
        path, writes = (
            Path(os.path.abspath(os.fsdecode(arguments[0]))),
            bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)),
        )
        call = _CALL.get()
        if call:
            call(path, writes)
        elif threading.get_ident() not in list(_RUNNING.values()):  # a thread that some call started
            for notice in list(_RUNNING):
                notice(path, writes)
