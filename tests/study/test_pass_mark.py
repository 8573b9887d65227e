"""The pass mark reaches the manifest from every front end, and no judge."""

import json

import pandas as pd
import pytest

import pytest_judgebias as jb
from pytest_judgebias.cli.main import main
from pytest_judgebias.study.manifest import Manifest

TARGETS = [{"id": "a", "text": "One."}, {"id": "b", "text": "Two."}]


def study(**rubric):
    return jb.Study("s", [jb.SimulatedJudge("j")], TARGETS, jb.Rubric(**rubric))


@pytest.mark.parametrize(
    ("rubric", "expected"),
    [
        ({}, None),
        ({"pass_mark": 4.5}, 4.5),
        ({"scale": "pass/fail"}, 1),
        ({"scale": list("ABCDF"), "pass_mark": "c"}, 2),
    ],
)
def test_a_number_or_a_grade(rubric, expected):
    assert study(**rubric).manifest.pass_mark == expected


@pytest.mark.parametrize("mark", [1, 8, "good", float("nan"), [4]])
def test_a_mark_off_the_scale_is_refused(mark):
    with pytest.raises(jb.StudyError, match="above 1 and at most 7"):
        jb.Rubric(pass_mark=mark)


def test_a_manifest_without_one_still_opens():
    saved = study(scale="pass/fail").manifest.to_json()
    del saved["pass_mark"]
    assert Manifest.from_json(saved).pass_mark == 1


def test_the_command_saves_it_and_a_second_analysis_keeps_it(tmp_path):
    pd.DataFrame({"judge": "j", "target": list("abc"), "score": [1, 3, 5]}).to_csv(tmp_path / "r.csv")
    assert main(["analyze", str(tmp_path / "r.csv"), "--out", str(tmp_path / "a"), "--pass-mark", "4"]) == 0
    assert main(["analyze", str(tmp_path / "a/ratings.csv"), "--out", str(tmp_path / "b")]) == 0
    assert json.loads((tmp_path / "b/manifest.json").read_text())["pass_mark"] == 4
