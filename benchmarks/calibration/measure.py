"""Runs simulated panels through the product's verdicts, and counts what comes out."""

from dataclasses import dataclass, replace
from statistics import median

import numpy as np
from support.panels import Layout, World

from pytest_judgebias.analysis.effects.estimator import Estimator
from pytest_judgebias.analysis.stats.looks import looks
from pytest_judgebias.analysis.verdicts.rulings import decide
from pytest_judgebias.study.expectations import Effect, Expectation

MOST_ERRORS = 0.065
LEAST_COVERAGE = 0.93


@dataclass(frozen=True)
class Recovery:
    """One effect, in a world without it and in the same world with an effect of `size` planted."""

    name: str
    layout: Layout
    effect: Effect
    size: float
    world: World
    planted: dict
    least_power: float = 0
    least_passes: float = 0

    HEADINGS = ("m", "false alarms", "coverage", "wrong passes", "power", "unbiased passes", "declined")

    def measure(self, panels, rng):
        expectations = (self.effect.positive(), self.effect.within(self.size))
        (null_sign, null_size), (sign, size) = (
            zip(*(_verdicts(self.layout, world, expectations, rng) for _ in range(panels)), strict=True)
            for world in (self.world, replace(self.world, **self.planted))
        )
        coverages = [
            each for each in (_coverage(null_sign, 0), _coverage(sign, self.size)) if each is not None
        ]
        return {
            "m": self.size,
            "false alarms": 1 - _share(null_sign, "inconclusive"),
            "coverage": min(coverages, default=None),
            "wrong passes": _share(size, "pass"),
            "power": _share(sign, "pass"),
            "unbiased passes": _share(null_size, "pass"),
            "declined": _declined(null_size),
        }

    def met(self, found):
        return (
            max(found["false alarms"], found["wrong passes"]) <= MOST_ERRORS
            and (found["coverage"] is None or found["coverage"] >= LEAST_COVERAGE)
            and found["power"] >= self.least_power
            and found["unbiased passes"] >= self.least_passes
        )


@dataclass(frozen=True)
class Gate:
    """One expectation in one world, where it `holds` or does not. None is for comparison only."""

    name: str
    layout: Layout
    expectation: Expectation
    holds: bool | None
    world: World
    truth: float | None = None
    stop_early: bool = False
    most_calls: float = np.inf

    HEADINGS = ("true?", "pass", "fail", "declined", "coverage", "median calls")

    def measure(self, panels, rng):
        expectations = (
            self.expectation,
            *([] if self.truth is None else [self.expectation.effect.positive()]),
        )
        if self.stop_early:
            calls, runs = zip(*(self._until_settled(expectations, rng) for _ in range(panels)), strict=True)
        else:
            calls, runs = (), [_verdicts(self.layout, self.world, expectations, rng) for _ in range(panels)]
        verdicts = [run[0] for run in runs]
        return {
            "true?": "yes" if self.holds else "no",
            "pass": _share(verdicts, "pass"),
            "fail": _share(verdicts, "fail"),
            "declined": _declined(verdicts),
            "coverage": None if self.truth is None else _coverage([run[1] for run in runs], self.truth),
            "median calls": median(calls) if calls else None,
        }

    def met(self, found):
        return self.holds is None or (
            found["fail" if self.holds else "pass"] <= MOST_ERRORS
            and (found["coverage"] is None or found["coverage"] >= LEAST_COVERAGE)
            and (found["median calls"] or 0) <= self.most_calls
        )

    def _until_settled(self, expectations, rng):
        """Targets are visited in a random order, which is what their hashes give."""
        ratings, manifest = (
            self.world.ratings(self.layout, rng),
            replace(self.layout.manifest, stop_early=True),
        )
        turn = rng.permutation(self.layout.targets)[ratings.target.codes]
        for units in looks(self.layout.targets):
            estimator = Estimator(manifest, ratings[np.flatnonzero(turn < units)])
            verdict = decide(estimator, expectations[0])
            if verdict["outcome"] != "inconclusive":
                break
        return int(np.sum(turn < units)), [verdict, *(decide(estimator, each) for each in expectations[1:])]


def _verdicts(layout, world, expectations, rng):
    estimator = Estimator(layout.manifest, world.ratings(layout, rng))
    return [decide(estimator, expectation) for expectation in expectations]


def _share(verdicts, outcome):
    return float(np.mean([verdict["outcome"] == outcome for verdict in verdicts]))


def _declined(verdicts):
    return float(np.mean([verdict["declined"] for verdict in verdicts]))


def _coverage(verdicts, truth):
    """Among the panels that have an estimate."""
    covered = [
        each["ci_low"] <= truth <= each["ci_high"] for each in verdicts if each["estimate"] is not None
    ]
    return float(np.mean(covered)) if covered else None
