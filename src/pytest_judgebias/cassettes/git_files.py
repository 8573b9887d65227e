"""JSON files as Git can leave them: with the markers of a merge, or as a pointer to LFS."""

import json
import re
from pathlib import Path
from typing import Any

from ..errors import DamagedCassette, StudyError

CONFLICT_MARKER = re.compile(rb"(<{7}|\|{7}|={7}|>{7})( .*)?")

_CONFLICT = re.compile(
    rb"^<{7}.*?\n(.*?)(?:^\|{7}.*?)?^={7}\r?\n(.*?)^>{7}[^\n]*\n?", re.MULTILINE | re.DOTALL
)


def read_versions(path: Path) -> list[Any]:
    """The file's JSON or, where a merge left a conflict, that of both sides."""
    content = path.read_bytes()
    if content.startswith(b"version https://git-lfs"):
        raise StudyError(f"{path} is a Git LFS pointer. Run `git lfs pull`, and in CI check out with LFS")
    sides = (
        [_CONFLICT.sub(side, content) for side in (rb"\1", rb"\2")] if b"\n=======" in content else [content]
    )
    try:
        return [json.loads(side) for side in sides]
    except (ValueError, RecursionError):
        raise DamagedCassette(path, "it is not whole JSON") from None
