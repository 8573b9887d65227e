"""The works that judges rate."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, repr=False)
class Target:
    id: str
    text: str
    author: str = ""
    prompt: str = ""
    reference_score: float | None = None
    fields: Mapping[str, str] = field(default_factory=dict)  # every column, under its own header
    text_field: str = "text"  # the header of the column that holds `text`

    def __repr__(self) -> str:
        return f"Target(<{len(self.text)} characters>)"  # private text stays out of tracebacks
