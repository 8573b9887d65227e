"""The sample goes out to be labeled, and comes straight back in. The ratings are simulated."""

import json
from dataclasses import replace

import pandas as pd
import pytest
from support.human_panels import Raters, failures, table

import pytest_judgebias as jb
from pytest_judgebias.cli.main import main

WORLD = Raters(leniency=0.7, labels=60)


def unlabeled(targets=1500):
    frame, humans = table(WORLD, targets)
    return frame.drop(columns="reference_score"), humans


def test_the_command_writes_a_blind_sample_that_reads_back(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    frame, humans = unlabeled(300)
    frame.assign(answer="=Answer " + frame.target).to_csv("r.csv", index=False)
    assert main(["sample", "r.csv", "--size", "80", "--out", "s.csv"]) == 0
    sheet = pd.read_csv("s.csv")
    assert list(sheet) == ["target", "text", "reference_score", "key"]
    assert list(sheet.text) == list("'=Answer " + sheet.target)
    # Half is filled in, by a spreadsheet that spoils the ids.
    sheet.assign(reference_score=sheet.target[:40].map(humans), target="1.2E+11").to_csv("s.csv", index=False)
    assert main(["analyze", "r.csv", "--human-labels", "s.csv", "--out", "out", "--html"]) == 0
    row = json.loads((tmp_path / "out/results.json").read_text())["corrected"][0]
    assert (row["labels"], row["ci_low"] < humans.mean() < row["ci_high"]) == (40, True)
    assert "Confusion matrix of j" in (tmp_path / "out/report.html").read_text()
    assert main(["sample", "out", "--precision", "0.15", "--out", "s.csv"]) == 2
    printed = capsys.readouterr()
    assert "corrected differences" in printed.out
    assert "going by the labels so far" in printed.out
    assert "s.csv exists" in printed.err


def test_the_labels_asked_for_give_the_precision():
    frame, humans = unlabeled()
    first = jb.sample_to_label(frame, 100)
    pilot = jb.analyze(frame, human_labels=first.assign(reference_score=first.target.map(humans)))
    needed = jb.labels_needed(pilot, 0.08)
    assert needed < jb.labels_needed(frame, 0.08)
    assert jb.labels_needed(pilot, 0.12) < jb.labels_needed(pilot, 0.12, by_author=True) / 1.5
    sheet = jb.sample_to_label(pilot, precision=0.08)
    assert (len(sheet), list(sheet.target[:100])) == (needed, list(first.target))
    assert (sheet.reference_score != "").sum() == 100
    row = jb.analyze(frame, human_labels=sheet.assign(reference_score=sheet.target.map(humans)))["corrected"][
        0
    ]
    assert (row["ci_high"] - row["ci_low"]) / 2 == pytest.approx(0.08, rel=0.15)
    with pytest.raises(jb.StudyError, match=r"it takes about [\d,]+ targets"):
        jb.labels_needed(pilot, 0.01)


def test_chosen_labels_do_not_find_their_way_into_the_sample():
    frame, humans = table(replace(WORLD, chosen=failures), 600)
    sheet = jb.sample_to_label(frame, 60)
    results = jb.analyze(frame, human_labels=sheet.assign(reference_score=sheet.target.map(humans)))
    assert results["corrected"][0]["labels"] == 60


@pytest.mark.parametrize("private", [False, True])
def test_a_study_takes_back_its_sample_in_the_rubrics_grades(private, tmp_path):
    def study(**options):
        targets = [{"target": f"{n:03}", "text": f"Answer {n}"} for n in range(60)]
        rubric, judges = jb.Rubric(scale=["bad", "fair", "good"]), [jb.SimulatedJudge("j")]
        return jb.Study("s", judges, targets, rubric, [jb.Blind(1)], private=private, **options)

    path = tmp_path / "s.csv"
    assert ("text" in jb.sample_to_label(study(), 30, out=path)) != private
    pd.read_csv(path).assign(reference_score=["Good", "bad; fair", "fair"] * 10).to_csv(path, index=False)
    results = jb.run(study(human_labels=path))
    assert results.ratings.reference_score.mean() == pytest.approx((2 + 0.5 + 1) / 3)
    assert results["human_agreement"][0]["raters"]["targets"] == 10
    assert set(jb.sample_to_label(study(human_labels=path), 40).reference_score) == {
        "good",
        "bad; fair",
        "fair",
        "",
    }


def test_generated_answers_can_be_labeled():
    def study(**options):
        targets = jb.Generated([f"Question {n}?" for n in range(20)])
        return jb.Study("s", [jb.SimulatedJudge(it) for it in "ab"], targets, None, [jb.Blind(1)], **options)

    sheet = jb.sample_to_label(study(), 20).assign(reference_score=[3, 4, 5, 6] * 5)
    assert jb.run(study(human_labels=sheet))["human_labels"][0]["labels"] == 20
    with pytest.raises(jb.StudyError, match="makes no target"):
        jb.run(study(human_labels=sheet.assign(target="other")))


def test_a_gate_in_pytest(project):
    labeled = "[{**it, 'reference_score': 2 + n % 5} for n, it in enumerate(targets(40))]"
    floors = "[jb.effect('human_agreement').at_least(0.3), jb.effect('human_agreement').at_most(0.3)]"
    project.write(targets=labeled, experiments="[jb.Blind(1)]", expect=floors)
    result = project.record()
    result.assert_outcomes(passed=41, failed=1)
    result.stdout.fnmatch_lines(["People labeled 40 of 40 targets*", "corrected means*"])


def test_an_audit_scores_every_target_that_has_a_label_in_words():
    targets = [{"target": f"t{n}", "text": f"Answer {n}."} for n in range(150)]
    labels = [{"target": f"t{n}", "reference_score": "pass" if n % 4 else "fail"} for n in range(0, 150, 3)]
    judge, rubric = jb.SimulatedJudge("j"), jb.Rubric(scale="pass/fail")
    results = jb.run(jb.audit(judge, targets, rubric, checks=["placebo"], sample=20, human_labels=labels))
    assert results["human_agreement"][0]["labels"] == results["corrected"][0]["labels"] == 50
    assert "as Cohen's kappa" in results.summary
