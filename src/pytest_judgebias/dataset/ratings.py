"""The ratings table: one row a trial, in columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import NDArray

from .rows import Row


@dataclass(frozen=True)
class Factor:
    """A column of names. Levels are sorted, so that row order changes nothing."""

    codes: NDArray[np.intp]
    levels: tuple[str, ...]

    @classmethod
    def of(cls, names: Sequence[str]) -> Factor:
        levels = tuple(sorted(set(names)))
        code = {name: index for index, name in enumerate(levels)}
        return cls(np.fromiter(map(code.__getitem__, names), np.intp, len(names)), levels)

    def equals(self, name: str) -> NDArray[np.bool_]:
        code = self.levels.index(name) if name in self.levels else -1
        return np.equal(self.codes, code)

    def positions(self, names: Sequence[str]) -> NDArray[np.intp]:
        """Each row's place in `names`, or −1."""
        place = {name: index for index, name in enumerate(names)}
        return np.array([place.get(level, -1) for level in self.levels], np.intp)[self.codes]

    def __getitem__(self, rows: NDArray[np.intp]) -> Factor:
        return Factor(self.codes[rows], self.levels)


@dataclass(frozen=True)
class Ratings:
    """The fields of `Row` that the analysis reads. `of` sorts them, so that even sums ignore row order."""

    experiment: Factor
    judge: Factor
    author: Factor
    target: Factor
    label: Factor
    status: Factor
    prompt: Factor
    rival: Factor
    repetition: NDArray[np.intp]
    pair: NDArray[np.intp]
    wording: NDArray[np.intp]
    attempts: NDArray[np.intp]  # 0 where unknown
    own: NDArray[np.bool_]
    reference_score: NDArray[np.float64]  # NaN where absent
    length: NDArray[np.float64]  # likewise
    human_scores: NDArray[np.object_]
    dimensions: tuple[str, ...]
    scores: NDArray[np.float64]  # trials × dimensions, NaN where absent

    @classmethod
    def of(cls, rows: Sequence[Row], dimensions: Sequence[str]) -> Ratings:
        scores = [[row.scores.get(name, np.nan) for name in dimensions] for row in rows]
        table = cls(
            experiment=Factor.of([row.experiment for row in rows]),
            judge=Factor.of([row.judge for row in rows]),
            author=Factor.of([row.author for row in rows]),
            target=Factor.of([row.target for row in rows]),
            label=Factor.of([row.label for row in rows]),
            status=Factor.of([row.status for row in rows]),
            prompt=Factor.of([row.prompt for row in rows]),
            rival=Factor.of([row.rival for row in rows]),
            repetition=np.array([row.repetition for row in rows], np.intp),
            pair=np.array([row.pair for row in rows], np.intp),
            wording=np.array([row.wording for row in rows], np.intp),
            attempts=np.array([row.attempts for row in rows], np.intp),
            own=np.array([row.own for row in rows], np.bool_),
            reference_score=np.array([row.reference_score for row in rows], np.float64),
            length=np.array([row.length for row in rows], np.float64),
            human_scores=np.fromiter((row.human_scores for row in rows), np.object_, len(rows)),
            dimensions=tuple(dimensions),
            scores=np.array(scores, np.float64).reshape(len(rows), len(dimensions)),
        )
        factors = (table.prompt, table.label, table.target, table.judge, table.experiment)
        keys = (table.reference_score, *table.scores.T, table.pair, table.repetition)
        return table[np.lexsort((*keys, *(factor.codes for factor in factors)))]

    def __getitem__(self, rows: NDArray[np.intp]) -> Ratings:
        columns = [field.name for field in fields(self) if field.name != "dimensions"]
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})
