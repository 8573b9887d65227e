"""Listing and checking what a cassette folder holds."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import StudyError
from .cassette import Cassette
from .entries import checksum, key_of, response_text
from .shelf import cassettes_in, read_note


@dataclass
class Holding:
    """One judge's recordings in one study."""

    study: str
    judge: str
    replies: int = 0
    cost: float | None = None
    dates: set[str] = field(default_factory=set)
    served_models: set[str] = field(default_factory=set)


def study_folders(root: Path) -> list[Path]:
    if not root.is_dir():
        raise StudyError(f"there is no cassette folder at {root}")
    if any(cassettes_in(root)):
        return [root]
    return sorted(folder for folder in root.iterdir() if any(cassettes_in(folder)))


def holdings(root: Path) -> list[Holding]:
    found: dict[Path, Holding] = {}
    for folder in study_folders(root):
        for cassette in cassettes_in(folder):
            holding = found.setdefault(cassette.path.parent, Holding(folder.name, cassette.path.parent.name))
            for entry in cassette.entries():
                holding.replies += 1
                holding.dates.add(entry["recorded"][:10])
                holding.served_models |= {_served_model(json.loads(response_text(entry)))} - {""}
                if entry["cost"] is not None:
                    holding.cost = (holding.cost or 0.0) + entry["cost"]
    return list(found.values())


def _served_model(response: dict[str, Any]) -> str:
    """With no study at hand, only the usual places can be looked in."""
    return str(response.get("judgebias", {}).get("served_model") or response.get("model") or "")


def faults(study_folder: Path) -> Iterator[str]:
    for cassette in cassettes_in(study_folder):
        try:
            yield from _cassette_faults(cassette)
        except StudyError as error:
            yield str(error)
        except (ValueError, LookupError, TypeError) as error:
            yield f"{cassette.path}: it is not a valid cassette ({type(error).__name__})"
    for note in study_folder.glob("*/*.pairs.json"):
        try:
            read_note(note)
        except StudyError as error:
            yield str(error)


def _cassette_faults(cassette: Cassette) -> Iterator[str]:
    from vcr.persisters.filesystem import FilesystemPersister
    from vcr.serializers import jsonserializer

    for entry in cassette.entries():
        if entry["key"] != key_of(
            entry["trial"], entry["snapshot"], entry["attempt"], entry["request"]["body"]
        ):
            yield f"{cassette.path}: the request of {entry['trial']} was edited"
        if entry["checksum"] != checksum(response_text(entry)):
            yield f"{cassette.path}: the reply to {entry['trial']} was edited"
    if cassette.path.exists():
        FilesystemPersister.load_cassette(cassette.path, jsonserializer)
