"""The error that users see when their study or file is wrong."""

from collections.abc import Iterable
from pathlib import Path


class StudyError(ValueError):
    """A mistake in a study or an input file. The message names the cause and the fix."""


def unknown(kind: str, name: object, known: Iterable[str]) -> StudyError:
    return StudyError(f"unknown {kind} {name!r}; choose from {', '.join(map(repr, known))}")


class DamagedCassette(StudyError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(
            f"{path} is damaged: {cause}. It holds paid replies, so restore it from version control"
        )
