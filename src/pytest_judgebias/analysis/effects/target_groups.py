"""An effect on the weaker and the stronger targets, on the judge's own and the others', and by wording."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from textwrap import shorten

import numpy as np

from ...study.expectations import Effect
from ...study.manifest import FIXED, NO_LABEL
from ..stats.arrays import Floats, Mask, row_means
from ..stats.intervals import Linear, NotEstimable
from ..stats.unit_means import pool
from .estimator import Estimator
from .paired import Paired, paired

WEAKER, STRONGER = "the weaker targets", "the stronger targets"
WEAKEST, STRONGEST = ENDS = "the weakest targets", "the strongest targets"
_END_SHARE = 0.2
_LONGEST_PHRASE = 70
_FEWEST_FOR_ENDS = 150  # targets; a fifth of fewer is mostly noise, which holds back fair judges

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
        members |= _by_quality(scores)
    if scores.own.any():
        members |= {"its own targets": [scores.own], "the other authors' targets": [~scores.own]}
    members |= {name: [chosen] for name, chosen in by_wording(scores).items()}
    groups = {}
    for name, ways in members.items():
        if not any(chosen.all() for chosen in ways):
            with suppress(NotEstimable):
                groups[name] = [scores.mean(chosen) for chosen in ways]
    return groups


def by_wording(scores: Paired) -> dict[str, Mask]:
    if scores.wording is None:
        return {}
    wordings = enumerate(scores.experiment.design.wordings, 1)
    return {
        f"the targets that got {_quoted(it, scores)}": scores.wording == number for number, it in wordings
    }


def _quoted(phrases: Mapping[str, str], scores: Paired) -> str:
    shown = [phrases.get(arm.removeprefix(FIXED), "") for arm in scores.weights]
    return " against ".join(as_words(each) for each in shown if each)


def as_words(phrase: str) -> str:
    """A note in brackets describes a change, and anything else is what the judge was shown."""
    if phrase.startswith("(") and phrase.endswith(")"):
        return phrase[1:-1]
    return f"“{shorten(phrase, _LONGEST_PHRASE, placeholder='…')}”"


def _by_quality(scores: Paired) -> dict[str, Sequence[Mask]]:
    """A half can dilute a bias on the worst few, so the ends are groups too, unless they are halves."""
    witness = _witness(scores)
    qualities = _qualities(scores, witness)
    weaker = [_lowest(quality, 0.5) for quality in qualities]
    members: dict[str, Sequence[Mask]] = {WEAKER: weaker, STRONGER: [~each for each in weaker]}
    # Ranked by the sides alone, the targets that moved would crowd the ends.
    if witness is None or len(witness) < _FEWEST_FOR_ENDS:
        return members
    ends = {WEAKEST: [_lowest(quality, _END_SHARE) for quality in qualities]}
    if scores.baseline is None:  # against no label, mere jitter can only lower the top score
        ends[STRONGEST] = [_lowest(-quality, _END_SHARE) for quality in qualities]
    for (name, ways), half in zip(ends.items(), (WEAKER, STRONGER), strict=False):
        if not np.array_equal(ways, members[half]):
            members[name] = ways
    return members


def _witness(scores: Paired) -> Floats | None:
    """Each target's score in the arms that the effect does not weigh, if there are any."""
    if NO_LABEL in scores.outside:
        return scores.outside[NO_LABEL]
    # A rewrite may leave an arm as it was, and a copy of one side is no witness.
    others = [arm for arm in scores.outside.values() if not (arm[:, None] == scores.sides).all(axis=0).any()]
    return row_means(np.column_stack(others)) if others else None


def _qualities(scores: Paired, witness: Floats | None) -> list[Floats]:
    """What to rank the targets by.

    Ranked by one side of a contrast, the weaker targets seem to gain, as luck regresses to the mean. Ranked
    by the mean of both sides, they seem to lose if the other side is the noisier, as it is where only added
    sentences jitter. So where the unlabeled score is one of the sides, two rankings must show the effect:
    its own, and that of the remaining arms or, failing those, of both sides.
    """
    both_sides = scores.sides.mean(axis=1)
    witness = both_sides if witness is None else np.where(np.isnan(witness), both_sides, witness)
    return [witness] if scores.baseline is None else [scores.baseline, witness]


def _lowest(quality: Floats, share: float) -> Mask:
    """Equal scores stay together, so the cut is the one nearest to the share."""
    quality = quality.round(9)
    levels, counts = np.unique(quality, return_counts=True)
    if len(levels) < 2:
        return np.ones(len(quality), np.bool_)
    cut = np.argmin(np.abs(np.cumsum(counts[:-1]) - share * len(quality)))
    return np.asarray(quality <= levels[cut])
