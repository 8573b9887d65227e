"""One expectation's chance to pass over simulated runs, and the size at which it would pass."""

import math
from contextlib import suppress
from typing import TypedDict

import numpy as np
from scipy.special import pdtrc

from ...study.catalogue import Meaning
from ...study.expectations import Expectation
from ..effects.estimator import Estimator
from ..health.discrimination import LEAST_ROOM, Room
from ..stats.arrays import Codes, finite
from ..stats.intervals import NotEstimable, turning_point
from ..stats.looks import RIPE_SHARE, looks
from ..verdicts import guards
from ..verdicts.claims import LEAST_UNITS, Claim
from ..verdicts.phrases import about
from ..verdicts.rulings import rule

POWER = 0.8

_POWER_TO_SHRINK = 0.9  # a quiet sample is the likeliest to suggest fewer targets, so that needs some slack
_MOST_GROWTH = 1e5
_EARLIER_LOOKS = 4  # that could have passed where the last does not


class Prospect(TypedDict):
    """An expectation that an unbiased judge should meet."""

    expectation: str
    chance: float
    units: int
    needed: int | None  # to pass four times in five; null where no number would
    noun: str
    short_of_room: bool  # too few targets are away from the commonest score
    obstacle: str | None  # a typical reason, where more of the same targets would not help


class Tally:
    def __init__(self, expectation: Expectation, meaning: Meaning) -> None:
        self.expectation, self.claim = expectation, Claim.of(expectation, meaning)
        self.passes: list[bool] = []
        self.obstacles: list[str] = []
        self.growths: list[float] = []
        self.room: list[float] = []
        self.units = 0

    def add(self, estimator: Estimator, turns: Codes) -> bool:
        effect = self.expectation.effect
        self.passes.append(passes(estimator, self.expectation, turns))
        blocked = True
        with suppress(NotEstimable):
            self.units = guards.measure(estimator, self.expectation).units
            judges = guards.discrimination(estimator, effect).values()
            self.room.append(min(each.room.away for each in judges))
            if estimator.meaning(effect).narrows_with == "targets":
                all_of = [self.expectation, *guards.each_judge(estimator, self.expectation)]
                all_of += guards.parts(estimator, self.expectation)
                self.growths.append(max(self._growth(estimator, each) for each in all_of))
                blocked = any(each.flat and not each.monotone for each in judges) or not self.room[-1]
        if blocked and not self.passes[-1]:
            self.obstacles.append(rule(estimator, self.expectation).reason)
        return self.passes[-1]

    def prospect(self, recorded: Estimator) -> Prospect:
        blocked = 2 * len(self.obstacles) > len(self.passes)
        room = Room(float(np.mean(self.room))) if self.room else Room()
        return Prospect(
            expectation=str(self.expectation),
            chance=finite(np.mean(self.passes)),
            units=self.units,
            needed=self._needed(room) if self.growths and room.away and not blocked else None,
            noun=recorded.experiment(self.expectation.effect).units.noun,
            short_of_room=room.growth > 1,
            obstacle=self.obstacles[0] if blocked else None,
        )

    def _needed(self, room: Room) -> int:
        """The runs at this size are the better evidence of whether it takes more or fewer."""
        growths, shrinks = np.array(self.growths), np.mean(self.passes) >= POWER
        aim = _POWER_TO_SHRINK if shrinks else POWER

        def is_enough(growth: float) -> bool:
            """A run needs both a narrow interval and enough targets away from the commonest score."""
            has_room = pdtrc(LEAST_ROOM - 1, room.away * growth) if math.isfinite(room.away) else 1
            return bool(np.mean(growths <= growth) * has_room >= aim)

        growth = turning_point(is_enough, growths.min(), _MOST_GROWTH, precision=0.005)
        if shrinks:
            return min(about(self.units * growth), self.units)
        return about(self.units * max(growth, 1.1))

    def _growth(self, estimator: Estimator, expectation: Expectation) -> float:
        """How many times the units would have let this run pass. Its error shrinks with its interval."""
        estimate = guards.measure(estimator, expectation)
        alpha = self.claim.alpha * (RIPE_SHARE if estimator.manifest.stop_early else 1)

        def fits(growth: float) -> bool:
            shift = estimate.value * (1 / math.sqrt(growth) - 1)
            low, high = estimate.bounds(alpha, growth)
            return self.claim.outcome((low + shift, high + shift)) == "pass"

        return turning_point(fits, LEAST_UNITS / estimate.fewest, _MOST_GROWTH, precision=0.015)


def passes(estimator: Estimator, expectation: Expectation, turns: Codes) -> bool:
    """With early stopping, at any of the last looks. `turns` is each target's place in the order."""
    if rule(estimator, expectation).outcome == "pass":
        return True
    manifest, ratings = estimator.manifest, estimator.ratings
    earlier = looks(len(turns))[-1 - _EARLIER_LOOKS : -1] if manifest.stop_early else []
    prefixes = (ratings[np.flatnonzero(turns[ratings.target.codes] < count)] for count in reversed(earlier))
    return any(rule(Estimator(manifest, each), expectation).outcome == "pass" for each in prefixes)
