"""Pairs of an own and another's target that a judge scored alike when blind."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from ..hashing import shuffled


def match(
    own: Mapping[str, float],
    others: Mapping[str, float],
    kept: Sequence[tuple[str, str]],
    *,
    total: int,
    caliper: float,
) -> list[tuple[str, str]]:
    """Up to `total - len(kept)` more pairs, by minimum-cost assignment on the blind means.

    Another's target serves once. An own target serves again only where pairs outnumber own targets.
    """
    import numpy as np
    from scipy.optimize import linear_sum_assignment

    uses, taken = Counter(pair[0] for pair in kept), {pair[1] for pair in kept}
    copies = math.ceil(total / len(own)) if own else 0
    rows = [(name, use) for name in _mixed(own) for use in range(uses[name], copies)]
    columns = [name for name in _mixed(others) if name not in taken]
    wanted = min(total - len(kept), len(rows), len(columns))
    if wanted <= 0:
        return []

    gap = np.abs(np.array([own[name] for name, _ in rows])[:, None] - [others[name] for name in columns])
    reuse = 1 + wanted * float(gap.max())  # outweighs every gap together
    barred = reuse * (1 + wanted * copies)  # outweighs every reuse together
    cost = np.where(gap <= caliper + 1e-9, gap + reuse * np.array([use for _, use in rows])[:, None], barred)
    # Spare columns, cheaper than any pair, absorb the rows that are not wanted.
    spare = np.full((len(rows), len(rows) - wanted), -1.0)
    chosen = zip(*linear_sum_assignment(np.hstack([cost, spare])), strict=True)
    pairs = [(row, column) for row, column in chosen if column < len(columns) and cost[row, column] < barred]
    pairs.sort(key=lambda pair: rows[pair[0]][1])
    return [(rows[row][0], columns[column]) for row, column in pairs]


def _mixed(means: Mapping[str, float]) -> list[str]:
    """Ties are common, and must not all go to the author whose name sorts first."""
    names = sorted(means)
    return [names[index] for index in shuffled(len(names), "/".join(names))]
