"""Other tools' logs, as targets and as ratings.

The real Inspect AI and promptfoo wrote the files in support/tool_logs. The other records are model-written.
"""

import json
import shutil
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import pytest_judgebias as jb
from pytest_judgebias.cli.main import main
from pytest_judgebias.dataset.foreign.importing import read_ratings
from pytest_judgebias.errors import StudyError

LOGS = Path(__file__).parents[1] / "support" / "tool_logs"
SMALL, JUDGE = "openai-api/local/small", "openai-api/local/judge"


@pytest.fixture
def saved(tmp_path):
    def saved(*values):
        (tmp_path / "log.jsonl").write_text("".join(json.dumps(value) + "\n" for value in values))
        return tmp_path / "log.jsonl"

    return saved


def log(name):
    return json.loads((LOGS / name).read_text())


@pytest.mark.parametrize("name", ["inspect.json", "inspect.eval"])
def test_inspect_as_targets(name):
    targets = jb.read_targets(LOGS / name)
    cities = [("France", "Paris"), ("Kenya", "Nairobi"), ("Peru", "Cusco")] * 2
    assert [(t.prompt, t.text, t.author) for t in targets] == [
        (f"What is the capital of {country}?", f"The capital of {country} is {city}.", SMALL)
        for country, city in cities
    ]
    system, _, call, result = targets[0].turns
    assert system == {"role": "system", "content": "Be brief."}
    assert call["tool_calls"][0]["function"] == {"name": "atlas", "arguments": '{"country": "France"}'}
    assert result == {"role": "tool", "content": "France: see page 12.", "tool_call_id": "call_1"}
    assert targets[2].fields["target"] == "Lima"
    assert [t.id for t in targets] == [t.id for t in jb.read_targets(LOGS / "inspect.json")]


@pytest.mark.parametrize("name", ["inspect.json", "inspect.eval"])
def test_inspect_as_ratings(name):
    dataset, notes = read_ratings(LOGS / name)
    assert [(row.target, row.scores.get("model_graded_qa")) for row in dataset.rows] == [
        (f"capitals/{country}/{epoch}", score)
        for epoch in (1, 2)
        for country, score in [("france", 1), ("kenya", None), ("peru", 0)]
    ]
    assert {(row.judge, row.author, row.own) for row in dataset.rows} == {(JUDGE, SMALL, False)}
    assert "Left out, since no model gave them: includes." in notes


def test_an_older_inspect_log_with_no_events_and_two_graders(saved):
    document = log("inspect.json")
    for sample in document["samples"]:
        del sample["events"]
        first = sample["scores"]["model_graded_qa"]
        first["value"] = first["value"] if isinstance(first["value"], str) else "I"
        sample["scores"]["model_graded_qa1"] = {"value": "P", "metadata": {"grading": [{"model": "small"}]}}
    dataset, _ = read_ratings(saved(document))
    assert dataset.manifest.dimensions == ("model_graded_qa",)
    assert Counter((row.judge, row.own, row.scores.get("model_graded_qa")) for row in dataset.rows) == {
        ("judge", False, 1): 2,
        ("judge", False, 0): 2,
        ("judge", False, None): 2,
        (SMALL, True, 0.5): 6,
    }


def test_a_folder_of_inspect_logs_is_read_as_one(tmp_path):
    for name in "ab":
        shutil.copy(LOGS / "inspect.eval", tmp_path / f"{name}.eval")
    assert len(jb.read_targets(tmp_path)) == len(read_ratings(tmp_path)[0].rows) == 12


def test_failed_samples_are_no_targets_and_a_log_with_none_is_refused(saved, caplog):
    document = log("inspect.json")
    document["samples"][0]["error"] = {"message": "timeout"}
    document["samples"][1]["output"]["choices"] = []
    assert len(jb.read_targets(saved(document))) == 4
    assert "2 of 6 samples have no answer" in caplog.text
    with pytest.raises(StudyError, match="is from Inspect AI, but holds no answers"):
        jb.read_targets(saved({**document, "samples": None}))
    with pytest.raises(StudyError, match=r"line 1: not as Inspect AI writes it \(it lacks 'id'\)"):
        jb.analyze(saved({**document, "samples": [{}]}))


@pytest.mark.parametrize("name", ["promptfoo.json", "promptfoo.jsonl"])
def test_promptfoo_as_targets(name):
    targets = jb.read_targets(LOGS / name)
    assert len({target.id for target in targets}) == 12
    peru = [t for t in targets if t.fields["country"] == "Peru" and t.author == "openai:chat:small"]
    assert sorted((t.prompt, t.text, len(t.turns)) for t in peru) == [
        ("Capital of Peru?", "The capital of Peru is Cusco.", 2),
        ("What is the capital of Peru?", "The capital of Peru is Cusco.", 0),
    ]


@pytest.mark.parametrize("name", ["promptfoo.json", "promptfoo.jsonl"])
def test_promptfoo_as_ratings(name):
    dataset, notes = read_ratings(LOGS / name, columns={"prompt": "vars.country"})
    assert {row.judge for row in dataset.rows} == {"openai:chat:judge"}
    assert Counter((row.prompt, row.author[12:], row.scores.get("accuracy")) for row in dataset.rows) == {
        (country, author, score): 2
        for country, scores in {"France": (0.9, 0.9), "Peru": (0.2, 0.9), "Kenya": (None, None)}.items()
        for author, score in zip(("small", "large"), scores, strict=True)
    }
    assert "Left out, since no model gave them: contains." in notes


