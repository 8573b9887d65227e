"""One judge's targets, each with the judge's unlabeled score and any human label."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...dataset.rows import MISSING
from ...study.manifest import NO_LABEL
from ...study.rubric import AVERAGE
from ..cells import Experiment
from ..stats.arrays import Codes, Floats, Mask, means, row_means
from ..stats.kappa import RatingPairs
from ..stats.unit_means import Units


class PeopleScores:
    """The human labels of one experiment, by target."""

    def __init__(self, experiment: Experiment) -> None:
        ratings = experiment.ratings
        rows = np.flatnonzero(experiment.rows & ~np.isnan(ratings.reference_score))
        targets, first = np.unique(ratings.target.codes[rows], return_index=True)
        self.experiment = experiment
        self._scores: dict[str, dict[int, list[float]]] = {AVERAGE: {}}
        for target, row in zip(targets.tolist(), rows[first], strict=True):
            for name, score in ratings.human_scores[row] or [(AVERAGE, ratings.reference_score[row])]:
                self._scores.setdefault(name, {}).setdefault(target, []).append(score)
        # Those of the rubric that people scored one by one.
        self.dimensions = [name for name in experiment.dimensions[1:] if name in self._scores]
        self.averaged = self.dimensions if not self._scores[AVERAGE] else []
        if self.averaged or len(self.dimensions) == len(experiment.dimensions) - 1 > 0:
            self._scores[AVERAGE] = self._averages() | self._scores[AVERAGE]
        self._judged: dict[tuple[int, str], JudgedTargets] = {}

    def raters(self, dimension: str) -> dict[int, list[float]]:
        """Each labeled target's scores. Those of the whole work stand in for a dimension that has none."""
        return self._scores.get(dimension, self._scores[AVERAGE])

    def of(self, judge: int, dimension: str) -> JudgedTargets:
        if (judge, dimension) not in self._judged:
            self._judged[judge, dimension] = self._gather(judge, dimension)
        return self._judged[judge, dimension]

    def _gather(self, judge: int, dimension: str) -> JudgedTargets:
        experiment, ratings, trials = self.experiment, self.experiment.ratings, self.experiment.trials
        shown = experiment.rows & (experiment.row_judge == judge) & ratings.label.equals(NO_LABEL)
        target = np.unique(ratings.target.codes[shown & ~ratings.status.equals(MISSING)])
        trials = trials[shown[trials.row]]
        scores = trials.scores[:, experiment.column(dimension)]
        if dimension == AVERAGE and 0 < len(self.averaged) < len(experiment.dimensions) - 1:
            scores = row_means(trials.scores[:, list(map(experiment.column, self.averaged))])
        usable, labels = ~np.isnan(scores), self.label_means(dimension)
        return JudgedTargets(
            target=target,
            author=experiment.authors[target],
            units=experiment.units[target],
            human=labels[target],
            reply_of=np.searchsorted(target, trials.target[usable]),
            replies=scores[usable],
        )

    def label_means(self, dimension: str) -> Floats:
        raters, labels = self.raters(dimension), np.full(len(self.experiment.ratings.target.levels), np.nan)
        labels[list(raters)] = [sum(scores) / len(scores) for scores in raters.values()]
        return labels

    def _averages(self) -> dict[int, list[float]]:
        """Over the dimensions, for the targets that have them all: rater by rater, where each scored all."""
        tables = [self._scores[name] for name in self.dimensions]
        found = {target: [table.get(target, []) for table in tables] for target in tables[0]}
        return {target: _across(scores) for target, scores in found.items() if all(scores)}


def _across(by_dimension: Sequence[list[float]]) -> list[float]:
    if len(set(map(len, by_dimension))) > 1:
        by_dimension = [[sum(scores) / len(scores)] for scores in by_dimension]
    return [sum(scores) / len(scores) for scores in zip(*by_dimension, strict=True)]


@dataclass(frozen=True, eq=False)
class JudgedTargets:
    target: Codes
    author: Codes
    units: Units
    human: Floats  # the raters' mean, on their own scale; NaN with no label
    reply_of: Codes  # each usable reply's place among the targets
    replies: Floats

    @cached_property
    def labeled(self) -> Mask:
        return ~np.isnan(self.human)

    @cached_property
    def score(self) -> Floats:
        """The mean of each target's replies; NaN where none is usable."""
        return self.by_target(self.replies)

    def by_target(self, replies: Floats) -> Floats:
        return means(replies, self.reply_of, len(self.target))

    def pairs(self, replies: Floats, human: Floats) -> RatingPairs:
        """Production acts on one reply, so each is compared with the label, and not their steadier mean."""
        kept = self.labeled[self.reply_of]
        place = self.reply_of[kept]
        return self.paired(place, replies[kept], human[place])

    def paired(self, place: Codes, first: Floats, second: Floats) -> RatingPairs:
        return RatingPairs(first, second, 1 / np.bincount(place)[place], self.units[place])
