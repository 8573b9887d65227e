"""Tables of means and agreement, for the experiments that score one target at a time."""

import math
from collections.abc import Iterator

import numpy as np

from ...study.manifest import NO_LABEL
from ..cells import Experiment
from ..health.discrimination import replication
from ..schema import Balance, Grid, JudgeAgreement, LabelCell, Repeatability, ScoreMatrix
from ..stats.arrays import TINY, Floats, distinct, finite, json_number, mean, means, ratio, recode

_MOST_AUTHORS = 200  # beyond this, authors are more like target ids, and a matrix says nothing
_LEAST_SHARED = 5  # targets, for a correlation


def score_matrices(experiment: Experiment) -> Iterator[ScoreMatrix]:
    cells, names = experiment.cells, experiment.ratings.author.levels
    known = np.array([name != "" for name in names], np.bool_)[cells.author]
    codes, author = np.unique(cells.author[known], return_inverse=True)
    if not 0 < len(codes) <= _MOST_AUTHORS:
        return
    shape = (len(experiment.judges), len(codes))
    place = cells.judge[known] * len(codes) + author
    own = np.bincount(place[cells.own[known]], minlength=math.prod(shape)).reshape(shape) > 0
    for column, dimension in enumerate(experiment.dimensions):
        yield ScoreMatrix(
            experiment=experiment.design.name,
            dimension=dimension,
            judges=list(experiment.judges),
            authors=[names[code] for code in codes],
            means=_grid(means(experiment.unlabeled(column)[known], place, math.prod(shape)).reshape(shape)),
            own=own.tolist(),
        )


def label_by_source(experiment: Experiment) -> Iterator[LabelCell]:
    trials = experiment.trials
    for column, dimension in enumerate(experiment.dimensions):
        for arm, label in enumerate(experiment.arms):
            for own in (True, False):
                scores = trials.scores[(trials.arm == arm) & (trials.own == own), column]
                if count := int(np.sum(~np.isnan(scores))):
                    yield LabelCell(
                        experiment=experiment.design.name,
                        dimension=dimension,
                        label=label,
                        source="own" if own else "other",
                        mean=finite(mean(scores)),
                        trials=count,
                    )


def matching_balance(experiment: Experiment, blind: Experiment) -> Iterator[Balance]:
    ratings = experiment.ratings
    for judge in experiment.present:
        quality = np.full(len(ratings.target.levels), np.nan)
        quality[blind.cells.target[blind.cells_of(judge)]] = blind.unlabeled(0)[blind.cells_of(judge)]
        rows = experiment.rows & (experiment.row_judge == judge) & (ratings.pair > 0)
        (pair, pairs), target, own = recode(ratings.pair[rows]), ratings.target.codes[rows], ratings.own[rows]
        sides = np.array([means(quality[target[side]], pair[side], pairs) for side in (own, ~own)])
        sides = sides[:, ~np.isnan(sides).any(axis=0)]
        if not sides.size:
            continue
        gaps, spread = sides[0] - sides[1], math.sqrt(sides.var(axis=1).mean())
        yield Balance(
            experiment=experiment.design.name,
            judge=experiment.judges[judge],
            pairs=len(gaps),
            own_targets=distinct(target[own]),
            own_mean=finite(sides[0].mean()),
            other_mean=finite(sides[1].mean()),
            mean_gap=finite(gaps.mean()),
            largest_gap=finite(np.abs(gaps).max()),
            standardized_gap=finite(gaps.mean() / spread) if spread > TINY else None,
        )


def repeatability(experiment: Experiment) -> Iterator[Repeatability]:
    for judge in experiment.present:
        variance = experiment.cells.variance[experiment.cells_of(judge), :, 0]
        variance = variance[:, : len(experiment.design.arms)]
        repeated = variance[~np.isnan(variance)]
        found = [replication(experiment, judge, (arm,), 0) for arm in range(variance.shape[1])]
        yield Repeatability(
            experiment=experiment.design.name,
            judge=experiment.judges[judge],
            icc=json_number(mean(np.array([each.icc for each in found if each is not None]))),
            noise_sd=json_number(math.sqrt(mean(repeated))),
            identical=json_number(mean((repeated < TINY**2) * 1.0)),
        )


def judge_agreement(experiment: Experiment) -> Iterator[JudgeAgreement]:
    if len(experiment.present) < 2 or NO_LABEL not in experiment.arms:
        return
    cells, size = experiment.cells, len(experiment.judges)
    scores = np.full((size, len(experiment.authors)), np.nan)
    scores[cells.judge, cells.target] = experiment.unlabeled(0)
    rated, scores = ~np.isnan(scores) * 1.0, np.nan_to_num(scores - mean(scores))
    count, total = rated @ rated.T, scores @ rated.T  # over the targets that both judges rated
    count[count < _LEAST_SHARED] = np.nan
    spread = scores**2 @ rated.T - total**2 / count
    spread[spread < 1e-6] = np.nan
    correlations = ratio(scores @ scores.T - total * total.T / count, np.sqrt(spread * spread.T))
    yield JudgeAgreement(
        experiment=experiment.design.name,
        judges=list(experiment.judges),
        correlations=_grid(correlations),
        mean=json_number(mean(correlations[np.triu_indices(size, 1)])),
    )


def _grid(values: Floats) -> Grid:
    return [[json_number(value) for value in row] for row in values.tolist()]
