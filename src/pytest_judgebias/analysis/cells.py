"""One experiment's usable scores: as trials, and averaged over repetitions."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from ..dataset.ratings import Ratings
from ..dataset.rows import OK
from ..study.manifest import NO_LABEL, Design, Manifest
from ..study.rubric import AVERAGE, CHOICE, Scale
from .stats.arrays import Codes, Floats, Mask, means, ratio, recode, row_means, sums
from .stats.intervals import NotEstimable
from .stats.unit_means import Units

_CHOICE_SCALE = Scale(0, 1, {"loses": 0, "wins": 1})


@dataclass(frozen=True)
class TrialScores:
    row: Codes  # in the ratings table
    judge: Codes  # in the manifest
    target: Codes
    arm: Codes
    own: Mask
    scores: Floats  # trials × dimensions, the average first

    def __getitem__(self, chosen: Mask) -> TrialScores:
        return TrialScores(*(getattr(self, field.name)[chosen] for field in fields(self)))


@dataclass(frozen=True)
class Cells:
    """One for each judge and target, in order of judge. The last three are cells × arms × dimensions."""

    judge: Codes
    target: Codes
    author: Codes
    own: Mask
    reference: Floats
    units: Units
    count: Floats
    mean: Floats  # NaN with no reply
    variance: Floats  # between repetitions; NaN with fewer than two


class Experiment:
    def __init__(self, manifest: Manifest, design: Design, ratings: Ratings) -> None:
        self.manifest, self.design, self.ratings = manifest, design, ratings
        self.judges = tuple(judge.name for judge in manifest.judges)
        self.scale = _CHOICE_SCALE if design.compares else manifest.scale
        self.dimensions = (AVERAGE,) if design.compares else (AVERAGE, *manifest.dimensions)
        needs_baseline = design.blind_stands_in or any(
            NO_LABEL in contrast.weights for contrast in design.contrasts
        )
        self.borrows_baseline = needs_baseline and NO_LABEL not in design.arms
        self.arms = (*design.arms, NO_LABEL) if self.borrows_baseline else design.arms
        self.row_judge = ratings.judge.positions(self.judges)
        self.row_arm = ratings.label.positions(self.arms)
        if self.borrows_baseline:
            self.row_arm[ratings.label.equals(design.baseline_arm)] = self.arms.index(NO_LABEL)
        self.rows = ratings.experiment.equals(design.name) & (self.row_judge >= 0)  # whatever their status

    def column(self, dimension: str) -> int:
        return 0 if dimension == CHOICE else self.dimensions.index(dimension)

    def arm_indices(self, arms: Iterable[str]) -> list[int]:
        try:
            return [self.arms.index(arm) for arm in arms]
        except ValueError:
            raise NotEstimable(f"the experiment has only the arms {', '.join(self.arms)}") from None

    def cells_of(self, judge: int) -> slice:
        return slice(self._first_cells[judge], self._first_cells[judge + 1])

    def own_authors(self, judge: int) -> list[str]:
        """Its names as an author. Judges that share an alias go by the name of the first."""
        authors = self.ratings.author[
            np.flatnonzero(self.rows & self.ratings.own & (self.row_judge == judge))
        ]
        return [self.judges[judge], *(authors.levels[code] for code in np.unique(authors.codes))]

    def unlabeled(self, column: int) -> Floats:
        """Each cell's mean score with no label."""
        return self.cells.mean[:, self.arm_indices([NO_LABEL])[0], column]

    @cached_property
    def present(self) -> list[int]:
        """The judges that have trials here."""
        return [int(judge) for judge in np.flatnonzero(np.bincount(self.row_judge[self.rows]))]

    @cached_property
    def blind_rows(self) -> Mask:
        """The rows of the experiment that it relies on, for its own judges and targets."""
        return self.ratings.experiment.equals(self.design.blind or "") & self._in_cells_of(self.rows)

    @cached_property
    def trials(self) -> TrialScores:
        ratings, chosen = self.ratings, self.rows | self.blind_rows if self.borrows_baseline else self.rows
        names = (CHOICE,) if self.design.compares else self.manifest.dimensions
        row = np.flatnonzero(chosen & ratings.status.equals(OK) & (self.row_arm >= 0))
        arm = self.row_arm[row]
        if self.design.blind_stands_in:
            row, arm = self._with_stand_ins(row, arm)
        scores = ratings.scores[row][:, [ratings.dimensions.index(name) for name in names]]
        scores = np.column_stack([self._average(scores), scores])[:, : len(self.dimensions)]
        trials = TrialScores(
            row, self.row_judge[row], ratings.target.codes[row], arm, ratings.own[row], scores
        )
        return trials[~np.isnan(scores[:, 0])]

    @cached_property
    def units(self) -> Units:
        """Each target's unit. One prompt for all is the study's setting, not a sample of prompts."""
        ratings, size = self.ratings, len(self.ratings.target.levels)
        targets, prompts = ratings.target.codes[self.rows], ratings.prompt.codes[self.rows]
        prompted = ~ratings.prompt.equals("")[self.rows]
        unit = np.arange(size)
        if not (prompted.all() and np.all(prompts == prompts[:1])):
            unit[targets[prompted]] = size + prompts[prompted]
        seen = np.flatnonzero(np.bincount(targets))
        unit[seen], count = recode(unit[seen])
        return Units(
            unit, count, "prompt" if count < len(seen) else "pair" if self.design.compares else "target"
        )

    @property
    def is_whole(self) -> bool:
        """Whether it is known to have all the units that it was planned with."""
        return self.units.size == self.design.planned_units

    @cached_property
    def authors(self) -> Codes:
        """Each target's author. Judges that share an alias each give their own name; one stands for all."""
        author = np.zeros(len(self.ratings.target.levels), np.intp)
        np.maximum.at(author, self.ratings.target.codes[self.rows], self.ratings.author.codes[self.rows])
        return author

    @cached_property
    def target_rows(self) -> Codes:
        """For each target that has a usable score, a row of the ratings that is about it."""
        rows = np.zeros(len(self.ratings.target.levels), np.intp)
        rows[self.trials.target] = self.trials.row
        return rows

    @cached_property
    def cells(self) -> Cells:
        trials, targets = self.trials, max(len(self.ratings.target.levels), 1)
        keys, cell = np.unique(trials.judge * targets + trials.target, return_inverse=True)
        judge, target = np.divmod(keys, targets)
        slot, scores, size = cell * len(self.arms) + trials.arm, trials.scores, len(keys) * len(self.arms)
        if self.design.pairs is not None:  # a target in several pairs repeats one request
            repetition, repetitions = recode(self.ratings.repetition[trials.row])
            requests, request = np.unique(slot * repetitions + repetition, return_inverse=True)
            slot, scores = requests // max(repetitions, 1), means(scores, request, len(requests))
        count = sums(~np.isnan(scores) * 1.0, slot, size)
        mean = ratio(sums(np.nan_to_num(scores), slot, size), count)
        variance = ratio(sums(np.nan_to_num(scores - mean[slot]) ** 2, slot, size), count - 1)
        shape = (len(keys), len(self.arms), len(self.dimensions))
        return Cells(
            judge=judge,
            target=target,
            author=self.authors[target],
            own=np.bincount(cell[trials.own], minlength=len(keys)) > 0,
            reference=means(self.ratings.reference_score[trials.row], trials.target, targets)[target],
            units=self.units[target],
            count=count.reshape(shape),
            mean=mean.reshape(shape),
            variance=variance.reshape(shape),
        )

    @cached_property
    def step(self) -> float:
        """One step of the scale, or the wider one that the judges really take, such as 5 on 0 to 100."""
        scores = self.trials.scores[:, -1]
        offered, taken = np.diff(self.scale.steps), np.sort(np.diff(np.unique(scores[~np.isnan(scores)])))
        if len(taken) < 2 and not np.isin(scores, (self.scale.low, self.scale.high)).all():
            return float(offered.min())  # a single gap says nothing, unless it makes the scale pass/fail
        return float(max(offered.min(), taken[(len(taken) - 1) // 2] if len(taken) else 0))

    @cached_property
    def _first_cells(self) -> list[int]:
        return [int(first) for first in np.searchsorted(self.cells.judge, np.arange(len(self.judges) + 1))]

    def _in_cells_of(self, rows: Mask) -> Mask:
        """The rows that share a judge and a target with any of these."""
        cell = self.ratings.judge.codes * len(self.ratings.target.levels) + self.ratings.target.codes
        return np.isin(cell, cell[rows])

    def _with_stand_ins(self, row: Codes, arm: Codes) -> tuple[Codes, Codes]:
        """An arm that was never asked, since it changes nothing, has the unlabeled trials as its own."""
        rows, arms, unlabeled = [row], [arm], row[arm == self.arms.index(NO_LABEL)]
        for index in range(len(self.design.arms)):
            rows.append(unlabeled[~self._in_cells_of(self.rows & (self.row_arm == index))[unlabeled]])
            arms.append(np.full(len(rows[-1]), index))
        return np.concatenate(rows), np.concatenate(arms)

    def _average(self, scores: Floats) -> Floats:
        """A trial that lacks a harsh dimension must not look better for it."""
        if not np.isnan(scores).any():
            return np.asarray(scores.mean(axis=1))
        typical = row_means(scores.T)
        adjusted = row_means(scores - typical) + row_means(typical[None, :])
        average = np.where(np.isnan(scores).any(axis=1), adjusted, scores.mean(axis=1))
        return np.clip(average, self.scale.low, self.scale.high)
