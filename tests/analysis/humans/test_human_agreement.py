"""Agreement with human labels, on simulated ratings, against scikit-learn."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score, confusion_matrix
from support.findings import row_of
from support.human_panels import Raters, failures, table

import pytest_judgebias as jb

pytestmark = pytest.mark.filterwarnings("error")

AGREEMENT = jb.effect("human_agreement")
PASS_OR_FAIL = Raters(mean=0.8, noise=0.5)
WORDS = {0: "fail", 1: "pass"}


def kappa(frame, **options):
    return row_of(jb.analyze(frame, **options), "human_agreement", "j")


def outcome(frame, floor, **options):
    (verdict,) = jb.analyze(frame, expect=[AGREEMENT.at_least(floor)], **options)["verdicts"]
    return verdict["outcome"], verdict["reason"]


def test_pass_fail_gives_cohens_kappa_and_both_error_rates():
    frame, _ = table(replace(PASS_OR_FAIL, labels=150), ends=(0, 1))
    known = frame.dropna()
    results = jb.analyze(frame.assign(reference_score=frame.reference_score.map(WORDS)))
    row, (detail,) = row_of(results, "human_agreement", "j"), results["human_agreement"]
    assert (row["estimate"], row["n"]) == (
        pytest.approx(cohen_kappa_score(known.score, known.reference_score)),
        150,
    )
    assert detail["confusion"] == confusion_matrix(known.reference_score, known.score).tolist()
    bad, good = (known.score[known.reference_score == each] for each in (0, 1))
    assert detail["bad_passes"]["estimate"] == pytest.approx(bad.mean())
    assert detail["good_fails"]["estimate"] == pytest.approx(1 - good.mean())
    assert detail["bad_passes"]["ci_low"] < bad.mean() < detail["bad_passes"]["ci_high"]


def test_numbers_are_weighted_and_grades_are_not():
    frame, _ = table(Raters())
    both = frame.score, frame.reference_score
    assert kappa(frame)["estimate"] == pytest.approx(cohen_kappa_score(*both, weights="quadratic"))
    letters = frame.assign(**{each.name: each.map(dict(enumerate("FDCBA", 1))) for each in both})
    assert kappa(letters, scale=list("ABCDF"))["estimate"] == pytest.approx(cohen_kappa_score(*both))


def test_a_gate_passes_fails_or_asks_for_labels():
    frame, _ = table(Raters(labels=120))
    assert [outcome(frame, floor)[0] for floor in (0.5, 0.95)] == ["pass", "fail"]
    assert "more human-labeled targets" in outcome(frame, kappa(frame)["estimate"] - 0.05)[1]
    assert "has a human label" in outcome(frame.drop(columns="reference_score"), 0.5)[1]


def test_a_poor_judge_cannot_hide_in_a_panel():
    good, poor = table(Raters(noise=0.1))[0], table(Raters(noise=1.5))[0]
    result, reason = outcome(pd.concat([good, good.assign(judge="k"), poor.assign(judge="poor")]), 0.65)
    assert (result, "of poor" in reason) == ("inconclusive", True)


@pytest.mark.parametrize(("targets", "fails", "expected"), [(20, 2, "inconclusive"), (200, 60, "pass")])
def test_perfect_agreement_counts_for_as_much_as_it_rests_on(targets, fails, expected):
    scores = np.arange(targets) >= fails
    frame = pd.DataFrame({"judge": "j", "target": range(targets), "score": scores, "reference_score": scores})
    assert kappa(frame)["estimate"] == 1
    assert outcome(frame, 0.9)[0] == expected
    assert "same score" in outcome(frame[fails:], 0.9)[1]


def test_copies_of_one_prompts_answer_add_nothing():
    frame = table(Raters(), 40)[0].assign(prompt=range(40))
    copies = kappa(pd.concat(frame.assign(target=frame.target + copy) for copy in "abcde"))
    assert copies["n"] == 40
    assert copies["ci_low"] == pytest.approx(kappa(frame)["ci_low"], abs=0.05)


def test_labels_on_the_judges_failures_settle_nothing():
    frame, _ = table(replace(PASS_OR_FAIL, labels=60, chosen=failures), ends=(0, 1))
    result, reason = outcome(frame, 0.5)
    assert (result, "no random sample" in reason) == ("inconclusive", True)


def test_another_scale_is_converted_once_stated_and_refused_until_then():
    frame, _ = table(Raters())
    for ours, theirs in (((1, 5), (0, 100)), ((1, 9), (1, 5))):
        scores, labels = (
            np.interp(frame[name], (1, 5), ends)
            for name, ends in (("score", ours), ("reference_score", theirs))
        )
        other = frame.assign(score=scores, reference_score=labels)
        assert "human_scale=" in kappa(other, scale=ours)["reason"]
        assert kappa(other, scale=ours, human_scale=theirs)["estimate"] == pytest.approx(
            kappa(frame)["estimate"]
        )


def test_pass_fail_labels_meet_a_graded_judge_at_its_pass_mark():
    frame, _ = table(Raters())
    passed = frame.assign(reference_score=np.where(frame.reference_score >= 3, "Yes", "no"))
    assert "pass_mark=" in kappa(passed)["reason"]
    expected = cohen_kappa_score(frame.score >= 4, frame.reference_score >= 3)
    assert kappa(passed, pass_mark=4)["estimate"] == pytest.approx(expected)


def test_several_raters_read_the_same_however_they_are_written():
    frame, _ = table(Raters(), 80)
    ann = frame.pop("reference_score")
    bob = np.clip(ann + np.random.default_rng(1).integers(-1, 2, 80), 1, 5)
    lists = [[*each] for each in zip(ann, bob, strict=True)]
    long = pd.concat(
        [frame.assign(who="bob", reference_score=bob), frame.assign(who="ann", reference_score=ann)]
    )
    first, *others = (
        jb.analyze(frame.assign(ann=ann, bob=bob), columns={"reference_score": ["ann", "bob"]}),
        jb.analyze(frame.assign(ann=ann, bob=bob), columns={"reference_score": "ann,bob"}),
        jb.analyze(frame.assign(reference_score=lists)),
        jb.analyze(frame.assign(reference_score=[f"{a}; {b}" for a, b in lists])),
        jb.analyze(long, columns={"human_rater": "who"}),
        jb.analyze(frame, human_labels=long.rename(columns={"who": "rater"})),
    )
    assert all(each == first for each in others)
    assert jb.analyze(first.ratings) == first
    raters = first["human_agreement"][0]["raters"]
    assert raters["between_raters"]["estimate"] == pytest.approx(
        cohen_kappa_score(ann, bob, weights="quadratic")
    )
    with_each = cohen_kappa_score([*frame.score] * 2, [*ann, *bob], weights="quadratic")
    assert raters["judge_and_rater"]["estimate"] == pytest.approx(with_each)
    with pytest.raises(jb.StudyError, match="human_rater"):
        jb.analyze(long.drop(columns="who"))


def test_each_dimension_meets_its_own_labels():
    plot, style = (table(Raters(noise=noise), 100, seed=seed)[0] for seed, noise in enumerate((0.2, 1.5)))
    frame = pd.concat([plot.assign(dimension="plot"), style.assign(dimension="style")])
    results, alone = jb.analyze(frame), kappa(style)["estimate"]
    assert row_of(results, "human_agreement", "j", dimension="style")["estimate"] == pytest.approx(alone)
    means = {row["dimension"]: row["estimate"] for row in results["corrected"] if not row["author"]}
    assert means["plot"] == pytest.approx(plot.reference_score.mean())
    one = kappa(frame.assign(reference_score=frame.reference_score.where(frame.dimension == "style")))
    assert (one["estimate"], "style" in one["note"]) == (pytest.approx(alone), True)


def test_the_worst_disagreements_carry_the_reply_that_was_furthest():
    frame = table(Raters(noise=0.3), 60)[0].assign(explanation="Fine.")
    frame.loc[7, ["score", "reference_score"]] = 2, 1
    again = frame[7:8].assign(score=5, explanation="Superb.")
    worst = jb.analyze(pd.concat([frame, again]))["human_agreement"][0]["disagreements"][0]
    assert worst == {"target": "t7", "author": "b", "score": 5, "human": 1, "reason": "Superb."}


def study(**options):
    frame, _ = table(Raters(mean=4), 100, (1, 7))
    targets = frame.assign(text="SECRET " + frame.target, reference_score=frame.reference_score[::2])
    return jb.Study("s", [jb.SimulatedJudge("j")], targets.drop(columns="author"), **options)


def test_a_study_that_stops_early_reports_it_and_a_private_one_shows_no_text(tmp_path):
    arms = {"none": jb.Presentation(), "cue": jb.Presentation(label="Urgent.")}
    probe = jb.Probe("audit", arms, {"cue": ("cue", "none")}, repetitions=1)
    options = {"experiments": [probe], "stop_early": True, "private": True}
    results = jb.run(study(expect=[jb.effect("cue").within(0.5)], **options), out=tmp_path)
    assert row_of(results, "human_agreement", "j")["estimate"] is not None
    assert "### Human labels" in (tmp_path / "s/summary.md").read_text()
    worst = results["human_agreement"][0]["disagreements"]
    assert {each["reason"] for each in worst} == {""}
    assert not any(each["target"].startswith("t") for each in worst)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"experiments": [jb.Pairwise()], "expect": [AGREEMENT.at_least(0)]}, "no pairwise preferences"),
        ({"human_scale": (1, 2)}, "not on the humans' scale, 1 to 2"),
        (
            {"human_labels": [{"target": "t1", "reference_score": it} for it in ("good", "bad")]},
            "human_scale=",
        ),
        ({"human_labels": [{"target": "nobody", "reference_score": 1}]}, "item 1: no target has this id"),
        ({"human_labels": [{"target": "t1", "grade": 1}]}, "no column 'reference_score'"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(jb.StudyError, match=message):
        study(**options)


def test_no_worse_than_would_pass_a_worse_judge_so_it_is_refused():
    frame, _ = table(Raters(), 20)
    expect = [jb.effect("human_agreement", "j").no_worse_than("k", 0.1)]
    with pytest.raises(jb.StudyError, match="at_least"):
        jb.analyze(pd.concat([frame, frame.assign(judge="k")]), expect=expect)
