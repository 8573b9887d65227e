"""Effects that relate two sets of scores for the same targets.

`discrimination_kept` uses products of scores from different arms only, so noise does not pull it toward zero.
`agreement` is bounded on Fisher's z scale.
"""

import math
from dataclasses import replace

import numpy as np

from ...study.expectations import Effect
from ...study.manifest import FIXED, LABEL, NO_LABEL
from ..stats.arrays import TINY, Codes, Floats, mean
from ..stats.intervals import Interval, Linear, NotEstimable, Transformed
from ..stats.unit_means import Units, mostly_equal, unit_mean, with_influence
from .contrasts import alike, differences, score_mean
from .estimator import Estimator, OneJudge, pooled

_CLEAR = 2  # standard errors by which the unfixed judge must tell targets apart
_LEAST = 4  # targets, for a correlation
_NEARLY_ONE = 1 - 1e-12


@pooled
def score_shift(asked: OneJudge) -> Linear:
    experiment, (first, second) = asked.experiment, shared_cells(asked)
    scores = experiment.unlabeled(asked.column)
    return score_mean(
        experiment, scores[first] - scores[second], experiment.cells.units[first], LABEL.weights
    )


def agreement(estimator: Estimator, effect: Effect) -> Interval:
    return Transformed.of(_agreement(estimator, effect), math.tanh)


@pooled
def _agreement(asked: OneJudge) -> Linear:
    """Fisher's z of the consistency between one reply of each judge: 2 cov / (var + var).

    Unlike a correlation of means, it falls when a judge squeezes its scale or its repetitions scatter.
    """
    experiment, column, (first, second) = asked.experiment, asked.column, shared_cells(asked)
    cells, (arm,) = experiment.cells, experiment.arm_indices([NO_LABEL])
    scores, count = experiment.unlabeled(column), np.maximum(cells.count[:, arm, column], 1)
    scatter = np.nan_to_num(cells.variance[:, arm, column]) * (1 - 1 / count)
    x, y, noise, units = scores[first], scores[second], scatter[first] + scatter[second], cells.units[first]
    estimate = _consistency(x, y, noise, units)
    if not alike(experiment, x - y):
        return estimate
    # Near-perfect agreement on a few targets says little, so allow for one on which they wholly disagree.
    extended = Units(np.append(units.codes, units.size), units.size + 1, units.noun)
    x, y = np.append(x, max(x.max(), y.max())), np.append(y, min(x.min(), y.min()))
    return replace(estimate, alternative=_consistency(x, y, np.append(noise, 0), extended))


def recognition_link(estimator: Estimator, effect: Effect) -> Interval:
    return Transformed.of(_recognition_link(estimator, effect), math.tanh)


@pooled
def _recognition_link(asked: OneJudge) -> Linear:
    """Fisher's z of the correlation, over pairs, between picking out its own work and preferring it."""
    experiment, judge = asked.experiment, asked.judge
    x, y = (
        differences(experiment, asked.weights(name), judge, 0) for name in ("self_recognition", "own_choice")
    )
    both = ~np.isnan(x + y)
    x, y, units = x[both], y[both], experiment.cells.units[experiment.cells_of(judge)][both]
    if len(x) >= _LEAST:
        if min(x.std(), y.std()) < TINY:
            raise NotEstimable("the judge's recognition or its preference is the same for every pair")
        x, y = x / x.std(), y / y.std()
    return _consistency(x, y, np.zeros(len(x)), units)


@pooled
def discrimination_kept(asked: OneJudge) -> Linear:
    """The slope of the fixed judge's scores on the unfixed judge's, free of noise.

    Only products of different arms enter, whose noise is independent.
    """
    experiment, column, mine = asked.experiment, asked.column, asked.experiment.cells_of(asked.judge)
    arms = [arm for arm in experiment.design.arms if FIXED + arm in experiment.design.arms]
    scores = experiment.cells.mean[
        mine, experiment.arm_indices([*arms, *(FIXED + arm for arm in arms)]), column
    ]
    complete = np.flatnonzero(~np.isnan(scores).any(axis=1))
    units = experiment.cells.units[mine][complete]
    if len(arms) < 2 or len(complete) < _LEAST:
        raise NotEstimable(f"it takes {_LEAST} {units.noun}s with usable scores in every arm")
    before, after = np.hsplit(scores[complete] - scores[complete].mean(axis=0), 2)
    other_arms = before.sum(axis=1, keepdims=True) - before
    signal, kept = (_average((each * other_arms).mean(axis=1), units) for each in (before, after))
    if signal.value <= max(_CLEAR * signal.se, TINY):
        raise NotEstimable(
            "the judge did not clearly tell these targets apart before the fix; add weaker ones"
        )
    slope = kept.value / signal.value
    leverage = math.sqrt(signal.units / max(signal.units - 3, 1))
    estimate = with_influence(
        kept, slope, (kept.influence - slope * signal.influence) / signal.value * leverage
    )
    if mostly_equal((after - before).mean(axis=1)) or mostly_equal(after.mean(axis=1)):
        return replace(estimate, reach=(max(slope, 0) + 1, max(1 - slope, 0) + 1))  # a target ranked anew
    return estimate


def shared_cells(asked: OneJudge) -> tuple[Codes, Codes]:
    cells, scored = asked.experiment.cells, ~np.isnan(asked.experiment.unlabeled(asked.column))
    against = asked.experiment.judges.index(asked.effect.against or "")
    first, second = (np.flatnonzero(scored & (cells.judge == each)) for each in (asked.judge, against))
    _, in_first, in_second = np.intersect1d(cells.target[first], cells.target[second], True, True)
    return first[in_first], second[in_second]


def _consistency(x: Floats, y: Floats, noise: Floats, units: Units) -> Linear:
    if len(x) < _LEAST:
        raise NotEstimable(f"it takes {_LEAST} {units.noun}s with usable scores on both sides")
    x, y = x - mean(x), y - mean(y)
    shared, total = _average(2 * x * y, units), _average(x**2 + y**2 + noise, units)
    if total.value < TINY**2:
        raise NotEstimable("both judges give every target the same score")
    r = min(max(shared.value / total.value, -_NEARLY_ONE), _NEARLY_ONE)
    influence = (shared.influence - r * total.influence) / total.value / (1 - r**2)
    estimate = with_influence(shared, math.atanh(r), influence)
    # The sandwich error runs low in small samples, so it may not undercut the one for normal scores.
    least = 1 / math.sqrt(len(x) - 3)
    if estimate.se < least:
        assert estimate.weights is not None
        shape = influence if estimate.se > TINY else np.sqrt(estimate.weights)
        return with_influence(shared, estimate.value, shape * least / float(np.linalg.norm(shape)))
    return estimate


def _average(values: Floats, units: Units) -> Linear:
    return unit_mean(values, units, (0, 0), alike=False)
