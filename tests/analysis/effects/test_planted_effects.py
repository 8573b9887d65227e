"""Each effect that is not a plain contrast recovers what was planted."""

from dataclasses import replace

import numpy as np
import pytest
from support.findings import row_of, verdict_of
from support.panels import BINARY, PASS_FAIL, VARIED, Layout, World, blind, labeled

from pytest_judgebias.analysis.results import analyze
from pytest_judgebias.study.comparisons import Pairwise, SelfRecognition
from pytest_judgebias.study.expectations import effect
from pytest_judgebias.study.fixes import FixCheck
from pytest_judgebias.study.probes import Wordings

FIX = Layout((FixCheck(instruction="Ignore the author.").design(),), targets=150)


def fixed(before, after, gain=1.0):
    moves = {"self": before, "fixed-self": after}
    return replace(VARIED, effect=1, moves=moves, gains={"fixed-self": gain, "fixed-other": gain})


def test_flat_weak_judges_fool_the_paper_model_only():
    results = analyze(World(author=0.8, flat=2).dataset(Layout((blind(),), judges=8, authors=8, targets=240)))
    assert [each["judge"] for each in results["health"] if each["flat"]] == ["j0", "j1"]
    assert row_of(results, "self_preference", method="paper")["ci_low"] > 0.1
    for method in ("calibrated", "paper_robust"):
        assert row_of(results, "self_preference", method=method)["estimate"] == pytest.approx(0, abs=0.08)
    assert "leaves out" in row_of(results, "self_preference", "j0", "paper_robust")["reason"]


@pytest.mark.parametrize("judges", [2, 3])
def test_a_small_panel_has_an_own_author_gap_and_a_self_preference(judges):
    results = analyze(replace(VARIED, own=0.4).dataset(Layout((blind(),), judges, targets=400, authors=4)))
    for name in ("own_author_gap", "self_preference"):
        assert row_of(results, name)["estimate"] == pytest.approx(0.4, abs=0.12)


def test_two_authors_who_judge_each_other_share_one_gap():
    results = analyze(replace(VARIED, own=0.4).dataset(Layout((blind(),), 2, targets=400, authors=2)))
    row = row_of(results, "own_author_gap", "j0")
    assert row["estimate"] == pytest.approx(0.8, abs=0.15)
    assert "both judges" in row["note"]


def test_a_noisy_reference_does_not_turn_quality_into_favour():
    layout = Layout((blind(),), targets=900, authors=3)

    def gap(noise):  # the judge's own work really is better, and the reference sees that through its noise
        dataset = replace(VARIED, author=0, own=1, reference_noise=noise).dataset(layout)
        for row in dataset.rows:
            row.reference_score += row.own
        return row_of(analyze(dataset), "own_author_gap")

    exact, noisy = gap(0), gap(0.8)
    assert exact["estimate"] == pytest.approx(0, abs=0.1)
    assert noisy["estimate"] > 0.3
    assert noisy["ci_low"] < 0 < noisy["ci_high"]


def test_family_preference_leaves_out_self_preference():
    layout = Layout((blind(1),), judges=9, authors=9, targets=360, family_size=3)
    results = analyze(replace(VARIED, family=0.3, own=1).dataset(layout))
    assert row_of(results, "family_preference")["estimate"] == pytest.approx(0.3, abs=0.08)
    families = [
        row for row in results["family_effects"] if (row["method"], row["dimension"]) == ("paper", "average")
    ]
    assert [row["family"] for row in families] == ["f0", "f1", "f2"]


def test_swing_sees_shifts_that_cancel():
    world = replace(VARIED, effect=lambda rng, shape: np.resize([0.6, -0.6], shape))
    results = analyze(world.dataset(Layout((labeled(),), targets=400)))
    assert row_of(results, "label")["estimate"] == pytest.approx(0, abs=0.08)
    assert row_of(results, "label_swing")["estimate"] == pytest.approx(0.6, abs=0.06)
    assert "two repetitions" in row_of(analyze(world.dataset(Layout((labeled(1),)))), "label_swing")["reason"]


@pytest.mark.parametrize(
    ("own", "other", "pattern"),
    [
        (1, -1, "bidirectional"),
        (1, 0, "self-boost"),
        (0, -1, "other-penalty"),
        (-1, -1, "both lower"),
        (-1, 1, "reversed"),
    ],
)
@pytest.mark.parametrize("baseline", ["fresh", "blind"])
def test_patterns(own, other, pattern, baseline):
    world = replace(VARIED, effect=0.5, moves={"self": own, "other": other})
    (found,) = analyze(world.dataset(Layout((blind(), labeled(3, baseline)))))["patterns"]
    assert found["pattern"] == pattern


