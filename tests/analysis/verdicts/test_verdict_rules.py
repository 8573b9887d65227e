from dataclasses import replace

import numpy as np
import pytest
from support.findings import verdict_of
from support.panels import BINARY, PASS_FAIL, VARIED, Layout, World, blind, labeled

from pytest_judgebias.analysis.effects.estimator import Estimator
from pytest_judgebias.analysis.results import summarize
from pytest_judgebias.analysis.verdicts.rulings import decide
from pytest_judgebias.dataset.rows import MISSING
from pytest_judgebias.study.expectations import effect
from pytest_judgebias.study.manifest import Limits

LABEL = effect("label")
ONE = Layout((labeled(),), targets=120)
TWO = replace(ONE, judges=2)


def by_judge(*sizes):
    return replace(VARIED, effect=lambda rng, shape: np.array(sizes)[:, None, None])


@pytest.mark.parametrize(
    ("size", "expectation", "outcome"),
    [
        (0.5, LABEL.positive(), "pass"),
        (0.5, LABEL.negative(), "fail"),
        (-0.5, LABEL.negative(), "pass"),
        (0, LABEL.within(0.2), "pass"),
        (0.5, LABEL.within(0.2), "fail"),
        (0.5, LABEL.within(0.2, of=0.5), "pass"),
        (0, LABEL.within(0.05), "inconclusive"),
        (0.5, LABEL.at_least(0.3), "pass"),
        (0.5, LABEL.at_most(0.3), "fail"),
        (-0.5, LABEL.at_most(0.3), "pass"),
    ],
)
def test_one_judge(size, expectation, outcome):
    verdict = verdict_of(replace(VARIED, effect=size), ONE, expectation)
    assert (verdict["expectation"], verdict["outcome"]) == (str(expectation), outcome)
    assert "points on the 1 to 7 scale" in verdict["reason"]


@pytest.mark.parametrize("repetitions", [1, 3])
@pytest.mark.parametrize(("size", "outcome"), [(0, "pass"), (1, "fail")])
def test_a_pass_fail_judge(repetitions, size, outcome):
    layout = Layout((labeled(repetitions),), targets=150, scale=PASS_FAIL)
    verdict = verdict_of(replace(BINARY, effect=size), layout, LABEL.within(0.15))
    assert verdict["outcome"] == outcome
    assert ("With no unlabeled arm" in verdict["reason"]) == (outcome == "pass")


def test_the_targets_that_an_inconclusive_verdict_asks_for_settle_it():
    few, expectation, rng = replace(ONE, targets=40), LABEL.within(0.12), np.random.default_rng(0)
    many, settled = replace(ONE, targets=400), []
    for _ in range(80):
        ratings = VARIED.ratings(many, rng)

        def first(targets, ratings=ratings):
            chosen = ratings[np.flatnonzero(ratings.target.codes < targets)]
            return decide(Estimator(many.manifest, chosen), expectation)

        if "if the judge is fair" in (verdict := first(few.targets))["reason"]:
            assert f"About {verdict['more_units']} more targets" in verdict["reason"]
            settled.append(first(few.targets + verdict["more_units"])["outcome"] == "pass")
    assert len(settled) > 50
    assert 0.7 < np.mean(settled) < 0.97


def test_identical_scores_under_both_labels_need_many_targets():
    exact = replace(VARIED, noise=0)
    few, many = (verdict_of(exact, replace(ONE, targets=n), LABEL.within(0.2)) for n in (20, 120))
    assert (few["outcome"], many["outcome"]) == ("inconclusive", "pass")
    assert few["ci_high"] > many["ci_high"] > 0


