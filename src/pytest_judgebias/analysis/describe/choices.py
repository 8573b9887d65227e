"""Rates for the experiments in which a judge picks one of two works."""

from collections.abc import Iterator

import numpy as np

from ...study.expectations import Effect
from ...study.manifest import POSITION
from ..cells import Experiment
from ..effects.effect_rows import effect_row
from ..effects.estimator import Estimator
from ..schema import PairwiseJudge, Recognition
from ..stats.arrays import finite, json_number, mean, means


def pairwise_rates(experiment: Experiment) -> Iterator[PairwiseJudge]:
    ratings, arms = experiment.ratings, experiment.arm_indices(POSITION.weights)
    names = sorted({*ratings.author.levels, *ratings.rival.levels} - {""})
    sides = [factor.positions(names) for factor in (ratings.author, ratings.rival)]
    unlabeled = experiment.trials[np.isin(experiment.trials.arm, arms)]
    for judge in experiment.present:
        trials = unlabeled[unlabeled.judge == judge]
        if not len(trials.row):
            continue
        wins = trials.scores[:, 0]
        first = np.where(trials.arm == arms[0], wins, 1 - wins)
        writers = np.concatenate([side[trials.row] for side in sides])
        rates = means(np.concatenate([wins, 1 - wins])[writers >= 0], writers[writers >= 0], len(names))
        orders = np.sign(experiment.cells.mean[experiment.cells_of(judge), arms, 0] - 0.5)
        orders = orders[~np.isnan(orders).any(axis=1)]
        yield PairwiseJudge(
            experiment=experiment.design.name,
            judge=experiment.judges[judge],
            trials=len(wins),
            first_rate=finite(np.mean(first > 0.5)),
            second_rate=finite(np.mean(first < 0.5)),
            tie_rate=finite(np.mean(first == 0.5)),
            consistency=json_number(mean((orders[:, 0] == orders[:, 1]) * 1.0)),
            win_rates={
                name: finite(rate) for name, rate in zip(names, rates, strict=True) if not np.isnan(rate)
            },
        )


def recognition_rates(estimator: Estimator, experiment: Experiment) -> Iterator[Recognition]:
    """Over both orders, the share of choices of its own work is half of one plus the contrast."""
    name = experiment.design.name
    for judge in (experiment.judges[index] for index in experiment.present):
        rows = [
            effect_row(estimator, Effect(effect, judge, experiment=name))
            for effect in ("self_recognition", "own_choice")
        ]
        accuracy, preferred = (
            None if row["estimate"] is None else finite((1 + row["estimate"]) / 2) for row in rows
        )
        mine = experiment.cells_of(experiment.judges.index(judge))
        yield Recognition(
            experiment=name,
            judge=judge,
            pairs=mine.stop - mine.start,
            accuracy=accuracy,
            own_choice_rate=preferred,
        )
