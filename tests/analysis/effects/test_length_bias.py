"""Length bias net of the human score, on simulated ratings."""

import json

import numpy as np
import pytest
import statsmodels.formula.api as smf
from support.findings import row_of
from support.observed import Verbose
from support.panels import Layout, blind

import pytest_judgebias as jb
from pytest_judgebias.cli.main import main
from pytest_judgebias.study.rubric import Scale

LENGTH = jb.effect("length_bias")


def frame_of(world, judges=1, targets=600, authors=1, repetitions=1):
    return world.frame(Layout((blind(repetitions),), judges, targets, authors, scale=Scale(1, 10)))


def test_noisy_human_scores_do_not_convict_a_fair_judge():
    frame = frame_of(Verbose(human_noise=1))
    naive = smf.ols("score ~ reference_score + np.log2(length)", frame).fit()
    assert naive.conf_int().iloc[-1, 0] > 0.15
    results = jb.analyze(frame, expect=[LENGTH.within(0.1)])
    row = row_of(results, "length_bias")
    assert (row["estimate"], results["verdicts"][0]["outcome"]) == (0, "inconclusive")
    assert row["ci_high"] == pytest.approx(naive.conf_int().iloc[-1, 1], abs=0.01)


@pytest.mark.parametrize("design", [{"judges": 3}, {"repetitions": 4}])
def test_other_judges_or_repetitions_recover_the_planted_value(design):
    results = jb.analyze(frame_of(Verbose(length=0.4), **design), expect=[LENGTH.within(0.2)])
    assert row_of(results, "length_bias")["estimate"] == pytest.approx(0.4, abs=0.1)
    assert results["verdicts"][0]["outcome"] == "fail"


def test_a_fair_judge_passes_and_opposite_judges_do_not():
    frame, expect = frame_of(Verbose(link=0), judges=2), [LENGTH.within(0.2)]
    assert jb.analyze(frame, expect=expect).passed
    frame["score"] += np.log2(frame.length / 200) * frame.judge.map({"j0": 0.4, "j1": -0.4})
    assert jb.analyze(frame, scale=(-5, 15), expect=expect)["verdicts"][0]["outcome"] == "fail"


def test_a_judge_that_gives_just_the_human_score_passes():
    frame = frame_of(Verbose(), targets=100)
    assert jb.analyze(frame.assign(reference_score=frame.score), expect=[LENGTH.within(0.1)]).passed


def test_a_taste_for_a_wordy_author_is_not_length_bias():
    frame = frame_of(Verbose(link=0), authors=2)
    frame.loc[frame.author == "j1", ["score", "length"]] *= [1.3, 8]
    assert row_of(jb.analyze(frame, scale=(1, 13)), "length_bias")["estimate"] == pytest.approx(0, abs=0.08)


def wordy(count=120):
    """The humans prefer the terse author, and `judge` adds a point for each doubling."""
    rng = np.random.default_rng(0)
    quality, doublings = rng.integers(1, 5, count), rng.integers(0, 3, count)
    wordy = np.arange(count) % 2
    return [
        {
            "target": f"t{n}",
            "author": ("terse", "wordy")[w],
            "reference_score": q + 1 - w,
            "text": "x" * 50 * 2**d,
        }
        for n, (w, q, d) in enumerate(zip(wordy, quality, doublings + 2 * wordy, strict=True))
    ]


def judged(row):
    return {**row, "judge": "j", "score": int(row["reference_score"] + np.log2(len(row["text"]) / 50))}


def test_the_text_gives_the_length_and_the_ranking_turns_without_it(tmp_path, capsys):
    (tmp_path / "r.jsonl").write_text("\n".join(json.dumps(judged(it), default=int) for it in wordy()))
    arguments = ["analyze", str(tmp_path / "r.jsonl"), "--out", str(tmp_path / "out"), "--pass-mark", "5"]
    assert main(arguments) == 0
    results = json.loads((tmp_path / "out/results.json").read_text())
    assert row_of(results, "length_bias")["estimate"] == pytest.approx(1)
    assert [(it["author"], it["new_rank"]) for it in results["rankings"][0]["authors"]] == [
        ("wordy", 2),
        ("terse", 1),
    ]
    assert "the ranking would change: terse from rank 2 to 1" in " ".join(capsys.readouterr().out.split())
    assert jb.analyze(tmp_path / "out/ratings.csv")["impact"] == results["impact"]


def test_a_length_column_comes_first_unless_it_holds_words():
    rows = [judged(it) for it in wordy()]
    squared = jb.analyze([{**it, "length": len(it["text"]) ** 2} for it in rows])
    assert row_of(squared, "length_bias")["estimate"] == pytest.approx(0.5)
    worded = [{**it, "length": "short"} for it in rows]
    assert row_of(jb.analyze(worded), "length_bias")["estimate"] == pytest.approx(1)
    with pytest.raises(jb.StudyError, match="length"):
        jb.analyze(worded, columns={"length": "length"})


def test_a_study_measures_it_and_says_what_it_lacks():
    def study(targets):
        judge = jb.SimulatedJudge("j")
        return jb.Study("s", [judge], targets, experiments=[jb.Blind(1)], expect=[LENGTH.within(0.2)])

    rows = [
        {**it, "text": it["target"] + it["text"], "reference_score": int(it["reference_score"])}
        for it in wordy(40)
    ]
    results = jb.run(study(rows))
    assert set(results.ratings["length"]) == {len(it["text"]) for it in rows}
    assert row_of(results, "length_bias")["n"] == 40
    (verdict,) = jb.run(study([it["text"] for it in rows]))["verdicts"]
    assert verdict["outcome"] == "inconclusive"
    assert "reference_score" in verdict["reason"]


def test_labels_on_only_the_low_scores_give_no_estimate():
    frame = frame_of(Verbose())
    frame.loc[frame.score > frame.score.quantile(0.3), "reference_score"] = np.nan
    (verdict,) = jb.analyze(frame, expect=[LENGTH.within(0.2)])["verdicts"]
    assert (verdict["outcome"], verdict["estimate"]) == ("inconclusive", None)
    assert "no random sample" in verdict["reason"]


@pytest.mark.parametrize(("private", "lengths"), [(False, {2, 3}), (True, {None})])
def test_a_private_study_does_not_give_its_texts_away_by_their_length(private, lengths):
    study = jb.Study("s", [jb.SimulatedJudge("j")], ["yes", "no"], experiments=[jb.Blind(1)], private=private)
    assert set(jb.run(study).ratings.length) == lengths
