"""Favour in a small panel: each judge beside its peers, one at a time, or beside the reference score."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...study.expectations import Effect
from ..stats.intervals import Linear, NotEstimable
from ..stats.unit_means import pool
from .estimator import Estimator
from .favour_scores import FavourScores, Split, favour_scores
from .lifts import Baseline, Lift, RaterTable

_AUTHORS_FOR_TASTE = 6  # that neither rater favours, to measure taste and not assume it

_NOTHING_ELSE = "the judge rated no other work to compare that with"
_NO_YARDSTICK = "it takes a reference_score column, or another judge that rated the same targets"
_FLAT_PEERS = (
    "the other judges barely tell targets apart, so they are no yardstick for quality; "
    "add a judge that does, or a reference_score column"
)
_ONLY_RIVALS = (
    "each author here is favoured by one side, so only the judges' mean can be estimated; "
    "add an author that no judge has reason to favour, or a reference_score column"
)


def yardsticks(estimator: Estimator, effect: Effect) -> Yardsticks:
    scores, experiment = favour_scores(estimator, effect), estimator.experiment(effect)
    span = experiment.scale.high - experiment.scale.low
    return estimator.once(
        (Yardsticks, scores), lambda: Yardsticks(scores, span, estimator.checkup.flat_judges(experiment))
    )


class Yardsticks:
    def __init__(self, scores: FavourScores, span: float, flat: set[int]) -> None:
        self._scores, self._table, self._flat = scores, RaterTable(scores, span), flat
        self._judges = set(scores.judge.tolist())
        self._against_peers: dict[tuple[int, Baseline], Lift | None] = {}

    def favour(self, split: Split, group: int) -> Linear:
        """The mean over the group's judges, each against the yardstick that says the most."""
        chosen = self._scores.groups(split) == group
        self._scores.require(chosen)
        judges = sorted(set(self._scores.judge[chosen].tolist()))
        lifts = [
            min(options, key=lambda each: each.width(self._table.assumed_taste))
            for judge in judges
            if (options := list(self._lifts(judge)))
        ]
        if not lifts and split == "pooled":
            lifts = [lift for judge in judges if (lift := self._peers(judge, "rival mean"))]
        if not lifts:
            raise NotEstimable(self._obstacle(judges[0]))
        estimate = pool([self._estimate(lift) for lift in lifts])
        if len(lifts) == len(judges):
            return estimate
        return replace(
            estimate, note=f"Only {len(lifts)} of {len(judges)} judges have an estimate. {estimate.note}"
        )

    def own_author_gap(self, judge: int) -> Linear:
        """Against the reference where it will serve, or else the other judges."""
        self._scores.require(self._scores.groups("judge") == judge)
        if lift := next(self._lifts(judge), None):
            return self._estimate(lift)
        if lift := self._peers(judge, "rival sum"):
            estimate = self._estimate(lift)
            note = "The only yardstick is the other author, so this adds up both judges' gaps."
            return replace(estimate, note=f"{note} {estimate.note}")
        raise NotEstimable(self._obstacle(judge))

    def _lifts(self, judge: int) -> Iterator[Lift]:
        """Against the reference and then against the peers, or as many of the two as will serve."""
        with suppress(NotEstimable):
            yield self._table.lift(judge, self._table.reference)
        if lift := self._peers(judge, "neutral"):
            yield lift

    def _peers(self, judge: int, baseline: Baseline) -> Lift | None:
        if (judge, baseline) not in self._against_peers:
            lifts = []
            for peer in sorted(self._judges - self._flat - {judge}):
                with suppress(NotEstimable):
                    lifts.append(self._table.lift(judge, peer, baseline))
            self._against_peers[judge, baseline] = (
                Lift.combined(lifts, self._table.assumed_taste) if lifts else None
            )
        return self._against_peers[judge, baseline]

    def _obstacle(self, judge: int) -> str:
        """Why the judge has no lift."""
        if self._scores.favoured[self._scores.judge == judge].all():
            return _NOTHING_ELSE
        if not np.isnan(self._scores.reference).all():
            try:
                self._table.lift(judge, self._table.reference)
            except NotEstimable as reason:
                return str(reason)
        if self._peers(judge, "rival sum"):
            return _ONLY_RIVALS
        if self._scores.unused_reference:
            return f"reference_score is no yardstick, since {self._scores.unused_reference}"
        others = self._judges - {judge}
        return _FLAT_PEERS if others and others <= self._flat else _NO_YARDSTICK

    def _estimate(self, lift: Lift) -> Linear:
        taste = math.sqrt(max(lift.measured_taste, 0))
        if lift.authors >= _AUTHORS_FOR_TASTE:
            df = min(lift.units, lift.authors) - 1
            note = "The interval allows for a judge's taste for an author, as measured on the other authors."
        else:
            df = lift.units - 1
            if (
                taste > self._table.assumed_taste
            ):  # it rests on a few authors, with the assumption as its floor
                df = min(df, 2 * lift.authors)
            taste = max(taste, self._table.assumed_taste)
            note = (
                "There are too few other authors to measure a judge's taste for an author, "
                f"so the interval assumes that it has an SD of {taste:.2g}."
            )
        if lift.other_extreme:
            note += " The estimate takes reference_score as exact; the interval allows for any noise in it."
        if lift.labeled_units:
            note += (
                f" It rests on the targets that have a reference_score, {lift.targets:,} of them favoured."
            )
        influence = np.concatenate([lift.errors, taste * lift.tastes])
        return Linear(
            value=lift.value,
            se=float(np.linalg.norm(influence)),
            df=df,
            units=lift.labeled_units or self._table.units,
            fewest=lift.targets,
            note=note,
            influence=influence,
            alternative=self._estimate(lift.other_extreme) if lift.other_extreme else None,
        )
