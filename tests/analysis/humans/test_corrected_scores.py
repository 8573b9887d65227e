"""Scores corrected by human labels, on simulated ratings unless a test says otherwise."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.findings import row_of
from support.human_panels import Raters, doubtful, failures, half_failures, table

import pytest_judgebias as jb

pytestmark = pytest.mark.filterwarnings("error")

PPI = json.loads((Path(__file__).parents[1] / "data/ppi-reference.json").read_text())["cases"]
HANNA = Path(__file__).parents[4] / "shared/data/hanna-ratings.csv.gz"
BIASED = Raters(lead=0.5, leniency=1, favour=-1, noise=0.4, labels=200)


def covers(row, truth):
    return row["ci_low"] < truth < row["ci_high"]


@pytest.mark.parametrize("name", PPI)
def test_independent_targets_match_ppi_python(name):
    case = PPI[name]
    frame = pd.DataFrame(
        {"score": pd.Series([*case["scores"]]), "reference_score": pd.Series([*case["humans"]])}
    )
    (row,) = jb.analyze(frame.assign(judge="j", target=frame.index), scale=(0, case["top"]))["corrected"]
    assert row["estimate"] == pytest.approx(case["estimate"], abs=1e-8)
    # Ours is a t interval that allows for the fitted weight, where theirs is a z interval.
    assert 1 <= (row["ci_high"] - row["ci_low"]) / (case["ci_high"] - case["ci_low"]) < 1.04


def test_the_labels_turn_a_biased_ranking_round():
    frame, humans = table(BIASED, 2000)
    results = jb.analyze(frame, pass_mark=4)
    for key, truth in (("corrected", humans), ("corrected_pass_rates", humans >= 4)):
        everyone, a, b = results[key]
        assert [row["author"] for row in results[key]] == [None, "a", "b"]
        assert all(map(covers, (everyone, a, b), (truth.mean(), truth[::2].mean(), truth[1::2].mean())))
        assert not covers(everyone, everyone["raw"])
    assert (results["corrected"][0]["raw"], everyone["labels"]) == (pytest.approx(frame.score.mean()), 200)
    gap = results["corrected_differences"][0]
    assert (gap["author"], gap["against"], gap["measure"]) == ("b", "a", "mean")
    assert gap["ci_high"] < 0 < gap["raw"]
    assert covers(gap, humans[1::2].mean() - humans[::2].mean())


def test_a_prompt_counts_once_and_cancels_between_its_authors():
    frame = table(Raters(labels=50), 200)[0].assign(prompt=range(200))
    twice = jb.analyze(pd.concat(frame.assign(target=frame.target + it, author=it) for it in "ab"))
    assert twice["corrected"][0]["ci_low"] == pytest.approx(
        jb.analyze(frame)["corrected"][0]["ci_low"], abs=0.01
    )
    assert twice["corrected_differences"][0]["ci_high"] < 0.02


def test_labels_on_an_unknown_scale_still_give_their_own_mean():
    frame, humans = table(BIASED, 1000)
    results = jb.analyze(frame.assign(reference_score=frame.reference_score * 20))
    assert covers(results["corrected"][0], 20 * humans.mean())
    assert results["corrected"][0]["worth"] > 1.3
    assert "on the humans' scale" in results.summary


def test_work_that_the_judge_could_not_score_still_counts():
    frame, humans = table(BIASED, 1000)
    frame.loc[(humans <= 2).to_numpy(), "score"] = np.nan
    assert covers(jb.analyze(frame)["corrected"][0], humans.mean())


def test_labels_that_all_pass_do_not_prove_that_all_would():
    frame = pd.DataFrame({"judge": "j", "target": range(500), "score": "pass", "reference_score": None})
    frame.loc[:29, "reference_score"] = "pass"
    (row,) = jb.analyze(frame)["corrected"]
    assert (row["estimate"], row["ci_high"]) == (1, 1)
    assert 0.85 < row["ci_low"] < 0.92  # Clopper and Pearson's is 0.88


def one_author(scores, unit, count, rng):
    return np.arange(count) * 2


@pytest.mark.parametrize("chosen", [failures, doubtful, half_failures, one_author])
def test_labels_that_were_not_drawn_at_random_give_no_figure(chosen):
    results = jb.analyze(table(replace(BIASED, labels=60, chosen=chosen), 1000)[0], pass_mark=4)
    assert results["corrected"] == results["corrected_pass_rates"] == results["corrected_differences"] == []
    assert not results["human_labels"][0]["random"]
    assert "No corrected scores are given. The human labels are no random sample" in results.summary


def test_a_partial_reference_is_a_yardstick_only_where_the_score_did_not_choose_it():
    def gap(chosen):
        frame, _ = table(Raters(favour=0.8, labels=200, chosen=chosen, rater_noise=0.1), 1000)
        return row_of(jb.analyze(frame.assign(judge="a")), "own_author_gap", "a")

    def mostly_one_author(scores, unit, count, rng):
        return np.concatenate([np.arange(170) * 2, np.arange(30) * 2 + 1])

    assert "no random sample" in gap(failures)["reason"]
    fair = gap(mostly_one_author)
    assert (covers(fair, 0.75), fair["n"]) == (True, 200)


def test_hanna():
    """Real ratings. benchmarks/calibration/hanna_labels.py repeats this over many draws."""
    if not HANNA.exists():
        pytest.skip("the public data folder is absent")
    frame = pd.read_csv(HANNA).query("judge == 'ChatGPT'")
    draws = (frame.reference_score.sample(100, random_state=seed) for seed in range(50))
    rows = [jb.analyze(frame.assign(reference_score=labels))["corrected"][0] for labels in draws]
    assert rows[0]["raw"] == pytest.approx(1.52, abs=0.005)
    assert sum(covers(row, frame.reference_score.mean()) for row in rows) >= 42
    assert np.mean([row["worth"] for row in rows]) > 1.3


@pytest.mark.parametrize(("code", "factor"), [(-1, 1), (0, 1), (-1, 20), (999, 20)])
def test_a_code_for_no_label_is_not_averaged(code, factor):
    frame, _ = table(BIASED)
    results = jb.analyze(frame.assign(reference_score=(frame.reference_score * factor).fillna(code)))
    assert results["corrected"] == []
    assert f"label {code} is not on the judge's scale" in results["human_labels"][0]["reason"]


def test_the_summary_says_when_people_would_pick_another_winner():
    rows = [
        {"judge": "j", "target": f"{by}{n}", "author": by, "score": 2 + n % 3 + 2 * (by == "wordy")}
        | {"reference_score": 2 + n % 3 + (by == "terse") if n % 4 == 0 else None}
        for by in ("terse", "wordy")
        for n in range(120)
    ]
    summary = jb.analyze(pd.DataFrame(rows), scale=(1, 7)).summary
    assert "j ranks wordy first, but people would clearly rank terse above it." in summary
