"""Checks that several declarations share."""

from collections.abc import Iterable

from ..errors import StudyError


def check_name(kind: str, name: object) -> None:
    if not isinstance(name, str) or not name.strip():
        raise StudyError(f"a {kind} needs a name, not {name!r}")


def check_count(what: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or value < 1:
        raise StudyError(f"{what} must be a whole number from 1, not {value!r}")


def check_distinct(kind: str, names: Iterable[str], fix: str = "") -> None:
    """Letter case is ignored, as it is by `-k` and by some file systems."""
    seen = set()
    for name in names:
        if name.casefold() in seen:
            raise StudyError(f"duplicate {kind} name {name!r}{fix}")
        seen.add(name.casefold())
