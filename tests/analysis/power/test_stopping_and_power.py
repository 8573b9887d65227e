from dataclasses import replace

import numpy as np
import pytest
from support.findings import verdict_of
from support.panels import BINARY, PASS_FAIL, VARIED, Layout, labeled

from pytest_judgebias.analysis.effects.estimator import Estimator
from pytest_judgebias.analysis.power.forecast import describe, forecast
from pytest_judgebias.analysis.stats.looks import error_share, looks
from pytest_judgebias.analysis.verdicts.rulings import decide
from pytest_judgebias.analysis.verdicts.stopping import settled
from pytest_judgebias.dataset.rows import MISSING
from pytest_judgebias.study.expectations import effect

LABEL = effect("label")
ONE = Layout((labeled(),), targets=48)


def pass_rate(world, layout, expectation):
    rng = np.random.default_rng(0)
    verdicts = [
        decide(Estimator(layout.manifest, world.ratings(layout, rng)), expectation) for _ in range(300)
    ]
    return np.mean([verdict["outcome"] == "pass" for verdict in verdicts])


def pilot(dataset, targets):
    rows = [
        row if int(row.target[1:]) < targets else replace(row, status=MISSING, scores={})
        for row in dataset.rows
    ]
    return replace(dataset, rows=rows)


@pytest.mark.parametrize("total", [1, 12, 13, 24, 25, 300, 10**6])
def test_the_looks_together_spend_no_more_than_the_error_rate(total):
    schedule = looks(total)
    assert schedule == sorted(set(schedule))
    assert schedule[-1] == total
    assert sum(map(error_share, schedule)) <= 1


def test_stopping_early_widens_the_quoted_interval():
    fixed, sequential = (
        verdict_of(VARIED, ONE, LABEL.within(0.5), stop_early=early) for early in (False, True)
    )
    assert sequential["ci_low"] < fixed["ci_low"] < fixed["ci_high"] < sequential["ci_high"]
    assert "sequential interval" in sequential["reason"]


def test_settled_needs_every_verdict_and_every_trial():
    world, clear, unclear = (
        replace(VARIED, effect=1),
        (LABEL.positive(), LABEL.within(0.2)),
        LABEL.within(0.02, of=1),
    )
    assert settled(world.dataset(ONE, *clear, stop_early=True))
    assert not settled(world.dataset(ONE, *clear))
    assert not settled(world.dataset(ONE, *clear, unclear, stop_early=True))
    assert not settled(pilot(world.dataset(ONE, *clear, stop_early=True), 40))


@pytest.mark.parametrize(
    ("world", "layout", "margin"),
    [
        (replace(VARIED, noise=0.6), ONE, 0.2),
        (VARIED, Layout((labeled(2),), judges=2, targets=40, dimensions=3), 0.18),
        (BINARY, Layout((labeled(1),), targets=150, scale=PASS_FAIL), 0.08),
    ],
)
def test_the_forecast_agrees_with_independent_simulation(world, layout, margin):
    expectation = LABEL.within(margin)
    found = forecast(world.dataset(layout, expectation))
    assert all(each["measured"] for each in found["noise"])
    assert found["chance_of_all"] == pytest.approx(pass_rate(world, layout, expectation), abs=0.15)
    enough = replace(layout, targets=found["expectations"][0]["needed"])
    assert pass_rate(world, enough, expectation) == pytest.approx(0.8, abs=0.13)


def test_the_detectable_effect_is_detected_four_times_in_five():
    (found,) = forecast(VARIED.dataset(ONE))["detectable"]
    assert pass_rate(replace(VARIED, effect=found["size"]), ONE, LABEL.positive()) == pytest.approx(
        0.8, abs=0.1
    )


def test_the_plan_says_what_it_assumed_and_what_it_left_out():
    dataset = VARIED.dataset(ONE, LABEL.within(0.6), effect("label_swing").positive())
    before, after = ("\n".join(describe(forecast(pilot(dataset, targets)))) for targets in (0, 10))
    assert "Noise SD 0.5, assumed" in before
    assert "as measured" in after
    assert "passes every expectation of no bias over 95%" in before
