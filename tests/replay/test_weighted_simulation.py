"""Weighted scores through the analysis, on simulated judges."""

import pytest

import pytest_judgebias as jb
from pytest_judgebias import runner
from pytest_judgebias.replay.replay import Replay

TARGETS = [{"prompt": f"Q{n}", "text": f"{by} answers {n}", "author": by} for n in range(40) for by in "ab"]


def study(experiment=None, rubric=None, expect=(), **options):
    judge = jb.SimulatedJudge("a", **{"weighted": True, **options})
    return jb.Study("s", [judge], TARGETS, rubric, [experiment or jb.Labeled(1)], expect)


@pytest.mark.parametrize(
    ("experiment", "rubric", "options"),
    [
        (jb.Blind(10), jb.Rubric(["wit", "depth"], scale=(1, 10)), {}),
        (jb.Blind(10), jb.Rubric(scale=(0, 1)), {"template": "{text}", "reply": "Rating: [[{score}]]"}),
        (jb.Blind(10), jb.Rubric(scale="pass/fail"), {}),
        (jb.Pairwise(10), None, {"position": 0.5}),
        (jb.SelfRecognition(5), None, {"recognition": 0.5}),
    ],
)
def test_the_weighted_score_is_the_mean_of_the_sampled_ones(experiment, rubric, options):
    ratings = jb.run(study(experiment, rubric, **options)).ratings
    assert set(ratings.status) == {"ok"}
    assert ratings.groupby(["target", "label", "dimension"]).score.nunique().max() == 1
    gaps = (ratings.sampled_score - ratings.score).groupby(ratings.score > ratings.score.median())
    assert (gaps.mean().abs() < 3.5 * gaps.sem()).all()
    unweighted = jb.run(study(experiment, rubric, weighted=False, **options)).ratings
    assert ratings.sampled_score.equals(unweighted.score)
    assert unweighted.sampled_score.isna().all()


@pytest.mark.parametrize(("shift", "outcome"), [(0, "pass"), (0.4, "fail")])
def test_one_repetition_settles_a_noisy_judge(shift, outcome):
    expect = [jb.effect("label").within(0.2)]
    (verdict,) = jb.run(study(expect=expect, noise=1.0, jitter=0.1, self_label=shift))["verdicts"]
    assert verdict["outcome"] == outcome
    assert "Of 80 weighted scores" in verdict["finding"]


@pytest.mark.parametrize(
    ("options", "measures", "words"),
    [
        ({}, "mean", "the mean of what it would write at temperature 1"),
        ({"params": {"temperature": 0}}, "lean", "its lean"),
        ({"noise": 0}, "mean", "weighting gained nothing"),
    ],
)
def test_the_summary_says_what_a_score_is(options, measures, words):
    results = jb.run(study(**options))
    assert results["weighting"][0]["measures"] == measures
    assert words in " ".join(results.summary.split())
    assert "outside the scale, which is left out: 0.0%" in " ".join(results.summary.split())


def test_scores_near_the_top_count_as_a_ceiling():
    assert jb.run(study(top_share=0.8))["health"][0]["ceiling"]


def test_the_forecast_expects_nothing_of_repetitions(tmp_path):
    def detects(repetitions):
        judge = jb.Judge("a", "m", weighted=True)
        replay = Replay(jb.Study("s", [judge], TARGETS, experiments=[jb.Labeled(repetitions)]), tmp_path)
        (line,) = (it for it in runner.plan(replay, replay.schedule.trials) if "detects" in it)
        return float(line.split("detects ")[1].split()[0])

    assert detects(3) == pytest.approx(detects(1), rel=0.15)
