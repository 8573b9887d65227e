"""Everything that a run observed: enough to reproduce each number and figure."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..study.manifest import Manifest
from ..study.rubric import CHOICE
from .rows import Row, Selections

if TYPE_CHECKING:
    from .ratings import Ratings


@dataclass(frozen=True)
class Example:
    """One real request of an arm."""

    experiment: str
    judge: str
    label: str
    cue: str  # the phrase, or the change, that sets this arm apart
    messages: Sequence[Mapping[str, Any]]  # empty in a private study


@dataclass(frozen=True)
class Dataset:
    manifest: Manifest
    rows: Sequence[Row]
    selections: Selections | None = None
    # The rest is text, which a private study and a user's ratings file leave empty.
    pool: Sequence[str] = ()
    texts: Mapping[str, str] = field(default_factory=dict)  # by target
    examples: Sequence[Example] = ()
    questions: Mapping[str, str] = field(default_factory=dict)  # by target, where it answers one

    @cached_property
    def ratings(self) -> Ratings:
        from .ratings import Ratings

        compares = self.manifest.has_comparisons
        return Ratings.of(self.rows, self.manifest.dimensions + ((CHOICE,) if compares else ()))
