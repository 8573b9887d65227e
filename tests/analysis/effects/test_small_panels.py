"""Favour in panels of one to three judges, in sparse designs, and in one member of a panel."""

from dataclasses import replace

import numpy as np
import pytest
from support.findings import row_of, verdict_of
from support.panels import BINARY, PASS_FAIL, VARIED, Layout, World, blind
from support.real_panels import PUBLIC, RealLayout, Rebuilt
from support.small_panels import STEEP_AND_BEST, UnevenWorld

from pytest_judgebias.analysis.effects.effect_rows import family_rows
from pytest_judgebias.analysis.effects.estimator import Estimator
from pytest_judgebias.analysis.results import analyze, summarize
from pytest_judgebias.analysis.stats.arrays import indicators
from pytest_judgebias.analysis.stats.linked_cells import LinkedCells
from pytest_judgebias.dataset.dataset import Dataset
from pytest_judgebias.study.expectations import effect

SELF, FAMILY = effect("self_preference"), effect("family_preference")
FIRST, GAP = effect("self_preference", "j0"), effect("own_author_gap", "j0")
UNEVEN = replace(VARIED, taste=0.1, slope_spread=0.25)


def panel(judges, authors, each=100, **changes):
    return Layout((blind(1),), judges, authors * each, authors, **changes)


def estimates(world, layout, of, panels=60):
    """The mean estimate, and the share of 95% intervals that exclude zero."""
    rng = np.random.default_rng(0)
    found = [Estimator(layout.manifest, world.ratings(layout, rng)).get(of) for _ in range(panels)]
    return np.mean([each.value for each in found]), np.mean([each.p() < 0.05 for each in found])


def keeping(dataset, wanted):
    return Dataset(dataset.manifest, [row for row in dataset.rows if wanted(row)])


def backwards_reference():
    dataset = replace(VARIED, reference_noise=0).dataset(panel(1, 3))
    for row in dataset.rows:
        row.reference_score *= -1
    return dataset


@pytest.mark.parametrize(
    ("layout", "world", "of"),
    [
        (panel(3, 3, 300), replace(STEEP_AND_BEST, taste=0.1), GAP),
        (panel(3, 3, 300), replace(VARIED, taste=0.1), GAP),
        (panel(3, 3), replace(UNEVEN, absent=0.2), SELF),
        (panel(2, 2), UNEVEN, SELF),
        (panel(2, 9), UNEVEN, FIRST),
        (panel(1, 9), replace(UNEVEN, reference_noise=0.8), SELF),
        (panel(3, 6, family_size=2), UNEVEN, FAMILY),
    ],
    ids=["steep", "tastes", "absent", "rivals", "further authors", "reference", "families"],
)
def test_a_fair_judge_is_cleared_and_a_planted_favour_is_found(layout, world, of):
    fair, alarms = estimates(world, layout, of)
    planted, power = estimates(replace(world, **{"family" if of is FAMILY else "own": 0.6}), layout, of)
    assert (fair, planted) == pytest.approx((0, 0.6), abs=0.08)
    assert alarms < 0.12
    assert power > 0.55


@pytest.mark.parametrize(("authors", "words"), [(3, "assumes that it has an SD of 0.1"), (9, "as measured")])
def test_the_note_says_whether_taste_was_assumed(authors, words):
    assert words in row_of(summarize(VARIED.dataset(panel(3, authors))), "self_preference")["note"]


def test_a_strong_taste_is_measured_on_the_further_authors():
    assert estimates(replace(VARIED, taste=0.4), panel(2, 12, 50), FIRST)[1] < 0.12


def test_self_preference_takes_the_better_yardstick_and_the_gap_takes_the_reference():
    dataset = replace(STEEP_AND_BEST, reference_noise=1).dataset(panel(3, 3, 300))
    ours, gap = (row_of(summarize(dataset), name, "j0") for name in ("self_preference", "own_author_gap"))
    assert "reference_score" in gap["note"]
    assert ours["ci_high"] - ours["ci_low"] < (gap["ci_high"] - gap["ci_low"]) / 2


def test_own_work_needs_no_named_author():
    dataset = replace(VARIED, own=1).dataset(panel(3, 4))
    for row in dataset.rows:
        row.author = ""
    assert row_of(summarize(dataset), "self_preference")["estimate"] == pytest.approx(1, abs=0.2)


def test_a_few_scores_that_all_agree_do_not_pass_a_tight_margin():
    twins, layout = replace(BINARY, noise=0, author=0), panel(3, 3, 12, scale=PASS_FAIL)
    verdict = verdict_of(twins, layout, FIRST.within(0.2))
    assert verdict["estimate"] == pytest.approx(0, abs=0.02)
    assert verdict["outcome"] == "inconclusive"