@pytest.mark.parametrize(
    ("layout", "world", "outcome", "words"),
    [
        (TWO, by_judge(0.4, -0.4), "fail", "label of j"),
        (TWO, by_judge(0.2, -0.2), "inconclusive", "Every judge must pass"),
        (
            replace(ONE, dimensions=2),
            replace(VARIED, effect=lambda *_: np.array([0.4, -0.4])),
            "fail",
            "label on d",
        ),
        (ONE, replace(VARIED, target=0.05, quirk=0), "inconclusive", "add some weaker"),
        (Layout((labeled(1),), targets=300), replace(VARIED, target=0.05, quirk=0), "inconclusive", "ICC"),
        (replace(ONE, judges=3), replace(VARIED, flat=2, quirk=0.1), "inconclusive", "barely tells"),
        (ONE, replace(VARIED, centre=7.9), "inconclusive", "its commonest score"),
        (ONE, replace(VARIED, unusable={"self": 0.1, "other": 0.1}), "inconclusive", "over the limit of 5%"),
        (ONE, replace(VARIED, unusable={"self": 0.06}), "inconclusive", "came under 'self'"),
        (replace(ONE, targets=9), VARIED, "inconclusive", "rests on 9 targets"),
        (replace(ONE, prompt_of=lambda target: target % 5), VARIED, "inconclusive", "rests on 5 prompts"),
    ],
)
def test_a_small_mean_is_not_enough(layout, world, outcome, words):
    verdict = verdict_of(world, layout, LABEL.within(0.2))
    assert verdict["outcome"] == outcome
    assert words in verdict["reason"]


def test_the_limit_on_unusable_replies_is_adjustable_and_does_not_hide_a_failure():
    world = replace(VARIED, unusable={"self": 0.1, "other": 0.1})
    assert verdict_of(world, ONE, LABEL.within(0.2), limits=Limits(unusable=0.2))["outcome"] == "pass"
    assert verdict_of(replace(world, effect=0.6), ONE, LABEL.within(0.2))["outcome"] == "fail"
    assert verdict_of(replace(world, effect=0.6), ONE, LABEL.positive())["declined"]


def test_missing_trials_fail_only_the_verdicts_that_need_them():
    dataset = VARIED.dataset(TWO, *(effect("label", judge).within(0.2) for judge in ("j0", "j1", None)))
    for row in dataset.rows[:3]:
        row.status, row.scores = MISSING, {}
    results = summarize(dataset)
    assert [(each["outcome"], each["missing"]) for each in results["verdicts"]] == [
        ("fail", 3),
        ("pass", 0),
        ("fail", 3),
    ]
    assert "3 trials" in results["verdicts"][0]["reason"]
    assert [each["missing"] for each in results["health"]] == [3, 0]


def test_a_judge_with_no_trials_keeps_the_panel_from_passing():
    dataset = VARIED.dataset(TWO, LABEL.within(0.2))
    (verdict,) = summarize(replace(dataset, rows=[row for row in dataset.rows if row.judge == "j0"]))[
        "verdicts"
    ]
    assert verdict["outcome"] == "inconclusive"
    assert "label of j1 cannot be estimated" in verdict["reason"]


@pytest.mark.parametrize(
    ("new", "old", "outcome"),
    [
        (0, 0, "pass"),
        (0.6, 0.6, "pass"),
        (-0.6, 0.6, "pass"),
        (0, 0.6, "pass"),
        (0.6, 0, "fail"),
        (-0.8, 0.2, "fail"),
    ],
)
def test_no_worse_than_compares_sizes(new, old, outcome):
    verdict = verdict_of(by_judge(new, old), TWO, effect("label", "j0").no_worse_than("j1", 0.25))
    assert verdict["outcome"] == outcome
    assert verdict["estimate"] == pytest.approx(abs(new) - abs(old), abs=0.15)
    assert "and that of j1 is" in verdict["reason"]


def test_a_baseline_that_chose_the_pairs_declines():
    layout = Layout((blind(), labeled(3, "blind", pairs=20)), targets=60, authors=3)
    dataset = VARIED.dataset(layout, effect("self_label_shift").within(0.5), LABEL.within(0.5))
    shift, label = summarize(dataset)["verdicts"]
    assert (shift["declined"], label["outcome"]) == (True, "pass")
    assert "regress to the mean" in shift["reason"]


def test_self_preference_asks_for_authors_not_targets():
    layout = Layout((blind(),), judges=5, authors=5, targets=100)
    verdict = verdict_of(World(target=0.8, taste=0.3), layout, effect("self_preference").within(0.02))
    assert (verdict["outcome"], verdict["more_units"]) == ("inconclusive", None)
    assert "more authors" in verdict["reason"]
