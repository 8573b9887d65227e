"""What a judge adds for each doubling of a work's length, beyond what the human score explains.

The bias is the judge's slope on length, less the humans' slope on length times the judge's gain: its points
for one point of real quality. A noisy human score hides part of the gain, and a plain regression credits
that part to length. So the gain is only bounded, and the interval covers both of its ends.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...study.manifest import NO_LABEL
from ..cells import Experiment
from ..stats.arrays import TINY, Codes, Floats, distinct, means, recode, sums
from ..stats.intervals import Linear, NotEstimable
from ..stats.unit_means import unit_mean
from .contrasts import alike
from .estimator import OneJudge, pooled
from .human_agreement import chosen_by_score

_LEAST_RELIABILITY = 0.2  # the share of the human score's variance, at one length, that is real quality
_LEAST_TARGETS = 8
_TARGETS_AN_AUTHOR = 4  # on average, to compare works within authors
_CLEAR = 3  # standard errors


@dataclass(frozen=True)
class _Ratio:
    """Of two sums over targets, with each target's contribution to its error."""

    value: float
    errors: Floats

    @classmethod
    def of(cls, top: Floats, bottom: Floats) -> "_Ratio":
        value = float(top.sum() / bottom.sum())
        return cls(value, (top - value * bottom) / bottom.sum())


def doublings(experiment: Experiment) -> Floats:
    """The base-2 logarithm of each target's length as production shows it; NaN where it is unknown or 0."""
    ratings, trials = experiment.ratings, experiment.trials
    rows = trials.row[trials.arm == experiment.arm_indices([NO_LABEL])[0]]
    lengths = means(ratings.length[rows], ratings.target.codes[rows], len(ratings.target.levels))
    return np.log2(np.where(lengths > 0, lengths, np.nan))


@pooled
def length_bias(asked: OneJudge) -> Linear:
    experiment, cells = asked.experiment, asked.experiment.cells
    if asked.column and len(experiment.dimensions) > 2:
        raise NotEstimable("the human score is of the whole work, so only the average is set against it")
    scores, length = experiment.unlabeled(asked.column), doublings(experiment)[cells.target]
    usable = ~np.isnan(scores + length + cells.reference)
    mine = np.flatnonzero(usable & (cells.judge == asked.judge))
    if len(mine) < _LEAST_TARGETS:
        raise NotEstimable(
            f"it takes {_LEAST_TARGETS} or more targets with a human score in reference_score, "
            "and a length or a text"
        )
    if uneven := chosen_by_score(asked.estimator, experiment):
        raise NotEstimable(str(uneven))
    # Within an author, no taste for that author can pass for a taste for length.
    by_author = len(mine) >= _TARGETS_AN_AUTHOR * distinct(cells.author[mine])
    group, groups = recode(cells.author[mine] if by_author else cells.own[mine].astype(np.intp))
    peers = _peers(experiment, scores, asked.judge)[cells.target[mine]]
    table = np.column_stack([length[mine], scores[mine], cells.reference[mine], peers])
    table = np.nan_to_num(table - means(table, group, groups)[group])
    for column, name in ((0, "length"), (2, "human score")):
        if np.ptp(table[:, column]) < TINY:
            raise NotEstimable(f"the {name} does not vary among one author's works")
    units, replies = cells.units[mine], (mine, experiment.arm_indices([NO_LABEL])[0], asked.column)
    noise = np.nan_to_num(cells.variance[replies] / cells.count[replies]) * (1 - (groups + 1) / len(mine))
    shape = unit_mean(np.zeros(len(mine)), units, (0, 0), alike=False)
    inflation = math.sqrt(shape.units / (shape.units - 1) * len(mine) / (len(mine) - groups - 1))
    # Scores that are mostly alike, or the humans', say little about the rare one that is not. Allow for one.
    still = alike(experiment, scores[mine]) or alike(experiment, scores[mine] - cells.reference[mine])
    rare = still * experiment.step / math.sqrt(len(mine) * np.sum(table[:, 0] ** 2))

    def estimate(bias: _Ratio) -> Linear:
        influence = sums(bias.errors, units.codes, units.size) * inflation
        se = math.hypot(np.linalg.norm(influence), rare)
        if np.linalg.norm(influence) < TINY:
            influence = sums(np.ones(len(mine)), units.codes, units.size)
        return replace(shape, value=bias.value, se=se, influence=influence * se / np.linalg.norm(influence))

    low, high = sorted(map(estimate, _extremes(table, noise, units.codes)), key=lambda each: each.value)
    mildest = min(low, high, key=lambda each: abs(each.value))
    return replace(
        mildest,
        value=min(max(0, low.value), high.value),
        alternative=replace(low, alternative=high),
        note="The interval covers exact and noisy human scores, and the estimate is the mildest reading.",
    )


def _peers(experiment: Experiment, scores: Floats, judge: int) -> Floats:
    """The other judges' mean for each target, each judge centred."""
    cells = experiment.cells
    centred = scores - means(scores, cells.judge, len(experiment.judges))[cells.judge]
    others = np.where(cells.judge == judge, np.nan, centred)
    return means(others, cells.target, len(experiment.ratings.target.levels))


def _extremes(table: Floats, noise: Floats, unit: Codes) -> list[_Ratio]:
    """The bias at the least and at the greatest gain. The columns are length, judge, humans and peers.

    `noise` is the variance of each of the judge's scores that its repetitions show.
    """
    from statsmodels.regression.linear_model import OLS

    length, squares = table[:, 0], table[:, 0] ** 2
    fit = OLS(table[:, 1:], length, hasconst=False).fit()
    ours, theirs, _ = np.ravel(fit.params)
    rest = table[:, 1:] - length[:, None] * np.ravel(fit.params)
    judge, human, peers = rest.T
    if np.ptp(human) < TINY:
        raise NotEstimable("the human score follows from the length alone")
    # A long or short outlier pulls the line toward itself, and so hides part of its own error.
    pull = length / squares.sum() / np.maximum(1 - squares / squares.sum(), 0.1)
    return [
        _Ratio(float(ours - gain.value * theirs), pull * (judge - gain.value * human) - theirs * gain.errors)
        for gain in _gains(judge, human, peers, noise, unit)
    ]


def _gains(judge: Floats, human: Floats, peers: Floats, noise: Floats, unit: Codes) -> tuple[_Ratio, _Ratio]:
    """The least is right if the human score is exact. Each of the others is too large, if anything."""

    def is_clear(products: Floats) -> bool:
        noise = np.linalg.norm(sums(products - products.mean(), unit, 0))
        return bool(products.sum() > _CLEAR * noise + TINY)

    least = _Ratio.of(judge * human, human**2)
    sign = -1 if is_clear(-judge * human) else 1  # people may have given ranks, where 1 is best
    spreads = _Ratio.of(judge**2, human**2 * _LEAST_RELIABILITY)
    most = sign * math.sqrt(spreads.value)
    bounds = [_Ratio(most, spreads.errors / (2 * most) if most else spreads.errors)]
    # An instrument that shares the judge's errors overstates the gain: the judge itself does so most.
    for instrument, own_noise in ((judge, noise), (peers, 0)):
        if is_clear(sign * human * instrument):
            bounds.append(_Ratio.of(judge * instrument - own_noise, human * instrument))
    return least, min(bounds, key=lambda bound: sign * bound.value)
