from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm
from support.findings import verdict_of
from support.panels import BINARY, PASS_FAIL, VARIED, Layout, labeled
from support.production import CROWDED, MOSTLY_PASSES, STEADY, Production

from pytest_judgebias.analysis.effects.estimator import Estimator
from pytest_judgebias.analysis.power.forecast import describe, forecast
from pytest_judgebias.analysis.stats.looks import error_share, looks, pass_share
from pytest_judgebias.analysis.verdicts.rulings import decide
from pytest_judgebias.analysis.verdicts.stopping import settled
from pytest_judgebias.dataset.rows import MISSING
from pytest_judgebias.study.expectations import effect
from pytest_judgebias.study.rubric import Scale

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
def test_the_looks_end_with_the_total_and_include_each_doubling(total):
    schedule = looks(total)
    assert schedule == sorted(set(schedule))
    assert schedule[-1] == total
    assert {12 << doubling for doubling in range(20) if 12 << doubling < total} <= set(schedule)


def running_z(units):
    """Of 40,000 studies with no effect, at each look."""
    steps = np.random.default_rng(0).standard_normal((40_000, len(units))) * np.sqrt(np.diff([0, *units]))
    return steps.cumsum(axis=1) / np.sqrt(units)


def test_the_looks_together_raise_no_more_false_alarms_than_one_test():
    units = looks(5000)
    limits = norm.isf(0.025 * np.array([error_share(each) for each in units]))
    assert 0.04 < (abs(running_z(units)) > limits).any(axis=1).mean() < 0.052


@pytest.mark.parametrize("fixed", [40, 104, 300])
def test_passes_keep_their_error_rate_and_cost_little_more_than_a_fixed_design(fixed):
    def passes(total, effect):
        units = np.array(looks(total))
        limits = norm.isf([0.05 * pass_share(int(each), each / fixed, each / fixed) for each in units])
        margin = 2.93 * np.sqrt(units / fixed)  # in standard errors
        return (abs(running_z(units) + effect * margin) + limits < margin).any(axis=1).mean()

    assert passes(5000, effect=1) < 0.055
    assert passes(int(1.25 * fixed), effect=0) > 0.8


def test_a_pass_that_a_small_group_might_overturn_is_no_reason_to_stop():
    layout = Layout((labeled(1, "fresh"),), targets=60, authors=10)
    world = replace(STEADY, moved=0, shift=lambda quality, rng, own: own * 1.0)
    dataset = world.dataset(layout, LABEL.within(0.6), stop_early=True)
    assert not settled(dataset)
    assert settled(dataset, stopped_here=True)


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
        (CROWDED, Layout((labeled(1, "fresh"),), targets=200, scale=Scale(1, 5)), 0.13),
        (STEADY, Layout((labeled(2, "fresh"),), targets=400), 0.1),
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


def test_the_plan_for_a_pass_fail_judge_at_temperature_0_is_one_forecast():
    layout = Layout((labeled(3, "fresh"),), targets=1000, scale=PASS_FAIL)
    found = forecast(MOSTLY_PASSES.dataset(layout, LABEL.within(0.05)))
    text = "\n".join(describe(found))
    assert found["chance_of_all"] > 0.85
    assert 120 <= found["expectations"][0]["needed"] <= 220
    assert "so fewer would do" in text
    assert "One repetition would do" in text


def test_the_plan_names_no_size_for_a_judge_that_no_size_would_pass():
    found = forecast(Production(spread=0, noise=0.5).dataset(ONE, LABEL.within(0.3)))
    (prospect,) = found["expectations"]
    assert (prospect["chance"], prospect["needed"]) == (0, None)
    assert "add some weaker" in prospect["obstacle"]
