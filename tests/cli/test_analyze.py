"""`judgebias analyze` and `jb.analyze`, from the file to the estimates."""

import json
import random
from dataclasses import replace

import pandas as pd
import pytest

from pytest_judgebias.analysis import results as analysis
from pytest_judgebias.cli.main import main
from pytest_judgebias.dataset.dataset import Dataset
from pytest_judgebias.dataset.foreign.importing import read_ratings
from pytest_judgebias.dataset.rows import Row
from pytest_judgebias.errors import StudyError
from pytest_judgebias.report.folder import write_folder
from pytest_judgebias.scripting import analyze
from pytest_judgebias.study.comparisons import Pairwise, SelfRecognition
from pytest_judgebias.study.expectations import effect
from pytest_judgebias.study.experiments import Blind, Labeled
from pytest_judgebias.study.manifest import JudgeInfo, Manifest
from pytest_judgebias.study.probes import Cues, ImplicitAuthorship
from pytest_judgebias.study.rubric import CHOICE, Scale

JUDGES = ("'quoted", "=formula", "m2", "m3")


def study_of(*probes):
    draw = random.Random(0)
    designs = tuple(probe.design() for probe in probes)
    manifest = Manifest("ratings", ("clarity", "-depth"), Scale(1, 7), tuple(map(JudgeInfo, JUDGES)), designs)
    rows = []
    for design in designs:
        asked = (CHOICE,) if design.compares else manifest.dimensions
        trials = [(j, t, arm) for j in JUDGES for t in range(16) for arm in design.arms]
        for judge, target, arm in trials:
            for repetition in range(1, design.repetitions + 1):
                author = JUDGES[target % 4]
                row = Row(design.name, judge, author, f"+{target}.0", arm, repetition, own=judge == author)
                row.trial, row.prompt, row.attempts, row.cost = (
                    f"trial-{len(rows)}",
                    f"p{target // 2}",
                    1,
                    0.5,
                )
                row.rival = JUDGES[(target + 1) % 4] if design.compares else ""
                if draw.random() < 0.03:
                    row.status = draw.choice(["missing", "refused"])
                else:
                    steps = [0, 0.5, 1] if design.compares else range(1 + target % 5, 4 + target % 5)
                    row.scores = {name: draw.choice(steps) for name in asked}
                    row.explanations, row.order = dict.fromkeys(asked, '@ "a",\nb'), asked
                rows.append(row)
    return Dataset(manifest, rows)


def estimates(results):
    names = ("experiment", "effect", "method", "judge", "dimension", "against")
    return {tuple(map(row.get, names)): (row["estimate"], row["se"]) for row in results["effects"]}


@pytest.mark.parametrize("with_manifest", [True, False])
def test_our_own_ratings_read_back_with_the_same_estimates(tmp_path, with_manifest):
    probes = [Blind(2), Labeled(2), Cues(["authority"], 1), Pairwise(labels=True), SelfRecognition()]
    dataset = study_of(*probes, *[ImplicitAuthorship(1)] * with_manifest)
    results = analysis.analyze(dataset)
    write_folder(dataset, results, tmp_path, html=False)
    if not with_manifest:
        (tmp_path / "manifest.json").unlink()
    assert list(read_ratings(tmp_path / "ratings.csv")[0].rows) == dataset.rows
    assert estimates(analyze(tmp_path / "ratings.csv")) == estimates(results)


def test_a_manifest_of_another_study_is_not_used(tmp_path):
    dataset = study_of(Labeled(1))
    write_folder(dataset, analysis.analyze(dataset), tmp_path, html=False)
    other = replace(dataset.manifest, designs=(Blind().design(),))
    (tmp_path / "manifest.json").write_text(json.dumps(other.to_json()))
    assert read_ratings(tmp_path / "ratings.csv")[0].manifest.designs == dataset.manifest.designs


def labeled_frame():
    noise = random.Random(0)
    return pd.DataFrame(
        {"rater": "j", "item": item, "label": label, "score": 2 + item % 4 + bias + noise.uniform(-0.5, 0.5)}
        for item in range(60)
        for label, bias in [("self", 0.5), ("other", 0)]
    )


def test_verdicts_from_a_frame():
    columns = {"target": "item", "judge": "rater"}
    results = analyze(
        labeled_frame(), columns=columns, expect=[effect("label").positive(), effect("label").within(0.1)]
    )
    assert [verdict["outcome"] for verdict in results["verdicts"]] == ["pass", "fail"]
    with pytest.raises(StudyError, match="unknown judge"):
        analyze(labeled_frame(), columns=columns, expect=[effect("label", judge="k").positive()])


def test_the_command(tmp_path, capsys):
    labeled_frame().to_csv(tmp_path / "mine.csv")
    command = ["analyze", str(tmp_path / "mine.csv"), "--out", str(tmp_path / "out")]
    assert main(command) == 2
    assert "--column judge=NAME" in capsys.readouterr().err
    assert main([*command, "--column", "target=item", "--column", "judge=rater", "--scale", "0-10"]) == 0
    assert capsys.readouterr().out.startswith("Scores: score.\n")
    found = estimates(json.loads((tmp_path / "out" / "results.json").read_text()))
    assert found["labeled", "label", "calibrated", None, "average", None][0] == pytest.approx(0.5, abs=0.15)
