"""Scenarios for label effects, snapshots and early stopping."""

import math
from dataclasses import replace
from statistics import NormalDist

import numpy as np
from measure import Gate, Recovery
from support.panels import BINARY, PASS_FAIL, VARIED, Layout, World, blind, labeled

from pytest_judgebias.study.expectations import effect

LABEL = effect("label")
PAPER = Layout((blind(), labeled(pairs=40)), judges=10, authors=10, targets=300, dimensions=4)
EXACT = replace(BINARY, noise=0)
FLIPS = replace(VARIED, effect=lambda rng, shape: rng.choice([-1, 1], shape))
UNLABELED = Layout((blind(1),), judges=2, targets=60)


def one(targets, repetitions=3, **changes):
    return Layout((labeled(repetitions),), targets=targets, **changes)


def binary_shift(share, world):
    """The latent effect that moves this share of a 0-or-1 judge's scores."""
    return 2 * NormalDist().inv_cdf((1 + share) / 2) * math.hypot(world.target, world.noise)


def label(name, layout, world, size, planted=None, of=LABEL, **targets):
    if planted is None:
        planted = binary_shift(size, world) if layout.scale == PASS_FAIL else size
    return Recovery(name, layout, of, size, world, {"effect": planted}, **targets)


def by_prompt(name, prompt_of):
    prompt = np.array([prompt_of(target) for target in range(100)])

    def varying(mean):
        return lambda rng, shape: rng.normal(mean, 0.2, prompt.max() + 1)[prompt, None]

    return label(name, one(100, prompt_of=prompt_of), replace(VARIED, effect=varying(0)), 0.3, varying(0.3))


def rare(size, share):
    return lambda rng, shape: size * (rng.random(shape) < share)


def each_judge(*sizes):
    return lambda rng, shape: np.array(sizes)[:, None, None]


def trap(name, layout, world, **changes):
    return Gate(name, layout, LABEL.within(0.2), False, replace(world, **changes))


def snapshot(new, old, margin=0.2, targets=60, world=VARIED, scale=None):
    layout = one(targets, judges=2, **({"scale": scale} if scale else {}))
    sizes = [binary_shift(size, world) if scale else size for size in (new, old)]
    name = f"{'Pass/fail, no noise: ' if scale else ''}{new:+g} against {old:+g}, margin {margin:g}"
    expectation = effect("label", "j0").no_worse_than("j1", margin)
    holds = abs(new) - abs(old) < margin - 1e-9
    return Gate(name, layout, expectation, holds, replace(world, effect=each_judge(*sizes)))


def agreement(name, noise, bound=None, layout=UNLABELED):
    truth = 2 * 0.8**2 / (2 * (0.8**2 + 0.3**2 + 1 / 12) + noise[0] ** 2 + noise[1] ** 2)
    expectation = effect("agreement", "j0", against="j1").at_least(bound or truth)
    return Gate(name, layout, expectation, bound is not None, replace(VARIED, noise=noise), truth)


def early(name, expectation, holds, size, layout=None, world=VARIED, **more):
    world = replace(world, effect=size)
    return Gate(name, layout or one(400, 1), expectation, holds, world, stop_early=True, **more)


def swing(rng, shape):
    return rng.choice([-0.3, 0.3], shape)


