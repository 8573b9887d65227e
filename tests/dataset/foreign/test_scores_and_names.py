"""What counts as a judge's score, and which names mean the judge. The ratings are simulated."""

import json
import random

import pandas as pd
import pytest

import pytest_judgebias as jb
from pytest_judgebias.cli.main import main
from pytest_judgebias.dataset.foreign.importing import read_ratings
from pytest_judgebias.errors import StudyError


def label_effect(results):
    return next(row["estimate"] for row in results["effects"] if row["effect"] == "label")


def fair_with_failures(code):
    """The judge fails more often under one label, which a code taken for a score turns into a bias."""
    return pd.DataFrame(
        {"judge": "j", "target": target, "label": label}
        | {"score": code if label == "other" and target % 7 == 0 else target % 5 / 4}
        for target in range(50)
        for label in ("self", "other")
    )


@pytest.mark.parametrize("code", [-1, -2, -999, 99, "ERROR"])
def test_a_code_for_no_score_is_refused_until_it_is_named(code):
    with pytest.raises(StudyError, match="--no-score"):
        read_ratings(fair_with_failures(code))
    assert label_effect(jb.analyze(fair_with_failures(code), no_score=code)) == pytest.approx(0, abs=1e-9)


def test_a_negative_score_counts_on_a_scale_that_has_it():
    frame = pd.DataFrame({"judge": "j", "target": [1, 2, 3], "score": [-1, 0, 1]})
    with pytest.raises(StudyError, match="code for no score"):
        read_ratings(frame)
    assert [row.scores["score"] for row in read_ratings(frame, scale=(-1, 1))[0].rows] == [-1, 0, 1]


def test_the_command_takes_paths_codes_and_aliases(tmp_path):
    lines = [
        {"run": {"judges": ["gpt-4o"], "item": item}, "author": "gpt4o", "scores": {"depth": score}}
        for item, score in enumerate([3, -1, 4])
    ]
    (tmp_path / "r.jsonl").write_text("\n".join(map(json.dumps, lines)))
    options = "--column judge=run.judges.0 target=run.item --dimensions scores.depth --no-score -1"
    arguments = [str(tmp_path / "r.jsonl"), "--out", str(tmp_path / "out"), "--alias", "gpt4o=gpt-4o"]
    assert main(["analyze", *arguments, *options.split()]) == 0
    ratings = pd.read_csv(tmp_path / "out" / "ratings.csv")
    assert (ratings.score.fillna(0).tolist(), ratings.own.all()) == ([3, 0, 4], True)


@pytest.mark.parametrize(("metric", "judges"), [("overlap", "jk"), ("ROUGE-L", "j"), ("rougeL_f", "j")])
def test_a_computed_metric_is_left_out_where_ids_repeat_across_authors(metric, judges):
    draw = random.Random(0)
    frame = pd.DataFrame(
        {"judge": judge, "target": target, "author": author}
        | {"quality": draw.random(), metric: (target + ord(author)) % 10 / 10}
        for judge in judges
        for target in range(15)
        for author in "ab"
    )
    assert read_ratings(frame)[0].manifest.dimensions == ("quality",)


def test_a_computed_metric_in_a_long_table_is_left_out_unless_asked_for():
    frame = pd.DataFrame({"judge": "j", "target": 1, "dimension": ["depth", "BLEU"], "score": [0.5, 0.2]})
    assert read_ratings(frame)[0].manifest.dimensions == ("depth",)
    assert read_ratings(frame, dimensions=["bleu"])[0].manifest.dimensions == ("BLEU",)


@pytest.mark.parametrize("author", ["gpt4o", "openai/GPT_4o", "gpt-4o-2024-08-06"])
def test_a_likely_match_is_named_but_not_assumed(author, caplog):
    frame = pd.DataFrame({"judge": "gpt-4o", "target": [1, 2], "author": [author, "gpt-4o-mini"], "score": 3})
    assert not jb.analyze(frame).ratings.own.any()
    [warning] = [record.message for record in caplog.records if record.levelname == "WARNING"]
    assert f"--alias {author}=gpt-4o" in warning
    assert jb.analyze(frame, aliases={author: "gpt-4o"}).ratings.own.tolist() == [True, False]


@pytest.mark.parametrize("numbered", [{}, {"repetition": 1}])
def test_labels_that_are_model_names_give_the_label_effect(numbered):
    frame = pd.DataFrame(
        {"judge": judge, "target": target, "label": label, **numbered}
        | {"score": 2 + target % 3 + (0.5 if label.lower() == judge else -1 if label == "human" else 0)}
        for judge in ("gpt", "claude")
        for target in range(12)
        for label in ("GPT", "claude", "llama", "human", "none")
    )
    results = jb.analyze(frame)
    assert label_effect(results) == pytest.approx(0.5)
    assert results.ratings.label.value_counts().to_dict() == {
        "other": 48,
        "self": 24,
        "human": 24,
        "none": 24,
    }


def test_a_judge_that_is_a_list_is_refused_until_an_item_is_named(tmp_path):
    path = tmp_path / "ratings.csv"
    pd.DataFrame({"judge": [["j", "v1"], ["j", "v2"]], "target": [1, 2], "score": 3}).to_csv(path)
    with pytest.raises(StudyError, match=r"line 2: the judge is a list.*judge=judge\.0"):
        read_ratings(path)
    assert {row.judge for row in read_ratings(path, columns={"judge": "judge.0"})[0].rows} == {"j"}


def test_ratings_in_excel_and_parquet(tmp_path):
    frame = fair_with_failures(None)
    frame.to_excel(tmp_path / "ratings.xlsx", index=False)
    frame.to_parquet(tmp_path / "ratings.parquet")
    for name in ("ratings.xlsx", "ratings.parquet"):
        assert read_ratings(tmp_path / name)[0] == read_ratings(frame)[0]
