"""Writing a file so that a crash or a full disk leaves the old one whole."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from ..study.errors import StudyError


class DamagedCassette(StudyError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path} is damaged: {cause}. Restore it from version control, or delete it")


def replace_file(path: Path, chunks: Iterable[bytes]) -> None:
    """Only the holder of the study's lock writes, so one temporary name is enough."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.tmp")
    try:
        with temporary.open("wb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
