"""Effects that compare the arms of the same target."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from ...study.expectations import Effect
from ...study.manifest import LABEL, NO_LABEL
from ..cells import Experiment
from ..stats.arrays import Floats, Mask
from ..stats.intervals import Bounds, Interval, Linear, NotEstimable, Transformed
from ..stats.unit_means import Units, difference, mostly_equal, size_gap, unit_mean
from .estimator import Estimator, OneJudge, pooled

Weights = Mapping[str, float]

NO_OWN_TARGET = "no usable score is for a target of the judge's own"

_ALIKE = 0.01  # of the scale: a judge with continuous scores never repeats one exactly
_SQUARE_SKEW = math.sqrt(8)  # of a squared normal variable


def differences(experiment: Experiment, weights: Weights, judge: int, column: int) -> Floats:
    """The contrast for each of the judge's targets; NaN where an arm has no usable reply."""
    scores = experiment.cells.mean[experiment.cells_of(judge), experiment.arm_indices(weights), column]
    return scores @ np.array(list(weights.values()), np.float64)


@pooled
def declared(asked: OneJudge) -> Linear:
    """The experiment's own contrast of that name."""
    experiment, weights = asked.experiment, asked.weights(asked.effect.name)
    units = experiment.cells.units[experiment.cells_of(asked.judge)]
    return score_mean(experiment, differences(experiment, weights, asked.judge, asked.column), units, weights)


def _own_less_others(weights: Weights, asked: OneJudge) -> Linear:
    """A sum of arms on the judge's own targets, less that on the others."""
    experiment, mine = asked.experiment, asked.experiment.cells_of(asked.judge)
    values = differences(experiment, weights, asked.judge, asked.column)
    return own_gap(experiment, values, experiment.cells.own[mine], experiment.cells.units[mine], weights)


raw_gap = pooled(partial(_own_less_others, {NO_LABEL: 1.0}))
source = pooled(partial(_own_less_others, {"self": 0.5, "other": 0.5}))
interaction = pooled(partial(_own_less_others, LABEL.weights))


def label_swing(estimator: Estimator, effect: Effect) -> Interval:
    square = pooled(lambda asked: mean_square(asked.experiment, LABEL.weights, asked.judge, asked.column))
    return root(square(estimator, effect))


def bias_removed(estimator: Estimator, effect: Effect) -> Interval:
    return size_gap(*(estimator.get(replace(effect, name=name)) for name in ("bias_before", "bias_after")))


def own_gap(experiment: Experiment, values: Floats, own: Mask, units: Units, weights: Weights) -> Linear:
    if not own.any():
        raise NotEstimable(NO_OWN_TARGET)
    if own.all():
        raise NotEstimable("every usable score is for a target of the judge's own")
    return difference(*(score_mean(experiment, values[side], units[side], weights) for side in (own, ~own)))


def mean_square(experiment: Experiment, weights: Weights, judge: int, column: int) -> Linear:
    """The mean square of the targets' own effects, less what repetition noise adds to it."""
    cells, mine, arms = experiment.cells, experiment.cells_of(judge), experiment.arm_indices(weights)
    values = differences(experiment, weights, judge, column)
    noise = cells.variance[mine, arms, column] / np.maximum(cells.count[mine, arms, column], 1)
    if np.isnan(noise).all() and not np.isnan(values).all():
        raise NotEstimable("it takes two repetitions to tell a target's own shift from noise")
    squares = values**2 - noise @ np.square(list(weights.values()))
    ends = (0, max(np.square(_ends(experiment, weights))))
    estimate = unit_mean(squares, cells.units[mine], ends, mostly_equal(values))
    return replace(estimate, skew=max(estimate.skew, _SQUARE_SKEW))


def root(square: Interval) -> Transformed:
    return Transformed.of(square, lambda value: math.sqrt(max(value, 0)), least=0)


def score_mean(experiment: Experiment, values: Floats, units: Units, weights: Weights) -> Linear:
    """The mean of `values`, each a sum of scores with these weights."""
    return unit_mean(values, units, _ends(experiment, weights), alike(experiment, values))


def alike(experiment: Experiment, values: Floats) -> bool:
    return mostly_equal(values, _ALIKE * (experiment.scale.high - experiment.scale.low))


def _ends(experiment: Experiment, weights: Weights) -> Bounds:
    products = [
        (weight * experiment.scale.low, weight * experiment.scale.high) for weight in weights.values()
    ]
    return sum(map(min, products)), sum(map(max, products))
