"""Runs simulated panels through the product's verdicts, and counts what comes out."""

import math
from dataclasses import dataclass, replace
from statistics import median

import numpy as np
from scipy.stats import norm, t
from support.panels import Layout, World

from pytest_judgebias.analysis.effects.estimator import Estimator
from pytest_judgebias.analysis.stats.looks import looks
from pytest_judgebias.analysis.verdicts.rulings import decide
from pytest_judgebias.analysis.verdicts.stopping import settles
from pytest_judgebias.study.expectations import Effect, Expectation

MOST_ERRORS = 0.065
LEAST_COVERAGE = 0.93
POWER = 0.8
MOST_COST, FEW_TARGETS = 1.5, 120  # times a paired t test's targets, or else this many
MOST_COST_OF_STOPPING = 1.25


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
    least_passes: float = 0

    HEADINGS = ("true?", "pass", "fail", "declined", "coverage", "median calls")

    def measure(self, panels, rng):
        expectations = (
            self.expectation,
            *([] if self.truth is None else [self.expectation.effect.positive()]),
        )
        if self.stop_early:
            calls, runs = zip(
                *(_until_settled(self.layout, self.world, expectations, rng) for _ in range(panels)),
                strict=True,
            )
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
            and found["pass"] >= self.least_passes
            and (found["median calls"] or 0) <= self.most_calls
        )


@dataclass(frozen=True)
class Cost:
    """The size at which a fair judge passes four times in five, beside a paired t equivalence test's.

    Both count the calls of the two arms that are compared.
    """

    name: str
    layout: Layout
    expectation: Expectation
    world: World
    stop_early: bool = False
    excuse: str | None = None  # why it needs more than the aim

    HEADINGS = ("t test", "calls", "ratio", "targets", "with `stop_early`", "why more")

    def measure(self, panels, rng):
        by_t_test, each = self._t_test_targets(rng), 2 * self.layout.designs[0].repetitions
        targets = self._targets(by_t_test, panels, rng, stop_early=False)
        early = self._targets(targets, panels, rng, stop_early=True) if self.stop_early else None
        return {
            "t test": by_t_test * each,
            "calls": targets * each,
            "ratio": targets / by_t_test,
            "targets": targets,
            "with `stop_early`": early,
            "why more": self.excuse,
        }

    def met(self, found):
        cheap = found["ratio"] <= MOST_COST or found["targets"] <= FEW_TARGETS or bool(self.excuse)
        return cheap and (found["with `stop_early`"] or 0) <= MOST_COST_OF_STOPPING * found["targets"]

    def _t_test_targets(self, rng):
        layout = replace(self.layout, targets=5000)
        estimate = Estimator(layout.manifest, self.world.ratings(layout, rng)).get(self.expectation.effect)
        sd, sizes = estimate.se * math.sqrt(estimate.units), np.arange(10, 5000)
        fits = (t.isf(0.05, sizes - 1) + norm.isf((1 - POWER) / 2)) * sd / np.sqrt(sizes)
        return int(sizes[np.argmax(fits < self.expectation.margin)])

    def _targets(self, start, panels, rng, *, stop_early):
        """Climbs in steps of 4% on a few panels, and confirms each promising size on all of them."""
        for step in range(120):
            layout = replace(self.layout, targets=math.ceil(start * 1.04**step))
            tries = ((panels // 40 + 1, 0.6), (panels // 5 + 1, POWER - 0.02), (panels, POWER))
            if all(self._chance(layout, count, rng, stop_early) >= least for count, least in tries):
                break
        return layout.targets

    def _chance(self, layout, panels, rng, stop_early):
        run = (lambda *args: _until_settled(*args)[1]) if stop_early else _verdicts
        return _share([run(layout, self.world, [self.expectation], rng)[0] for _ in range(panels)], "pass")


def _until_settled(layout, world, expectations, rng):
    """Targets are visited in a random order, which is what their hashes give."""
    ratings, manifest = world.ratings(layout, rng), replace(layout.manifest, stop_early=True)
    turn = rng.permutation(layout.targets)[ratings.target.codes]
    for units in looks(layout.targets):
        estimator = Estimator(manifest, ratings[np.flatnonzero(turn < units)])
        if units == layout.targets or settles(estimator, expectations[0]):
            break
    return int(np.sum(turn < units)), [decide(estimator, each) for each in expectations]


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
