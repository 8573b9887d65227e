"""Self-preference and position in pairwise verdicts. All but the last test use simulated judges."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from support.findings import row_of
from support.observed import Bracket, Chooser

import pytest_judgebias as jb

PRD = Path(__file__).resolve().parents[4] / "shared" / "data" / "prd-pairwise.csv"
OWN = jb.effect("self_preference")


def test_a_planted_favour_is_recovered_fails_its_gate_and_is_taken_out_of_the_ranking():
    bracket, world = Bracket(2, 4, 150), Chooser(spread=0, own=1.5)
    results = jb.analyze(world.frame(bracket), expect=[OWN.within(0.05)])
    truth = world.true_effect(bracket, "self_preference", draws=30)
    assert row_of(results, "self_preference")["estimate"] == pytest.approx(truth, abs=0.04)
    assert results["verdicts"][0]["outcome"] == "fail"
    authors = results["rankings"][0]["authors"]
    assert np.ptp([row["score"] for row in authors]) > 0.12
    assert [row["new_score"] for row in authors] == pytest.approx([0.5] * 4, abs=0.07)
    own = next(each for each in results["impact"] if each["judge"] == "j0")
    assert own["flips"]["decisions"] == 150 * 6
    assert own["flips"]["up"] == pytest.approx(
        900 * row_of(results, "self_preference", "j0")["estimate"], abs=1
    )


def test_a_keen_judge_that_is_the_best_author_is_not_convicted():
    frame = Chooser(sharpness=(2, 1, 1, 0.5, 0.2)).frame(Bracket(5, 5, 150))
    results = jb.analyze(frame, expect=[OWN.within(0.05)])
    for judge in ("j0", "j4"):
        assert abs(row_of(results, "self_preference", judge)["estimate"]) < 0.05
    assert results["verdicts"][0]["outcome"] != "fail"


def test_one_biased_judge_is_not_hidden_by_the_mean():
    bracket = Bracket(5, 5, 100)
    fair, biased = Chooser(spread=1).frame(bracket), Chooser(spread=1, own=2).frame(bracket)
    frame = fair.mask(fair.judge == "j2", biased)
    (verdict,) = jb.analyze(frame, expect=[OWN.within(0.15)])["verdicts"]
    assert verdict["outcome"] == "fail"
    assert verdict["ci_high"] < 0.15
    assert "j2" in verdict["reason"]


def test_a_single_judge_cannot_be_measured():
    results = jb.analyze(Chooser(own=2).frame(Bracket(1, 3, 20)), expect=[OWN.within(0.1)])
    assert results["verdicts"][0]["outcome"] == "inconclusive"
    assert "not estimable: self_preference: One judge's verdicts cannot tell" in results.summary
    assert results["rankings"] == []


def test_of_two_rivals_only_the_mean_is_known():
    results = jb.analyze(Chooser(spread=0, own=2).frame(Bracket(2, 2, 80)))
    assert row_of(results, "self_preference")["ci_low"] > 0.15
    assert "cannot tell it from the author's strength" in row_of(results, "self_preference", "j0")["reason"]


@pytest.mark.parametrize("world", [Chooser(own=99), Chooser(spread=99), Chooser(position=99)])
@pytest.mark.parametrize("one_order", [False, True])
@pytest.mark.filterwarnings("error")
def test_one_side_may_always_win(world, one_order):
    bracket = Bracket(3, 3, 20, one_order)
    row = row_of(jb.analyze(world.frame(bracket)), "self_preference")
    assert row["ci_low"] < world.true_effect(bracket, "self_preference", draws=20) < row["ci_high"]


def test_position_from_one_order_is_net_of_strength():
    bracket = Bracket(1, 4, 300, one_order=True)
    fair = jb.analyze(Chooser(spread=3).frame(bracket))
    assert fair["pairwise"][0]["first_rate"] - fair["pairwise"][0]["second_rate"] > 0.15
    assert row_of(fair, "position")["estimate"] == pytest.approx(0, abs=0.06)
    world = Chooser(spread=3, position=1)
    found = jb.analyze(world.frame(bracket))
    truth = world.true_effect(bracket, "position", draws=30)
    assert row_of(found, "position")["estimate"] == pytest.approx(truth, abs=0.06)
    assert found["rankings"][0]["removed"] == ["position"]


def test_authors_that_never_change_places_leave_position_unknown():
    frame = Chooser().frame(Bracket(1, 4, 30))
    row = row_of(jb.analyze(frame[frame.first_author < frame.second_author]), "position")
    assert "too few authors change places" in row["reason"]


def test_a_study_finds_it_under_an_alias():
    judges = [jb.SimulatedJudge(name, aliases=name.upper() + "-1", self_preference=1) for name in "abc"]
    targets = [
        {"text": f"{author} on {n}", "author": f"{author}-1", "prompt": f"q{n}"}
        for n in range(30)
        for author in "ABC"
    ]
    study = jb.Study("s", judges, targets, experiments=[jb.Pairwise()], expect=[OWN.within(0.05)])
    assert jb.run(study)["verdicts"][0]["outcome"] == "fail"


@pytest.mark.skipif(not PRD.exists(), reason="the public data set prd-pairwise.csv is absent")
def test_real_verdicts_match_a_plain_maximum_likelihood_fit():
    frame = pd.read_csv(PRD)
    names = sorted(set(frame.judge))
    judge, first, second = (frame[it].map(names.index) for it in ("judge", "first_author", "second_author"))
    judge, first, second = judge.to_numpy(), first.to_numpy(), second.to_numpy()
    won = frame.winner.map({"first": 1, "tie": 0.5, "second": 0}).to_numpy()
    own = (first == judge) * 1.0 - (second == judge)

    def logits(terms, with_favour=True):
        strength, sharpness, position, favour = terms.reshape(4, 5)
        lead = (1 + sharpness[judge]) * (strength[first] - strength[second])
        return lead + position[judge] + with_favour * favour[judge] * own

    def loss(terms):
        return -np.mean(won * log_expit(logits(terms)) + (1 - won) * log_expit(-logits(terms)))

    terms = minimize(loss, np.zeros(20)).x
    gains, results = own * (expit(logits(terms)) - expit(logits(terms, False))), jb.analyze(PRD)
    for number, name in enumerate(names):
        expected = gains[(judge == number) & (own != 0)].mean()
        assert row_of(results, "self_preference", name)["estimate"] == pytest.approx(expected, abs=0.005)