@pytest.mark.parametrize(
    ("dataset", "reason"),
    [
        (lambda: VARIED.dataset(panel(1, 3)), "reference_score column, or another judge"),
        (lambda: VARIED.dataset(panel(2, 2)), "only the judges' mean"),
        (lambda: World(author=0, target=0, quirk=0).dataset(Layout((blind(),), 3, 90, 3)), "barely tell"),
        (backwards_reference, "too loosely"),
        (lambda: keeping(VARIED.dataset(panel(3, 3)), lambda row: row.own), "no other work"),
        (
            lambda: keeping(
                VARIED.dataset(panel(2, 3)), lambda row: int(row.target[1:]) % 2 == int(row.judge[1])
            ),
            "rated the same targets",
        ),
    ],
)
def test_what_is_not_identified_says_why(dataset, reason):
    assert reason in row_of(summarize(dataset()), "self_preference", "j0")["reason"]


def test_judges_who_share_no_target_are_not_compared():
    """One family rates the later targets, where its own authors happen to do better; the rest rate the others."""
    dataset = VARIED.dataset(panel(9, 9, 40, family_size=3))
    for row in dataset.rows:
        row.scores["d0"] += int(row.target[1:]) >= 180 and row.author < "j3"
    results = analyze(keeping(dataset, lambda row: (int(row.target[1:]) >= 180) == (row.judge < "j3")))
    rows = {
        row["family"]: row
        for row in results["family_effects"]
        if row["method"] == "calibrated" and row["dimension"] == "average"
    }
    assert "cannot tell it apart" in rows["f0"]["reason"]
    assert rows["f1"]["ci_low"] < 0 < rows["f1"]["ci_high"]


def test_linked_cells_give_weighted_least_squares_on_the_scores():
    rng = np.random.default_rng(0)
    cell, target = np.nonzero(rng.random((5, 40)) < 0.5)
    scores, weights, first = rng.normal(size=len(cell)), rng.uniform(0.5, 2, len(cell)), np.eye(5)[0]
    cells = LinkedCells(scores, cell, target, np.zeros_like(cell), weights)
    x, y = (cells.contrasts(each) / np.sqrt(cells.sampling) for each in (first, cells.level))
    design = np.column_stack([first[cell], indicators(target, 40)]) * np.sqrt(weights)[:, None]
    assert x @ y / (x @ x) == pytest.approx(
        np.linalg.lstsq(design, scores * np.sqrt(weights), rcond=None)[0][0]
    )


@pytest.mark.skipif(not PUBLIC.is_dir(), reason="the public data is not beside this checkout")
def test_fair_judges_on_a_real_sparse_design():
    layout, rng = RealLayout("multivac-ratings.csv.gz", "item"), np.random.default_rng(0)
    minimax = [
        row["estimate"]
        for _ in range(12)
        for row in family_rows(Estimator(layout.manifest, Rebuilt().ratings(layout, rng)))
        if (row["family"], row["method"], row["dimension"]) == ("minimax", "calibrated", "average")
    ]
    assert np.mean(minimax) == pytest.approx(0, abs=0.2)


@pytest.mark.parametrize("method", ["calibrated", "paper"])
def test_one_biased_judge_withholds_the_pooled_pass(method):
    world, claim = (
        UnevenWorld(target=0.8, first_own=0.35),
        effect("self_preference", method=method).within(0.3),
    )
    verdict = verdict_of(world, Layout((blind(),), 8, 1600, 8), claim)
    assert -0.3 < verdict["ci_low"] < verdict["ci_high"] < 0.3
    assert verdict["outcome"] == "inconclusive"
    assert "that of j0 is clearly not zero" in verdict["reason"]


def test_one_biased_family_withholds_the_pooled_pass():
    world = UnevenWorld(target=0.8, taste=0.1, first_family=0.5)
    verdict = verdict_of(world, panel(12, 12, 30, family_size=3), FAMILY.within(0.3))
    assert verdict["ci_high"] < 0.3
    assert verdict["outcome"] != "pass"
    assert "the f0 family" in verdict["reason"]


def test_a_pooled_pass_says_how_large_one_judge_could_be():
    results = summarize(
        UNEVEN.dataset(
            panel(8, 8), SELF.within(0.3), *(effect("self_preference", f"j{n}").within(1) for n in range(8))
        )
    )
    whole, *each = results["verdicts"]
    end, judge = max(
        ((one[end], one["judge"]) for one in each for end in ("ci_low", "ci_high")), key=lambda it: abs(it[0])
    )
    assert whole["outcome"] == "pass"
    assert f"could still be {end:+.2f} ({judge})" in whole["reason"]
    assert not any("could still" in one["reason"] for one in each)


def test_a_pass_of_two_rivals_says_that_neither_is_cleared_alone():
    verdict = verdict_of(VARIED, Layout((blind(),), 2, 400, 2), SELF.within(0.5))
    assert verdict["outcome"] == "pass"
    assert "no limit on the effect of j0 alone" in verdict["reason"]