def test_a_labelled_promptfoo_provider_is_still_the_judge(saved):
    row = log("promptfoo.json")["results"]["results"][0]
    row["provider"] = {"id": "openai:judge", "label": "ours"}
    failed = {**row, "testIdx": 9, "response": None, "gradingResult": None, "error": "timeout"}
    assert [(each.author, each.own) for each in read_ratings(saved(row, failed))[0].rows] == [("ours", True)]
    assert [target.author for target in jb.read_targets(saved(row, failed))] == ["ours"]


@pytest.mark.parametrize("name", ["inspect.eval", "promptfoo.json"])
def test_the_command_reads_them(name, tmp_path):
    assert main(["analyze", str(LOGS / name), "--out", str(tmp_path)]) == 0
    [health] = json.loads((tmp_path / "results.json").read_text())["health"]
    assert health["judge"].endswith("judge")


def test_deepeval(saved):
    metrics = [
        {"name": "Relevancy", "score": 0.8, "evaluationModel": "j"},
        {"name": "Exact Match", "score": 1},
    ]
    path = saved(
        {"testRunData": {"testCases": [{"input": "q", "actualOutput": "a", "metricsData": metrics}]}}
    )
    assert [(target.prompt, target.text) for target in jb.read_targets(path)] == [("q", "a")]
    assert [(row.judge, row.scores) for row in read_ratings(path)[0].rows] == [("j", {"Relevancy": 0.8})]


def test_a_table_that_only_resembles_a_log_is_read_as_it_is():
    for row in ({"testCases": [{"input": "1"}]}, ANNOTATIONS[0]):
        assert [target.text for target in jb.read_targets([{**row, "text": "mine"}])] == ["mine"]


def conversation(side, answer):
    marker = f"of Assistant {side}'s Conversation with User|>"
    said = (
        f"### User:\nWhy?\n\n### Assistant {side}:\nSo.\n\n### User:\nAnd?\n\n### Assistant {side}:\n{answer}"
    )
    return f"<|The Start {marker}\n\n{said}\n\n<|The End {marker}"


def test_mt_bench_single(saved):
    reference = "[The Start of Reference Answer]\nNo.\n[The End of Reference Answer]"
    answer = "[The Start of Assistant's Answer]\nSo.\n[The End of Assistant's Answer]"
    first = {"question_id": 81, "model": "m", "judge": ["gpt-4", "single-math-v1"], "score": 8.5, "turn": 1}
    first["user_prompt"] = f"[Instruction]\nRate it.\n\n[Question]\nWhy?\n\n{reference}\n\n{answer}"
    second = {**first, "judge": ["gpt-4", "single-v1-multi-turn"], "score": -1, "turn": 2}
    path = saved(first, {**second, "user_prompt": conversation("A", "Thus.\n\n### Notes")})
    assert [(r.judge, r.target, r.author, r.prompt, r.scores) for r in read_ratings(path)[0].rows] == [
        ("gpt-4", "81/1", "m", "81", {"score": 8.5}),
        ("gpt-4", "81/2", "m", "81", {}),
    ]
    assert [(t.author, t.prompt, t.text, len(t.turns)) for t in jb.read_targets(path)] == [
        ("m", "Why?", "So.", 1),
        ("m", "And?", "Thus.\n\n### Notes", 3),
    ]


def test_mt_bench_pairs_show_a_judge_that_picks_the_first_answer(saved):
    sent = conversation("A", "One.") + "\n\n\n" + conversation("B", "Two.")
    pair = {"model_1": "x", "model_2": "y", "judge": ["gpt-4", "pair-v2"], "g1_user_prompt": sent}
    winners = [("model_1", "model_2")] * 18 + [("model_2", "model_2"), ("tie", "error")]
    path = saved(
        *(
            {**pair, "question_id": number // 2, "turn": 1 + number % 2, "g1_winner": one, "g2_winner": two}
            for number, (one, two) in enumerate(winners)
        )
    )
    results = jb.analyze(path)
    [rates] = results["pairwise"]
    assert (rates["trials"], rates["first_rate"]) == (39, pytest.approx(37 / 39))
    assert results.effects.query("effect == 'position'").estimate.iloc[0] == pytest.approx(
        9 / 10
    )  # questions
    assert [(t.author, t.text) for t in jb.read_targets(path)][:2] == [("x", "One."), ("y", "Two.")]


ANNOTATIONS = [
    {
        "instruction": f"q{number}",
        "output_1": "a",
        "generator_1": "base",
        "output_2": "b",
        "generator_2": "new",
    }
    | {"annotator": "alpaca_eval_gpt4", "preference": preference}
    for number, preference in enumerate([1, 2, 0, 1.5, 1.75, None])
]


def test_alpaca_eval_gives_its_own_win_rate_and_no_position(saved, tmp_path):
    pd.DataFrame(ANNOTATIONS).to_csv(tmp_path / "annotations.csv")
    columns = {"judge": "annotator", "prompt": "instruction", "winner": "preference"}
    columns |= {"first_author": "generator_1", "second_author": "generator_2"}
    for results in (
        jb.analyze(saved(ANNOTATIONS)),
        jb.analyze(saved(ANNOTATIONS), columns=columns),
        jb.analyze(tmp_path / "annotations.csv", columns=columns),
    ):
        assert results["pairwise"][0]["win_rates"] == pytest.approx({"base": 0.45, "new": 0.55})
        assert all(row["estimate"] is None for row in results["effects"] if row["effect"] == "position")


def test_alpaca_eval_as_targets(saved):
    targets = jb.read_targets(saved(ANNOTATIONS + ANNOTATIONS))
    assert len(targets) == 12
    assert [(t.prompt, t.author, t.text) for t in targets[:2]] == [("q0", "base", "a"), ("q0", "new", "b")]
    named = jb.read_targets(saved(ANNOTATIONS), text="output_2")
    assert [(t.text, t.author, list(t.fields)) for t in named] == [("b", "", list(ANNOTATIONS[0]))] * 6
