"""The error that users see when their study or file is wrong."""

from __future__ import annotations

from collections.abc import Iterable


class StudyError(ValueError):
    """A mistake in a study or an input file. The message names the cause and the fix."""


def unknown(kind: str, name: object, known: Iterable[str]) -> StudyError:
    return StudyError(f"unknown {kind} {name!r}; choose from {', '.join(map(repr, known))}")
