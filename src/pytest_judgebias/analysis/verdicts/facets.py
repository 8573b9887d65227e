"""The parts of an effect in which a small mean can hide a bias: judges, dimensions, groups and movement."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from ...study.expectations import Effect, Expectation
from ...study.rubric import AVERAGE
from ..effects.estimator import Estimator
from ..effects.movement import excess_movement
from ..effects.paired import paired
from ..effects.target_groups import ENDS, STRONGER, WEAKER, Groups, by_group
from ..stats.intervals import Interval, Linear, NotEstimable
from ..stats.unit_means import difference, size_gap, weighted_sum
from .claims import LEAST_UNITS, Claim
from .guards import measure, parts
from .phrases import position, signed

_FEWEST_TO_LEAN = 3
_FAR = 2  # margins: a group that seems so far out is worth waiting for, however unsure that is
_MINOR = 0.25  # of the error rate, for suspecting single judges and dimensions, and the ends


@dataclass(frozen=True)
class Facet:
    effect: Effect
    kind: Literal["mean", "group", "movement"]
    readings: Sequence[Interval]  # under different assumptions; it takes all of them to accuse a judge
    claim: Claim
    group: str = ""

    @cached_property
    def estimate(self) -> Interval:
        """The mildest reading."""
        if self.side > 0:
            return min(self.readings, key=lambda each: each.value)
        return max(self.readings, key=lambda each: each.value)

    @cached_property
    def side(self) -> int:
        """1 or −1 where every reading is estimated above or below the claim, and otherwise 0."""
        values = [each.value for each in self.readings]
        return (min(values) >= self.claim.high) - (max(values) <= self.claim.low)

    @property
    def units(self) -> int:
        return min(each.fewest for each in self.readings)

    def is_beyond(self, alpha: float) -> bool:
        return all(self.claim.outcome(each.bounds(alpha)) == "fail" for each in self.readings)

    def is_real(self, alpha: float) -> bool:
        bounds = [each.bounds(alpha) for each in self.readings]
        return all(low > 0 if self.side > 0 else high < 0 for low, high in bounds)

    def clause(self, *, sure: bool, other: str | None) -> str:
        """`other` is the judge that `no_worse_than` compares with."""
        verb = "is" if sure else "seems to be"
        if self.kind == "movement":
            beyond = "any change of the prompt does" if other is None else f"it does for {other}"
            size = math.sqrt(self.estimate.value)
            return f"{self.effect} {verb} moving single scores by about {size:.2g} more than {beyond}"
        where = f" on {self.group} (n = {self.estimate.units:,})" if self.group else ""
        amount = signed(self.estimate.value) + ("" if other is None else f" larger than that of {other}")
        limit = f"{'clearly ' if sure else ''}{position(self.claim, inside=False)}"
        return f"{self.effect}{where} {verb} {amount}, {limit}"


class Facets:
    """All the facets of one claim of no bias. They share its error rate, by Holm's procedure.

    That rejects something exactly when Bonferroni's does.
    """

    def __init__(self, estimator: Estimator, expectation: Expectation, claim: Claim) -> None:
        self._estimator, self._effect, self._claim = estimator, expectation.effect, claim
        self._all = [
            facet
            for whole in (expectation, *parts(estimator, expectation))
            for each in _slices(estimator, whole)
            for facet in self._of(each)
        ]
        self._tested = [facet for facet in self._all if facet.units >= LEAST_UNITS]
        order = ("mean", "group", "movement")
        self._astray = sorted(
            (facet for facet in self._tested if facet.side),
            key=lambda facet: (order.index(facet.kind), -abs(facet.estimate.value)),
        )

    def shown(self, alpha: float) -> Facet | None:
        """One that clearly lies beyond the claim."""
        return next((each for each in self._astray if each.is_beyond(alpha / len(self._tested))), None)

    def suspect(self) -> Facet | None:
        """One that is clearly not zero, and is estimated beyond the claim.

        This only withholds a pass, so each kind of facet has an error rate of its own, at every look. Single
        judges, dimensions and the ends are many, and have a smaller one.
        """
        peers = Counter((each.kind, self._is_main(each)) for each in self._tested)
        for facet in self._astray:
            is_main = self._is_main(facet)
            if facet.is_real(self._claim.alpha * (1 if is_main else _MINOR) / peers[facet.kind, is_main]):
                return facet
        return None

    def may_turn(self) -> bool:
        """Whether more targets might well show a bias in a group, however small the group is yet."""
        groups = [each for each in self._all if each.kind == "group" and each.units >= _FEWEST_TO_LEAN]
        groups = [each for each in groups if each.group not in ENDS]  # so small that they often seem far out
        alpha, far = self._claim.alpha / max(len(groups), 1), _FAR * self._claim.margin
        # A ceiling leaves few weak targets, and they are where a bias is likeliest to hide.
        likeliest = (self._effect, WEAKER)
        return any(
            (each.effect, each.group) == likeliest or abs(each.estimate.value) > far or each.is_real(alpha)
            for each in groups
            if each.side
        )

    def _is_main(self, facet: Facet) -> bool:
        return facet.effect == self._effect and facet.group not in ENDS

    def _of(self, expectation: Expectation) -> Iterator[Facet]:
        effect = expectation.effect
        if effect != self._effect:
            with suppress(NotEstimable):
                yield Facet(effect, "mean", [measure(self._estimator, expectation)], self._claim)
        with suppress(NotEstimable):
            yield from self._groups(effect, expectation.other)
            yield from self._movement(effect, expectation.other)

    def _groups(self, effect: Effect, other: str | None) -> Iterator[Facet]:
        ours = by_group(self._estimator, effect)
        if other is None:
            yield from (Facet(effect, "group", ways, self._claim, name) for name, ways in ours.items())
            return
        theirs = by_group(self._estimator, replace(effect, judge=other))
        for name, ways in ours.items():
            if name in theirs:
                yield Facet(effect, "group", list(map(size_gap, ways, theirs[name])), self._claim, name)
        if all(name in groups for groups in (ours, theirs) for name in (WEAKER, STRONGER)):
            # Two judges' noise can hide it in each group. Their mean size is the larger of these two halves.
            readings = [
                size_gap(opposed, allowed)
                for opposed, *each in zip(
                    _halved(ours, -1), _halved(theirs, -1), _halved(theirs, 1), strict=True
                )
                for allowed in each
            ]
            yield Facet(effect, "group", readings, self._claim, "weaker and stronger targets alike")

    def _movement(self, effect: Effect, other: str | None) -> Iterator[Facet]:
        scores, claim = paired(self._estimator, effect), self._claim
        # Each judge of a panel has its own facets, and movement between two judges is `agreement`'s business.
        if len(scores) != 1 or effect.against:
            return
        direction, allowed = claim.direction, []
        if other is not None:
            theirs = paired(self._estimator, replace(effect, judge=other))
            direction, allowed = 0, [excess for each in theirs for excess in excess_movement(each)]
        # As much as shifts of one step can add up to, while their mean stays inside the margin.
        limit = replace(
            claim, low=-math.inf, high=claim.margin * max(claim.margin, scores[0].experiment.step)
        )
        for excess in excess_movement(scores[0], direction):
            yield Facet(effect, "movement", [excess, *(difference(excess, each) for each in allowed)], limit)


def _halved(groups: Groups, sign: int) -> list[Linear]:
    """Half the sum, or half the difference, of the effects on the weaker and the stronger targets."""
    return [
        weighted_sum(both, [0.5, sign / 2]) for both in zip(groups[WEAKER], groups[STRONGER], strict=True)
    ]


def _slices(estimator: Estimator, expectation: Expectation) -> Iterator[Expectation]:
    """The expectation itself, and the same for each judge and dimension under it."""
    effect, experiment = expectation.effect, estimator.experiment(expectation.effect)
    panel = estimator.judges(effect)
    several = effect.dimension == AVERAGE and len(experiment.dimensions) > 2
    for judge in (effect.judge, *(experiment.judges[judge] for judge in panel if len(panel) > 1)):
        # The paper's errors are too small to accuse one judge with.
        method = effect.method if judge == effect.judge else "calibrated"
        for dimension in experiment.dimensions if several else (effect.dimension,):
            yield replace(
                expectation, effect=replace(effect, judge=judge, dimension=dimension, method=method)
            )
