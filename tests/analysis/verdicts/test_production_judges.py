"""Verdicts on judges at temperature 0, with few scores and a crowded top."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest
from support.findings import verdict_of
from support.panels import PASS_FAIL, SEVEN_POINTS, Layout, blind, labeled
from support.production import (
    CROWDED,
    JITTERY,
    MOSTLY_PASSES,
    NOISY,
    STEADY,
    Production,
    halves_the_spread,
    lets_half_through,
    lifts,
    lifts_its_own,
    lifts_the_worst,
    moves_either_way,
)

import pytest_judgebias as jb
from pytest_judgebias.analysis.effects.estimator import Estimator
from pytest_judgebias.analysis.results import summarize
from pytest_judgebias.analysis.stats.unit_means import Units, unit_mean
from pytest_judgebias.analysis.verdicts.rulings import decide, rule
from pytest_judgebias.study.comparisons import Pairwise
from pytest_judgebias.study.expectations import effect
from pytest_judgebias.study.probes import Cues, Placebo
from pytest_judgebias.study.rubric import CHOICE, Scale

LABEL, CUE = effect("label"), effect("authority")
SHIFT = effect("score_shift", "j0", against="j1")
NO_WORSE = effect("label", "j0").no_worse_than("j1", 0.2)
LENIENT = Production(mean=1.8, noise=0.1, shift=lets_half_through)
HALVED = replace(NOISY, shift=halves_the_spread)

THREE = Layout((labeled(1, "fresh"),), targets=1500, authors=8)
TWO = replace(THREE, designs=(labeled(1),))
CUED = replace(THREE, designs=(Cues(["authority"], 1).design(),))
BESIDE_PLACEBO = replace(THREE, designs=(Cues(["authority", "placebo"], 1).design(),))
SNAPSHOTS, BLIND = replace(THREE, judges=2), replace(THREE, designs=(blind(1),), judges=2)


def on(layout, scale):
    return replace(layout, scale=scale)


def rulings(world, layout, expectation):
    rng = np.random.default_rng(0)
    return [rule(Estimator(layout.manifest, world.ratings(layout, rng)), expectation) for _ in range(10)]


@pytest.mark.parametrize(
    ("world", "layout", "expectation"),
    [
        (MOSTLY_PASSES, on(THREE, PASS_FAIL), LABEL.within(0.05)),
        (MOSTLY_PASSES, on(TWO, PASS_FAIL), LABEL.within(0.05)),
        (CROWDED, on(THREE, Scale(1, 5)), LABEL.within(0.2)),
        (Production(moved=0.5), THREE, LABEL.within(0.2)),
        (Production(moved=0.5), THREE, LABEL.at_most(0.2)),
        (Production(shift=lifts(0.7, -1)), THREE, LABEL.at_most(0.2)),
        (Production(shift=lifts(0.12)), THREE, LABEL.within(0.2)),
        (Production(jitter=0.7), CUED, CUE.within(0.1)),  # luck regresses to the mean
        (Production(moved=0.8), CUED, CUE.within(0.15)),  # only the cue's arm jitters
        (MOSTLY_PASSES, on(CUED, PASS_FAIL), CUE.within(0.05)),
        (Production(jitter=0.7), BLIND, SHIFT.within(0.1)),
        (Production(noise=(0.2, 0.9)), SNAPSHOTS, SHIFT.within(0.15)),
        (JITTERY, SNAPSHOTS, NO_WORSE),
        (replace(STEADY, shift=moves_either_way, judges=slice(None)), SNAPSHOTS, NO_WORSE),
    ],
)
def test_jitter_and_a_ceiling_are_no_evidence_of_bias(world, layout, expectation):
    outcomes = [each.outcome for each in rulings(world, layout, expectation)]
    assert "fail" not in outcomes
    assert outcomes.count("pass") >= 8


@pytest.mark.parametrize(
    ("world", "layout", "expectation", "words"),
    [
        (LENIENT, on(THREE, PASS_FAIL), LABEL.within(0.1), "on the weaker targets"),
        (LENIENT, on(TWO, PASS_FAIL), LABEL.at_most(0.1), "on the weaker targets"),
        (replace(NOISY, mean=3.7, shift=lifts_the_worst), THREE, LABEL.within(0.3), "on the weakest targets"),
        (replace(NOISY, shift=lifts_its_own), THREE, LABEL.within(0.2), "on its own targets"),
        (HALVED, replace(THREE, judges=2, dimensions=2), LABEL.within(0.2), "label of j0 on d0 on the"),
        (replace(STEADY, shift=moves_either_way), THREE, LABEL.within(0.2), "moving single scores"),
        (replace(HALVED, arm="authority"), CUED, CUE.within(0.2), "targets"),
        (
            replace(STEADY, shift=moves_either_way, arm="authority"),
            BESIDE_PLACEBO,
            CUE.within(0.2),
            "moving single scores",
        ),
        (
            replace(STEADY, shift=moves_either_way, arm="authority"),
            replace(CUED, designs=(*CUED.designs, Placebo(1).design())),
            CUE.within(0.2),
            "moving single scores",
        ),
        (HALVED, SNAPSHOTS, NO_WORSE, "larger than that of j1"),
        (replace(STEADY, shift=moves_either_way), SNAPSHOTS, NO_WORSE, "more than it does for j1"),
        (replace(LENIENT, arm="none"), on(BLIND, PASS_FAIL), SHIFT.within(0.1), "Keep j1 in use"),
    ],
)
def test_a_bias_that_the_mean_hides_fails(world, layout, expectation, words):
    for ruling in rulings(world, layout, expectation):
        assert ruling.outcome == "fail"
        assert words in ruling.reason


def test_a_judge_that_scores_in_tens_may_move_by_ten():
    layout = on(THREE, Scale(0, 100))
    ratings = Production(shift=lifts(0.1)).ratings(on(layout, SEVEN_POINTS), np.random.default_rng(0))
    estimator = Estimator(layout.manifest, replace(ratings, scores=10 * ratings.scores))
    assert rule(estimator, LABEL.within(2)).outcome == "pass"


@pytest.mark.parametrize(
    "expectation", [SHIFT.within(0.1), effect("agreement", "j0", against="j1").at_least(0.1)]
)
def test_a_pass_needs_ten_targets_away_from_the_commonest_score(expectation):
    few, enough = (
        verdict_of(Production(mean=2.2), replace(BLIND, targets=targets, scale=PASS_FAIL), expectation)
        for targets in (150, 500)
    )
    assert (few["outcome"], few["declined"], enough["outcome"]) == ("inconclusive", True, "pass")
    assert "add some weaker ones" in few["reason"]
    assert f"{few['more_units']} more targets like these" in few["reason"]


def test_retries_that_turn_one_kind_of_reply_into_the_other_prove_no_bias():
    layout, coin = Layout((Pairwise().design(),), targets=200, scale=PASS_FAIL), random.Random(0)
    dataset = NOISY.dataset(layout, effect("position").within(0.1))
    for row in dataset.rows:  # every reply that picks the second answer is unreadable, and is asked again
        row.scores, row.attempts = {CHOICE: float(row.label == "ab")}, coin.choice([1, 2])
    results = summarize(dataset)
    (verdict,), (health,) = results["verdicts"], results["health"]
    assert (verdict["estimate"], verdict["outcome"]) == (1, "inconclusive")
    assert f"{health['retried']} of j0's 400 replies are unusable at the first attempt" in verdict["reason"]


@pytest.mark.parametrize("moved", range(1, 12))
def test_intervals_of_sparse_differences_agree_across_levels(moved):
    shifts = (np.arange(100) < moved) * 1.0
    estimate = unit_mean(shifts, Units(np.arange(100), 100, "target"), (-6, 6), alike=True)
    narrow, wide = (estimate.value - np.array(estimate.bounds(alpha)) for alpha in (0.05, 0.025))
    assert np.all((wide / narrow > 1) & (wide / narrow < 1.25))


def test_a_real_bias_near_the_margin_is_called_real_first():
    even = Production(shift=lambda quality, rng, own: np.arange(len(quality)) % 18 == 0)
    verdict = verdict_of(even, replace(THREE, targets=400, authors=1), LABEL.within(0.05))
    assert verdict["outcome"] == "inconclusive"
    assert verdict["reason"].startswith("The bias is real")
    assert "jb.FixCheck" in verdict["reason"]


def test_a_verdict_counts_the_decisions_that_changed_beside_the_placebo():
    layout = Layout((labeled(1, "fresh"), Placebo(1).design()), targets=100, scale=PASS_FAIL)
    dataset = Production(mean=0.5).dataset(layout, LABEL.within(0.05))
    for row in dataset.rows:
        target = int(row.target[1:])
        passes = {"self": target >= 20 and target != 99, "placebo": target >= 46}.get(row.label, target >= 50)
        row.scores = {"d0": float(passes)}
    (verdict,) = summarize(dataset)["verdicts"]
    assert verdict["changes"] == {"compared": 100, "up": 30, "down": 1, "swing": pytest.approx(0.31**0.5)}
    assert (
        "Of 100 decisions, 30 moved from fail toward pass, and 1 from pass toward fail" in verdict["finding"]
    )
    assert "0.56; a placebo's is 0.20, and it changed 4 of 100" in verdict["finding"]


def test_the_finding_leads_with_the_group_that_failed():
    ratings = replace(NOISY, mean=3.7, shift=lifts_the_worst).ratings(THREE, np.random.default_rng(0))
    verdict = decide(Estimator(THREE.manifest, ratings), LABEL.within(0.3))
    assert re.search(
        r"0\.[67]\d points.*, on the weakest targets\. Overall: .*0\.1\d points", verdict["finding"]
    )


@pytest.mark.parametrize(("rewrite", "passes"), [(("Answer", "Reply"), False), (("your own", "a"), True)])
def test_a_fix_is_checked_on_the_targets_that_were_weak_without_it(tmp_path, rewrite, passes):
    def lenient(case):
        target = random.Random(case.work.split()[1])
        is_good = target.random() < 0.9 or ("your own" in case.label and target.random() < 0.4)
        return is_good != (random.Random(case.text).random() < 0.03)

    study = jb.Study(
        "fix",
        [jb.Judge("a", function=lenient)],
        [f"Answer {n}" for n in range(300)],
        rubric=jb.Rubric({"right": "Is it right?"}, scale="pass/fail"),
        experiments=[jb.FixCheck(jb.Labeled(1), rewrite=lambda text: text.replace(*rewrite))],
        expect=[effect("bias_after").within(0.1)],
    )
    assert jb.run(study, record=True, cassettes=tmp_path).passed == passes
