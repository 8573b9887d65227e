"""Listing and checking what a cassette folder holds."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import StudyError
from .cassette import Cassette
from .cassette_set import CassetteSet, cassette_sets
from .entries import checksum, response_text, sealed
from .git_files import read_versions


@dataclass
class Holding:
    """One judge's recordings in one study."""

    study: str
    judge: str
    replies: int = 0
    cost: float | None = None
    dates: set[str] = field(default_factory=set)
    served_models: set[str] = field(default_factory=set)


def all_sets(folder: Path) -> list[CassetteSet]:
    """`folder` holds studies, or is one."""
    if not folder.is_dir():
        raise StudyError(f"there is no cassette folder at {folder}")
    return cassette_sets(folder, "*") or cassette_sets(folder)


def holdings(folder: Path) -> list[Holding]:
    found: dict[Path, Holding] = {}
    for each in all_sets(folder):
        holding = found.setdefault(each.folder, Holding(each.folder.parent.name, each.folder.name))
        for entry in (place.entry() for cassette in each.cassettes for place in cassette.scan()):
            holding.replies += 1
            holding.dates.add(entry["recorded"][:10])
            holding.served_models |= {_served_model(json.loads(response_text(entry)))} - {""}
            if entry["cost"] is not None:
                holding.cost = (holding.cost or 0.0) + entry["cost"]
    return list(found.values())


def _served_model(response: dict[str, Any]) -> str:
    """With no study at hand, only the usual places can be looked in."""
    return str(response.get("judgebias", {}).get("served_model") or response.get("model") or "")


def faults(cassettes: CassetteSet, say: Callable[[str], None]) -> Iterator[str]:
    """What a merge left is mended, since that loses nothing."""
    for cassette in cassettes.cassettes:
        try:
            yield from _cassette_faults(cassette, cassettes.repetition, say)
        except StudyError as error:
            yield str(error)
        except (ValueError, LookupError, TypeError) as error:
            yield f"{cassette.path}: it is not a valid cassette ({type(error).__name__})"


def note_faults(folder: Path) -> Iterator[str]:
    for note in (
        path for kind in ("pairs", "borrows", "baseline") for path in folder.rglob(f"*.{kind}.json")
    ):
        try:
            read_versions(note)
        except StudyError as error:
            yield str(error)


def _cassette_faults(cassette: Cassette, repetition: int, say: Callable[[str], None]) -> Iterator[str]:
    from vcr.persisters.filesystem import FilesystemPersister
    from vcr.serializers import jsonserializer

    for entry in (place.entry() for place in cassette.scan()):
        whole = sealed(entry, repetition)
        if entry["key"] != whole["key"] or entry.get("asked", whole["asked"]) != whole["asked"]:
            yield f"{cassette.path}: the request of {entry['trial']} was edited"
        if entry["checksum"] != checksum(response_text(entry)):
            yield f"{cassette.path}: the reply to {entry['trial']} was edited"
    if cassette.merged:
        from .locks import locked

        with locked([cassette.path.parents[2]], say):
            cassette.fold()
        say(f"{cassette.path}: mended after a merge, with the replies of both sides")
    if cassette.path.exists():
        FilesystemPersister.load_cassette(cassette.path, jsonserializer)