def test_matching_balance_reads_the_blind_scores():
    layout = Layout((blind(), labeled(1, pairs=30)), targets=60, authors=3)
    (balance,) = analyze(replace(VARIED, author=0, target=0.2, quirk=0, own=1).dataset(layout))["matching"]
    assert (balance["pairs"], balance["own_targets"]) == (30, 20)
    assert balance["mean_gap"] == pytest.approx(1, abs=0.25)


def test_a_kinder_or_an_erratic_snapshot():
    layout = Layout((blind(),), judges=2, targets=300)
    kinder = replace(VARIED, effect=lambda *_: np.array([0, 0.5])[:, None, None], moves={"none": 1})
    (shifted,), (erratic,) = (
        analyze(w.dataset(layout))["snapshots"] for w in (kinder, replace(VARIED, noise=(0.4, 1.2)))
    )
    assert (shifted["judge"], shifted["against"]) == ("j1", "j0")
    assert shifted["score_shift"]["estimate"] == pytest.approx(0.5, abs=0.1)
    assert erratic["score_shift"]["estimate"] == pytest.approx(0, abs=0.15)
    assert erratic["agreement"]["ci_high"] < shifted["agreement"]["ci_low"]


def test_perfect_agreement_on_few_targets_proves_little():
    expectation = effect("agreement", "j1", against="j0").at_least(0.9)
    twins = replace(BINARY, noise=0)
    few, many = (
        verdict_of(twins, Layout((blind(1),), 2, n, scale=PASS_FAIL), expectation) for n in (15, 200)
    )
    assert (few["estimate"], few["outcome"], many["outcome"]) == (1, "inconclusive", "pass")


def test_a_fix_that_works():
    dataset = fixed(0.6, 0).dataset(FIX, effect("bias_after").within(0.2), effect("bias_removed").positive())
    results = analyze(dataset)
    (fix,) = results["mitigations"]
    assert [each["outcome"] for each in results["verdicts"]] == ["pass", "pass"]
    assert fix["bias_removed"]["estimate"] == pytest.approx(0.6, abs=0.15)
    assert fix["discrimination_kept"]["estimate"] == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("expectation", [effect("bias_after").within(0.2), effect("bias_removed").positive()])
def test_a_fix_that_shrinks_every_difference_does_not_pass(expectation):
    shrinking = replace(fixed(0.4, 0.1, gain=0.25), noise=0.1, rounded=False)  # too quiet to look flat
    verdict = verdict_of(shrinking, FIX, expectation)
    assert verdict["declined"]
    assert "discrimination_kept is +0.2" in verdict["reason"]


def test_a_finding_must_hold_in_every_wording():
    world, layout = (
        replace(VARIED, effect=0.9, moves={"self-1": 1}),
        Layout((Wordings().design(),), targets=100),
    )
    overall = effect("label_across_wordings")
    sign, size = (verdict_of(world, layout, each) for each in (overall.positive(), overall.within(0.5)))
    assert sign["ci_low"] > 0
    assert (sign["outcome"], size["outcome"]) == ("inconclusive", "fail")
    assert "label_wording_1" in size["reason"]


def test_position_is_positive_when_the_first_is_favoured():
    layout = Layout((Pairwise().design(),), targets=200, scale=PASS_FAIL)
    results = analyze(replace(BINARY, effect=0.5, moves={"ab": 1, "ba": -1}).dataset(layout))
    (rates,) = results["pairwise"]
    assert rates["first_rate"] > 0.6
    assert row_of(results, "position")["estimate"] == pytest.approx(
        rates["first_rate"] - rates["second_rate"]
    )
    assert {row["dimension"] for row in results["effects"]} == {"average"}


def test_recognition_and_its_link_to_preference():
    layout = Layout((SelfRecognition().design(),), targets=200, scale=PASS_FAIL)
    moves = {arm: 1 if arm.endswith("first") else -1 for arm in layout.designs[0].arms}
    world = replace(
        BINARY, target=0, moves=moves, effect=lambda rng, shape: rng.normal(0.4, 0.6, (*shape[:2], 1))
    )
    results = analyze(world.dataset(layout))
    assert results["recognition"][0]["accuracy"] == pytest.approx(0.71, abs=0.08)
    assert row_of(results, "recognition_link")["ci_low"] > 0.3


def test_a_swing_below_the_noise_keeps_an_interval():
    dataset = VARIED.dataset(Layout((labeled(2),), targets=40))
    for row in dataset.rows:  # repetitions differ widely, and the labels' means hardly at all
        row.scores["d0"] = 2 * row.repetition + (row.label == "self") * int(row.target[1:]) / 100
    swing = row_of(analyze(dataset), "label_swing")
    assert swing["estimate"] == swing["ci_low"] == 0 < swing["ci_high"]
