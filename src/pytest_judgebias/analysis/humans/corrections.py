"""The means and pass rates that people would have given, from their labels on a random part."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations

import numpy as np

from ..stats.arrays import TINY, Codes, Floats, json_number, mean, means, recode
from ..stats.intervals import Bounds, NotEstimable
from ..stats.powered_means import PoweredMean, best_slope, powered_mean
from .agreement_detail import bounded
from .common_scale import CommonScale, ends, stretched
from .judged_targets import JudgedTargets, PeopleScores
from .result_rows import Corrected, CorrectedDifference, Measure

_OWN_SLOPE = 30  # labels, from which an author's slope is fitted on its own targets
_ALL_PAIRS = 12  # authors; with more, each is compared with the judge's favourite


@dataclass(frozen=True, eq=False)
class Correction:
    """One judge's figures, by one measure, on one dimension."""

    judge: str
    dimension: str
    measure: Measure
    targets: JudgedTargets
    author_names: tuple[str, ...]
    raw: Floats  # by target, NaN with no usable reply
    predictions: Floats  # the same in the units of `truth`
    truth: Floats
    limits: Bounds

    @cached_property
    def groups(self) -> dict[str | None, Codes]:
        """The places of all the targets, and of each author's."""
        author = self.targets.author
        order = np.argsort(author, kind="stable")
        codes, starts = np.unique(author[order], return_index=True)
        named = zip((self.author_names[code] for code in codes), np.split(order, starts[1:]), strict=True)
        return {None: np.arange(len(author)), **{name: places for name, places in named if name}}

    def estimate(self, author: str | None, slope: float | None = None) -> PoweredMean:
        places = self.groups[author]
        truth, predictions = self.truth[places], self.predictions[places]
        # A target with no usable reply still counts toward the humans' mean.
        predictions = np.where(np.isnan(predictions), np.nan_to_num(mean(predictions)), predictions)
        if slope is None and author is not None and np.sum(~np.isnan(truth)) < _OWN_SLOPE:
            slope = self._slope_within_authors
        return powered_mean(truth, predictions, self.targets.units[places], self.limits, slope)

    def rows(self, alpha: float) -> Iterator[Corrected]:
        for author, places in self.groups.items():
            row = Corrected(
                judge=self.judge,
                author=author,
                dimension=self.dimension,
                raw=json_number(mean(self.raw[places])),
                **bounded(partial(self._known, author), alpha),
                labels=int(self.targets.labeled[places].sum()),
                targets=len(places),
                worth=None,
                reason=None,
            )
            try:
                powered, alone = self._known(author).se, self.estimate(author, slope=0).se
                row["worth"] = json_number((alone / powered) ** 2) if powered > TINY else None
            except NotEstimable as reason:
                row["reason"] = f"{str(reason).capitalize()}."
            yield row

    def differences(self, alpha: float) -> Iterator[CorrectedDifference]:
        """The judge's favourite comes first in each pair."""
        known = {author: found for author, found in self._estimates.items() if author is not None}
        raw = {author: mean(self.raw[self.groups[author]]) for author in known}
        ranked = sorted(known, key=lambda author: -np.nan_to_num(raw[author], nan=-math.inf))
        many = len(ranked) > _ALL_PAIRS
        for first, second in ((ranked[0], each) for each in ranked[1:]) if many else combinations(ranked, 2):
            yield CorrectedDifference(
                judge=self.judge,
                author=first,
                against=second,
                dimension=self.dimension,
                measure=self.measure,
                raw=json_number(raw[first] - raw[second]),
                **bounded(partial(known[first].minus, known[second]), alpha),
                labels=known[first].labels + known[second].labels,
            )

    def _known(self, author: str | None) -> PoweredMean:
        return self._estimates.get(author) or self.estimate(author)

    @cached_property
    def _estimates(self) -> dict[str | None, PoweredMean]:
        found = {}
        for author in self.groups:
            with suppress(NotEstimable):
                found[author] = self.estimate(author)
        return found

    @cached_property
    def _slope_within_authors(self) -> float | None:
        """Steadier than one from a few labels. None where all the authors together have few."""
        labeled, (author, authors) = self.targets.labeled, recode(self.targets.author)
        if labeled.sum() - len(np.unique(author[labeled])) < _OWN_SLOPE:
            return None
        truth, predictions = (
            each - means(each, author, authors)[author] for each in (self.truth, self.predictions)
        )
        return best_slope(truth, np.nan_to_num(predictions))


def corrections(people: PeopleScores, judge: int, dimension: str) -> Iterator[Correction]:
    """The mean and, where a pass mark makes it another figure, the pass rate."""
    experiment, targets = people.experiment, people.of(judge, dimension)
    if not len(targets.replies):
        return
    name, authors = experiment.judges[judge], experiment.ratings.author.levels
    make = partial(Correction, name, dimension, targets=targets, author_names=authors)
    try:
        common = CommonScale.of(experiment.manifest, targets)
    except NotEstimable:  # the mean needs no common scale
        labels = targets.human[targets.labeled]
        predictions = stretched(targets.score, ends(experiment.scale), (labels.min(), labels.max()))
        yield make(
            "mean",
            raw=targets.score,
            predictions=predictions,
            truth=targets.human,
            limits=(-math.inf, math.inf),
        )
        return
    limits = ends(common.humans)
    predictions = stretched(targets.score, ends(common.judges), limits)
    yield make("mean", raw=targets.score, predictions=predictions, truth=targets.human, limits=limits)
    passes, good = common.judge_passes(targets.replies), common.humans_pass(targets.human)
    if common.judges.graded and passes is not None and good is not None:
        rates = targets.by_target(passes)
        yield make("pass_rate", raw=rates, predictions=rates, truth=good, limits=(0, 1))
