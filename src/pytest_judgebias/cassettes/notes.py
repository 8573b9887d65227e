"""Small files beside the cassettes. Each is written once, under its own name, so branches never clash."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ..disk import replace_file
from ..hashing import digest
from .git_files import read_versions


def read_notes(folder: Path, pattern: str) -> list[Any]:
    """Oldest first."""
    notes = [note for path in sorted(folder.glob(pattern)) for note in read_versions(path)]
    return sorted(notes, key=lambda note: note.get("written", ""))


def write_note(folder: Path, kind: str, note: Mapping[str, object]) -> None:
    text = json.dumps({"written": datetime.now(UTC).isoformat(timespec="milliseconds"), **note}, indent=1)
    replace_file(folder / f"{digest(text)[:8]}.{kind}.json", [text.encode(), b"\n"])