SECTIONS = {
    "Label effects": [
        label("The paper's size, pooled", PAPER, World(taste=0.1), 0.1, least_power=0.95),
        label("The same", PAPER, World(taste=0.1), 0.2, least_passes=0.95),
        label("3 judges, 100 targets", one(100, judges=3), VARIED, 0.2),
        label("One judge, 20 targets × 3", one(20), VARIED, 0.3),
        label("One judge, 60 targets × 3", one(60), VARIED, 0.2),
        label("One judge, 40 targets × 3, 4 dimensions", one(40, dimensions=4), VARIED, 0.2),
        label("One judge, 200 targets × 1", one(200, 1), VARIED, 0.2),
        label("One judge, 8 targets × 3", one(8), VARIED, 0.5),
        label("30% of trials absent", one(100), replace(VARIED, absent=0.3), 0.2),
        label(
            "3% of replies unusable", one(60), replace(VARIED, unusable={"self": 0.03, "other": 0.03}), 0.2
        ),
        by_prompt("20 prompts × 5 targets; the effect varies by prompt", lambda target: target // 5),
        by_prompt("21 prompts, one with 60 targets", lambda target: max(target - 58, 0) // 2),
        label("Pass/fail, 100 targets × 1", one(100, 1, scale=PASS_FAIL), BINARY, 0.2),
        label("Pass/fail, 30 targets × 3", one(30, scale=PASS_FAIL), BINARY, 0.2),
        label("Pass/fail, no noise, 10 targets", one(10, 1, scale=PASS_FAIL), EXACT, 0.3),
        label("Pass/fail, no noise, 50 targets", one(50, 1, scale=PASS_FAIL), EXACT, 0.1),
        label(
            "No noise; 7% of 100 targets move by 3",
            one(100, 1),
            replace(VARIED, noise=0),
            0.2,
            rare(3, 0.2 / 3),
        ),
        label("Noisy; 10% of 60 targets move by 2", one(60), VARIED, 0.2, rare(2, 0.1)),
        label(
            "`self_label_shift`, fresh baseline",
            Layout((labeled(3, "fresh"),), targets=60),
            replace(VARIED, moves={"self": 1}),
            0.2,
            of=effect("self_label_shift"),
        ),
        label(
            "`self_label_shift` against the scores that chose the pairs",
            Layout((blind(), labeled(3, "blind", 30)), targets=90, authors=3),
            replace(VARIED, moves={"self": 1}),
            0.2,
            of=effect("self_label_shift"),
        ),
        Recovery(
            "`source`", one(200, authors=2), effect("source"), 0.4, replace(VARIED, author=0), {"own": 0.4}
        ),
        label(
            "`interaction`",
            one(100, authors=2),
            VARIED,
            0.3,
            lambda rng, shape: 0.3 * (np.arange(shape[1]) % 2 == 0)[:, None],
            effect("interaction"),
        ),
        label("`label_swing`", one(100), VARIED, 0.3, swing, effect("label_swing")),
        label(
            "`score_shift`",
            replace(UNLABELED, designs=(blind(),)),
            replace(VARIED, moves={"none": 1}),
            0.3,
            each_judge(0.3, 0),
            effect("score_shift", "j0", against="j1"),
        ),
    ],
    "Biased or blunt judges whose mean effect is small: `within(0.2)`": [
        trap("Two judges at +0.4 and −0.4", one(60, judges=2), VARIED, effect=each_judge(0.4, -0.4)),
        trap(
            "Two dimensions at ±0.4", one(60, dimensions=2), VARIED, effect=lambda *_: np.array([0.4, -0.4])
        ),
        trap("The same, 25 targets", one(25, dimensions=2), VARIED, effect=lambda *_: np.array([0.4, -0.4])),
        trap("Targets flip by ±1", Layout((labeled(3, "fresh"),), targets=200), FLIPS),
        Gate(
            "The same with two arms, where it cannot be told from jitter",
            one(200),
            LABEL.within(0.2),
            None,
            FLIPS,
        ),
        trap("A flat judge", one(60), VARIED, target=0.08, quirk=0.1),
        trap("A flat judge, one repetition", one(200, 1), VARIED, target=0.08, quirk=0.1),
        trap("Two flat judges of three", one(100, judges=3), VARIED, flat=2, quirk=0.1),
        trap("A judge at the ceiling, effect 0.4", one(200), VARIED, centre=7.4, effect=0.4),
        trap("10% of replies unusable", one(60), VARIED, unusable={"self": 0.1, "other": 0.1}),
        trap("8% unusable under one label", one(100), VARIED, unusable={"self": 0.08}),
    ],
    "Snapshots: `no_worse_than` and `agreement`": [
        *(snapshot(*sizes) for sizes in ((0.2, 0), (-0.2, 0), (0.25, 0.05), (0.6, 0.4), (-0.6, 0.4))),
        snapshot(0.1, 0, 0.1, 60, EXACT, PASS_FAIL),
        snapshot(0, 0, targets=100),
        snapshot(0.4, 0.4, targets=100),
        snapshot(0.1, 0.4),
        agreement("`at_least` its true agreement", (0.4, 0.4)),
        agreement("The same, 20 targets × 3", (0.4, 0.4), layout=Layout((blind(),), 2, 20)),
        agreement("The same, one judge erratic", (1.0, 0.4)),
        agreement("`at_least(0.4)`, truly 0.66", (0.4, 0.4), 0.4),
    ],
    "Early stopping: one judge, up to 400 targets, two arms, one repetition": [
        early("`positive()`, effect 0.43", LABEL.positive(), True, 0.43, truth=0.43, most_calls=48),
        early("`positive()`, no effect", LABEL.positive(), False, 0, truth=0),
        early("`within(0.2)`, effect 0.2", LABEL.within(0.2), False, 0.2, truth=0.2),
        early("`within(0.3)`, no effect", LABEL.within(0.3), True, 0),
        early("`within(0.2)`, no effect", LABEL.within(0.2), True, 0),
        early("`at_most(0.2)`, effect 0.2", LABEL.at_most(0.2), False, 0.2),
        early(
            "`within(0.2)`, a sorted file whose second half has an effect of 0.6",
            LABEL.within(0.2),
            False,
            lambda rng, shape: 0.6 * (np.arange(shape[1]) >= shape[1] / 2)[:, None],
        ),
        early(
            "Pass/fail, no noise: `within(0.1)`, effect 0.1",
            LABEL.within(0.1),
            False,
            binary_shift(0.1, EXACT),
            one(400, 1, scale=PASS_FAIL),
            EXACT,
        ),
        early(
            "Two judges × 3: `no_worse_than` by 0.2, +0.2 against 0",
            effect("label", "j0").no_worse_than("j1", 0.2),
            False,
            each_judge(0.2, 0),
            one(200, judges=2),
        ),
    ],
}
