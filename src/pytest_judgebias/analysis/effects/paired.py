"""The scores behind an effect that compares a target with itself: across arms, or across two judges."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ...study.expectations import Effect
from ...study.manifest import FIXED, LABEL, NO_LABEL
from ..cells import Experiment
from ..stats.arrays import Codes, Floats, Mask
from ..stats.intervals import Linear
from ..stats.unit_means import Units
from .association import shared_cells
from .contrasts import Weights, score_mean
from .estimator import Estimator, OneJudge

NEUTRAL_ARMS = (NO_LABEL, "placebo")


@dataclass(frozen=True, eq=False)
class Paired:
    """One judge's targets that have a usable score on every side, averaged over repetitions."""

    experiment: Experiment
    weights: Weights
    sides: Floats  # targets × weights
    baseline: Floats | None  # the target as production shows it, where that is one of the sides
    outside: Mapping[str, Floats]  # by arm, for those that the effect does not weigh; may be NaN
    own: Mask
    units: Units
    wording: Codes | None = None

    @cached_property
    def shifts(self) -> Floats:
        return self.sides @ np.array(list(self.weights.values()), np.float64)

    def mean(self, chosen: Mask) -> Linear:
        return score_mean(self.experiment, self.shifts[chosen], self.units[chosen], self.weights)


def paired(estimator: Estimator, effect: Effect) -> list[Paired]:
    """One for each judge that the effect is about, or none if it is another kind of effect."""
    experiment = estimator.experiment(effect)
    if estimator.contrast(effect) is not None:
        gather = _across_arms
    elif estimator.meaning(effect).name == "score_shift":
        gather = _across_judges
    else:
        return []
    column = experiment.column(effect.dimension)
    found = (
        estimator.once(
            ("paired", effect.name, experiment.design.name, column, effect.against, judge),
            partial(gather, OneJudge(estimator, effect, experiment, judge, column)),
        )
        for judge in estimator.judges(effect)
    )
    return [each for each in found if len(each.sides)]


def _across_arms(asked: OneJudge) -> Paired:
    experiment, weights = asked.experiment, asked.weights(asked.effect.name)
    cells, mine = experiment.cells, experiment.cells_of(asked.judge)
    scores, arms = cells.mean[mine, :, asked.column], experiment.arm_indices(weights)
    complete = np.flatnonzero(~np.isnan(scores[:, arms]).any(axis=1))
    scores = scores[complete]
    outside = {arm: scores[:, index] for index, arm in enumerate(experiment.arms) if arm not in weights}
    targets = cells.target[mine][complete]
    outside |= _neutral_arms_elsewhere(asked, targets)
    plain = [arm for arm in weights if arm.removeprefix(FIXED) == NO_LABEL]
    baseline = scores[:, experiment.arms.index(plain[0])] if plain else None
    if experiment.design.meanings[asked.effect.name].has_production_side:
        baseline = outside.pop(NO_LABEL, None)
    return Paired(
        experiment,
        weights,
        sides=scores[:, arms],
        baseline=baseline,
        outside=outside,
        own=cells.own[mine][complete],
        units=cells.units[mine][complete],
        wording=_wordings(experiment)[targets] if experiment.design.role == "check" else None,
    )


def _wordings(experiment: Experiment) -> Codes:
    """By target."""
    ratings = experiment.ratings
    found = np.zeros(len(ratings.target.levels), np.intp)
    found[ratings.target.codes[experiment.rows]] = ratings.wording[experiment.rows]
    return found


def _neutral_arms_elsewhere(asked: OneJudge, targets: Codes) -> dict[str, Floats]:
    """The unlabeled and placebo scores of these targets, where only another experiment has them."""
    found: dict[str, Floats] = {}
    for other in asked.estimator.experiments.values():
        for arm in NEUTRAL_ARMS:
            if arm in other.design.arms and arm not in (*asked.experiment.arms, *found):
                cells, theirs = other.cells, other.cells_of(asked.judge)
                by_target = np.full(len(other.ratings.target.levels), np.nan)
                by_target[cells.target[theirs]] = cells.mean[theirs, other.arms.index(arm), asked.column]
                found[arm] = by_target[targets]
    return {arm: scores for arm, scores in found.items() if not np.isnan(scores).all()}


def _across_judges(asked: OneJudge) -> Paired:
    experiment, (ours, theirs) = asked.experiment, shared_cells(asked)
    scores, cells = experiment.unlabeled(asked.column), experiment.cells
    sides = np.column_stack([scores[ours], scores[theirs]])
    outside = {
        arm: cells.mean[[ours, theirs], index, asked.column].mean(axis=0)
        for index, arm in enumerate(experiment.arms)
        if arm != NO_LABEL
    }
    return Paired(
        experiment, LABEL.weights, sides, scores[theirs], outside, cells.own[ours], cells.units[ours]
    )
