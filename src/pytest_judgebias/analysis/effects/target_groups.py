"""An effect on the weaker and the stronger targets, and on the judge's own and the others'."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from ...study.expectations import Effect
from ...study.manifest import NO_LABEL
from ..stats.arrays import Floats, Mask, row_means
from ..stats.intervals import Linear, NotEstimable
from ..stats.unit_means import pool
from .estimator import Estimator
from .paired import Paired, paired

WEAKER, STRONGER = "the weaker targets", "the stronger targets"

Groups = dict[str, list[Linear]]  # by name: the effect under each way of forming the group


def by_group(estimator: Estimator, effect: Effect) -> Groups:
    """Pooled over the judges that have the group. Each judge's own scores say what is weak."""
    each = [estimator.once(("groups", one), partial(_groups, one)) for one in paired(estimator, effect)]
    names = dict.fromkeys(name for groups in each for name in groups)
    return {
        name: [pool(way) for way in zip(*(groups[name] for groups in each if name in groups), strict=True)]
        for name in names
    }


def _groups(scores: Paired) -> Groups:
    members: dict[str, Sequence[Mask]] = {}
    if not scores.experiment.design.compares:  # a pair of works is neither weak nor strong
        weaker = [_lower_half(quality) for quality in _qualities(scores)]
        members |= {WEAKER: weaker, STRONGER: [~each for each in weaker]}
    if scores.own.any():
        members |= {"its own targets": [scores.own], "the other authors' targets": [~scores.own]}
    groups = {}
    for name, ways in members.items():
        if not any(chosen.all() for chosen in ways):
            with suppress(NotEstimable):
                groups[name] = [scores.mean(chosen) for chosen in ways]
    return groups


def _qualities(scores: Paired) -> list[Floats]:
    """What to rank the targets by.

    Ranked by one side of a contrast, the weaker targets seem to gain, as luck regresses to the mean. Ranked
    by the mean of both sides, they seem to lose if the other side is the noisier, as it is where only added
    sentences jitter. So where the unlabeled score is one of the sides, two rankings must show the effect:
    its own, and that of the remaining arms or, failing those, of both sides.
    """
    both_sides = scores.sides.mean(axis=1)
    if scores.baseline is None:
        witness = scores.outside.get(NO_LABEL, both_sides)
    else:
        witness = row_means(np.column_stack(list(scores.outside.values()))) if scores.outside else both_sides
    witness = np.where(np.isnan(witness), both_sides, witness)
    return [witness] if scores.baseline is None else [scores.sides[:, scores.baseline], witness]


def _lower_half(quality: Floats) -> Mask:
    """Equal scores stay together, so the cut is the one nearest to even."""
    quality = quality.round(9)
    levels, counts = np.unique(quality, return_counts=True)
    if len(levels) < 2:
        return np.ones(len(quality), np.bool_)
    cut = np.argmin(np.abs(2 * np.cumsum(counts[:-1]) - len(quality)))
    return np.asarray(quality <= levels[cut])
