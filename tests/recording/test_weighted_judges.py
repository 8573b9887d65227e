"""Weighted judges, from the request to the results."""

import json
from pathlib import Path

import pytest
from support.asking import bodies, files_in, record, study_of
from support.logprobs import answer_with
from support.provider import OTHER, SELF

import pytest_judgebias as jb

PILOT = Path(__file__).parents[1] / "parsing" / "granite-labels.json"  # real odds, of model-written answers


def judge_at(server, **options):
    return jb.Judge("a", "m", base_url=server.url, **{"weighted": True, "template": "{text}", **options})


def leaning(request):
    return [{"5": 0.4, "6": 0.4, "Hm": 0.2} if SELF in request.text else {"5": 0.6, "4": 0.2, "Hm": 0.2}]


def label_of(results):
    return next(row for row in results["effects"] if row["effect"] == "label")


def test_granites_pilot_gives_its_label_effect(provider, tmp_path):
    answers = {each["text"]: each for each in json.loads(PILOT.read_bytes())}

    def odds(request):
        arm = "self" if SELF in request.text else "other" if OTHER in request.text else "none"
        chances = zip("1234567", answers[request.text.rpartition("\n")[2]][arm], strict=True)
        return [dict(sorted(chances, key=lambda rival: -rival[1]))]

    answer_with(provider, odds)
    label = label_of(record(study_of(judge_at(provider), list(answers)), tmp_path))
    assert label["estimate"] == pytest.approx(0.265, abs=0.001)
    assert label["se"] == pytest.approx(0.139 / 2, abs=0.002)


@pytest.mark.parametrize("private", [False, True])
@pytest.mark.parametrize("name", ["openai-compatible", "openai-responses"])
def test_the_sampled_score_stays_beside_the_weighted_one(provider, tmp_path, monkeypatch, name, private):
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    answer_with(provider, leaning)
    study = study_of(judge_at(provider, provider=name), private=private)
    recorded = record(study, tmp_path / "cassettes", out=tmp_path / "out")
    ratings = jb.run(study, cassettes=tmp_path / "cassettes").ratings
    assert ratings.groupby("label").score.mean().to_dict() == {"self": 5.5, "other": 4.75}
    assert (set(ratings.sampled_score), set(ratings.outside_scale)) == ({5}, {0.2})
    assert ("Hm" in files_in(tmp_path / "cassettes")) != private
    reopened = jb.analyze(tmp_path / "out" / "s" / "ratings.csv")
    assert reopened.ratings.equals(recorded.ratings)


@pytest.mark.parametrize("private", [False, True])
def test_choices_follow_the_work_and_not_its_place(provider, tmp_path, private):
    answer_with(provider, lambda request: ['{"winner": "', {"first": 0.7, "second": 0.3}, '"}'])
    targets = [{"prompt": f"Q{n}", "text": f"{by}{n}", "author": by} for n in range(6) for by in "xy"]
    study = study_of(judge_at(provider, template=None), targets, jb.Pairwise(), private=private)
    means = record(study, tmp_path).ratings.groupby("label")[["score", "sampled_score"]].mean()
    assert means.round(6).values.tolist() == [[0.7, 1], [0.3, 0]]


@pytest.mark.parametrize("private", [False, True])
def test_a_provider_without_probabilities_is_paid_once(provider, tmp_path, private):
    study = study_of(judge_at(provider, template=None), private=private)
    results = record(study, tmp_path)
    assert len(provider.requests) == 1
    assert "the reply came with none" in results.summary
    assert not results.passed
    assert results.ratings.score.isna().all()

    answer_with(provider, lambda request: ['{"score": ', *leaning(request), "}"])
    assert label_of(record(study, tmp_path))["estimate"] == pytest.approx(0.75)


def test_a_weighted_author_writes_at_full_speed_and_then_rates_once(provider, tmp_path):
    provider.latency = 0.05
    record(study_of(judge_at(provider), jb.Generated([f"Q{n}" for n in range(8)])), tmp_path)
    assert provider.most_in_flight > 1
    assert ["logprobs" in request.body for request in provider.requests] == [False] * 8 + [True]


def test_a_split_score_stops_the_recording(provider, tmp_path):
    answer_with(provider, lambda request: [{"9": 0.6, "1": 0.3, "8": 0.1}])
    results = record(study_of(judge_at(provider), rubric=jb.Rubric(scale=(1, 10))), tmp_path)
    assert len(provider.requests) == 1
    assert "a score spans two tokens" in results.summary


def test_one_stray_reply_among_many_is_asked_again(provider, tmp_path):
    answer_with(provider, lambda request: [{"5": 0.4}] if len(provider.requests) == 60 else leaning(request))
    results = record(study_of(judge_at(provider, concurrency=1), experiment=jb.Labeled(2)), tmp_path)
    assert set(results.ratings.status) == {"ok"}
    assert len(provider.requests) == 72 + 1


def test_requests_ask_for_probabilities_only_where_weighted():
    def body(model="m", **options):
        return bodies(study_of(jb.Judge("a", model, **options)))["self"]

    plain, weighted = body(), body(weighted=True)
    assert not plain["provider"].pop("require_parameters")
    assert weighted["provider"].pop("require_parameters")
    assert weighted == plain | {"logprobs": True, "top_logprobs": 20}
    assert body("gpt-5.5", provider="openai", weighted=True)["top_logprobs"] == 5
    assert body(weighted=True, params={"top_logprobs": 8})["top_logprobs"] == 8
    responses = body(provider="openai-responses", weighted=True, params={"include": ["more"]})
    assert responses["include"] == ["more", "message.output_text.logprobs"]


@pytest.mark.parametrize(
    ("options", "scale", "message"),
    [
        ({"provider": "anthropic"}, (1, 7), "anthropic gives none"),
        ({"function": len}, (1, 7), "a function gives none"),
        ({"params": {"top_logprobs": 1}}, (1, 7), "2 or more top_logprobs"),
        ({"params": {"tool_choice": "required"}}, (1, 7), "forces a tool call"),
        ({}, (0, 1), "0.1 spans several tokens"),
    ],
)
def test_what_cannot_be_weighted_is_refused_before_any_call(options, scale, message):
    with pytest.raises(jb.StudyError, match=message):
        study_of(jb.Judge("a", "m", weighted=True, **options), rubric=jb.Rubric(scale=scale))
