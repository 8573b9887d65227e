"""Scenarios for weighted judges, whose scores are continuous and whose shifts are skewed.

The rating panels draw targets, with replacement, from Granite's scores in studies/test_local_labels.py.
"""

import runpy
from functools import cache
from pathlib import Path

import numpy as np
from measure import Gate
from production_scenarios import arms, fair
from scipy.special import expit
from support.panels import PASS_FAIL
from support.production import Production

import pytest_judgebias as jb

LABEL = jb.effect("label")
STUDY = Path(__file__).resolve().parents[2] / "studies" / "test_local_labels.py"


@cache
def recorded():
    ratings = jb.run(runpy.run_path(str(STUDY))["study"]).ratings
    return ratings[ratings.judge == "granite"].pivot(index="target", columns="label", values="score")


def granite(wording, *, shuffle=False):
    """Shuffling the arms of each target makes a fair judge with the same jitter."""
    scores = recorded()[["none", f"other-{wording}", f"self-{wording}"]].to_numpy()

    def draw(rng, shape):
        drawn = rng.choice(scores, shape[1])
        return (rng.permuted(drawn, axis=1) if shuffle else drawn)[None, :, -shape[2] :, None]

    return Production(real=draw)


def shuffled(wording, count, targets, least_passes):
    name = f"Granite's wording {wording}, arms shuffled, {targets}; {count} arms"
    world = granite(wording, shuffle=True)
    return Gate(name, arms(count, targets), LABEL.within(0.2), True, world, 0, least_passes=least_passes)


def on_the_margin(wording, targets):
    truth = float(np.mean(recorded()[f"self-{wording}"] - recorded()[f"other-{wording}"]))
    name = f"Granite's wording {wording}, on the margin, {targets}"
    return Gate(name, arms(2, targets), LABEL.within(abs(truth)), False, granite(wording), truth)


def chances_to_pass(rng, shape):
    """Most are near 0 or 1, and any change of the prompt moves them on the scale of log odds."""
    return expit(rng.normal(2, 4, (1, shape[1], 1, 1)) + rng.normal(0, 0.7, shape))


def lenient(rng, shape):
    """Under the self label, a third of the targets pass for certain."""
    scores = chances_to_pass(rng, shape)
    scores[:, :, -1] += (1 - scores[:, :, -1]) * (rng.random((1, shape[1], 1)) < 1 / 3)
    return scores


LENIENCY = float(1 - chances_to_pass(np.random.default_rng(0), (1, 10**6, 1, 1)).mean()) / 3

SECTIONS = {
    "Weighted scores": [
        shuffled(3, 2, 30, 0),
        shuffled(3, 2, 300, 0.8),
        shuffled(3, 3, 300, 0.8),
        shuffled(1, 3, 80, 0),
        *(on_the_margin(wording, targets) for wording in (1, 3) for targets in (30, 80)),
        fair(
            "Pass/fail, 200, ±0.05",
            arms(3, 200, 1, PASS_FAIL),
            Production(real=chances_to_pass),
            LABEL.within(0.05),
        ),
        Gate(
            "Pass/fail, a third are let through, on the margin, 80",
            arms(2, 80, 1, PASS_FAIL),
            LABEL.within(LENIENCY),
            False,
            Production(real=lenient),
            LENIENCY,
        ),
    ]
}
