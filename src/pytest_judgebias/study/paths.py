"""Where a study's files are, and what stands in for one that is not there."""

from __future__ import annotations

import inspect
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PathLike = str | os.PathLike[str]

_PACKAGE = __name__.partition(".")[0]


def beside_caller(path: PathLike) -> Path:
    """Resolve a path against the user's file that named it, so that the working directory does not matter."""
    frame = inspect.currentframe()
    while frame and str(frame.f_globals.get("__name__")).partition(".")[0] == _PACKAGE:
        frame = frame.f_back
    caller = frame.f_globals.get("__file__") if frame else None
    folder = Path(caller).parent if caller and os.path.isfile(caller) else Path()
    return (folder / os.path.expanduser(path)).absolute()


@dataclass(frozen=True)
class AbsentFile(Sequence[Any]):
    """The contents of a missing file. Raising instead would abort the collection of unrelated tests."""

    path: Path

    def __len__(self) -> int:
        return 0

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return self
        raise IndexError(f"{self.path} does not exist")

    def __add__(self, other: object) -> AbsentFile:
        return self  # a study must not run on the part of its data that happens to be there

    __radd__ = __add__


def locate(source: Any) -> Any:
    """A path as an absolute `Path` or an `AbsentFile`; any other source as it is."""
    if not isinstance(source, str | os.PathLike):
        return source
    path = beside_caller(source)
    return path if os.path.exists(path) else AbsentFile(path)
