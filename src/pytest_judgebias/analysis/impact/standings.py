"""Authors in order, as they are and as they would be."""

from collections.abc import Sequence

import numpy as np

from ..stats.arrays import TINY, Codes, Floats, finite
from .impact_schema import Standing


def ranks(scores: Floats) -> Codes:
    """1 for the highest. NaN is no rival."""
    known = np.sort(scores[~np.isnan(scores)])
    return 1 + len(known) - np.searchsorted(known, scores + TINY)


def named_only(names: Sequence[str], scores: Floats) -> Floats:
    return np.where([name != "" for name in names], scores, np.nan)


def standings(
    names: Sequence[str], scores: Floats, new: Floats, new_ranks: Codes | None = None
) -> list[Standing]:
    """`new_ranks` is for where the new scores do not all hold at once."""
    scores = named_only(names, scores)
    old_ranks = ranks(scores)
    if new_ranks is None:
        new_ranks = ranks(np.where(np.isnan(scores), np.nan, new))
    rows = [
        Standing(
            author=names[index],
            score=finite(scores[index]),
            rank=int(old_ranks[index]),
            new_score=finite(new[index]),
            new_rank=int(new_ranks[index]),
        )
        for index in np.flatnonzero(~np.isnan(scores)).tolist()
    ]
    return sorted(rows, key=lambda row: row["rank"]) if rows[1:] else []
