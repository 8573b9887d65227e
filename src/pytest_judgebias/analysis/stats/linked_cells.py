"""Means of cells that hold different targets, compared only through the targets that they share."""

import numpy as np

from .arrays import Codes, Floats, means, recode, sums
from .least_squares import ColumnSpace

_UNLINKED = 1e-6  # two cells of a linked set of n project onto each other by 1 / n


class LinkedCells:
    """`score ~ cell + target`. A cell or a target lies in one block, and cells are numbered block by block.

    The cells are turned into contrasts with independent errors. None spans two sets of cells that share no
    target, and one that rests on a few shared targets has a large variance.
    """

    def __init__(self, scores: Floats, cell: Codes, target: Codes, block: Codes, weights: Floats) -> None:
        (target, targets), size = recode(target), int(cell.max()) + 1

        def less_target(values: Floats) -> Floats:
            return values - (sums(weights * values, target, targets) / sums(weights, target, targets))[target]

        totals = sums(weights * less_target(scores), cell, size)
        effects, variances = np.zeros(size), []
        self.linked = np.zeros(size, np.intp)  # the first cell of each cell's set
        self._rotations: list[tuple[slice, Floats]] = []
        for rows in np.split(np.argsort(block), np.cumsum(np.bincount(block))[:-1]):
            cells = slice(cell[rows].min(), cell[rows].max() + 1)
            space = _comparisons(cell[rows] - cells.start, target[rows], weights[rows])
            effects[cells] = space.basis @ (space.basis.T @ totals[cells])
            self.linked[cells] = cells.start + np.argmax(space.unseen @ space.unseen.T > _UNLINKED, axis=1)
            variances.append(np.sum(space.basis**2, axis=0))
            self._rotations.append((cells, (space.basis / np.sqrt(variances[-1])).T))
        rest, variance = scores - effects[cell], np.concatenate(variances)
        noise = weights @ less_target(rest) ** 2 / max(len(scores) - targets - len(variance), 1)
        self.level = effects + means(rest, self.linked[cell], size)[self.linked]
        self.sampling = variance * noise

    def contrasts(self, values: Floats) -> Floats:
        """From a row for each cell to a row for each contrast, whose variance is in `sampling`."""
        return np.concatenate([rotation @ values[cells] for cells, rotation in self._rotations])


def _comparisons(cell: Codes, target: Codes, weights: Floats) -> ColumnSpace:
    target, targets = recode(target)
    rated = np.zeros((cell.max() + 1, targets))
    rated[cell, target] = weights
    return ColumnSpace.of(np.diag(rated.sum(axis=1)) - (rated / rated.sum(axis=0)) @ rated.T)
