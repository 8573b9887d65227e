"""How far a cue moves single scores, beyond what any change of the prompt does."""

from contextlib import suppress

import numpy as np

from ..stats.arrays import Floats, mean
from ..stats.intervals import Linear, NotEstimable
from ..stats.unit_means import mostly_equal, unit_mean
from .paired import NEUTRAL_ARMS, Paired


def excess_movement(scores: Paired, direction: int = 0) -> list[Linear]:
    """The mean squared shift, less twice that between one side and a third arm: once for each side.

    Jitter makes each zero or less, whether or not the unlabeled arm has any. The third arm is a neutral one,
    or else the one that moves most. With no third arm, the list is empty. A `direction` of 1 or −1 counts
    only the shifts that way.
    """
    if len(scores.weights) != 2 or not scores.outside or scores.experiment.design.compares:
        return []
    arms = [arm for arm in NEUTRAL_ARMS if arm in scores.outside][:1] or list(scores.outside)
    weight = max(scores.weights.values())
    if direction:  # half of the jitter goes each way
        moved, factor = np.maximum(direction * scores.shifts, 0) ** 2, weight**2
    else:
        moved, factor = _scatter(scores.shifts), 2 * weight**2
    most = 2 * (weight * (scores.experiment.scale.high - scores.experiment.scale.low)) ** 2
    found = []
    for side in scores.sides.T:
        jitter = max((_scatter(side - scores.outside[arm]) for arm in arms), key=np.nansum)
        excess = moved - factor * jitter
        with suppress(NotEstimable):
            found.append(unit_mean(excess, scores.units, (-most, most), mostly_equal(excess)))
    return found


def _scatter(shifts: Floats) -> Floats:
    """A shift that all targets share is the mean effect's business."""
    return (shifts - mean(shifts)) ** 2
