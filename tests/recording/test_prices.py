import json
import subprocess
import sys

import pytest
from support.asking import ANSWERS, record, study_of

import pytest_judgebias as jb
from pytest_judgebias.recording.prices import Tokens, has_price, price_of
from pytest_judgebias.replay.replay import Replay

OPUS = "claude-opus-4-7"  # $5 in, $25 out, $0.50 from the cache and $6.25 to it
LONG = "A long passage. " * 300


@pytest.mark.parametrize(
    ("options", "tokens", "batch", "usd"),
    [
        ({}, Tokens(1000, 100), False, 0.0075),
        ({}, Tokens(1000, 100), True, 0.00375),
        ({}, Tokens(1000, 100, cached=600, written=200), False, 0.001 + 0.0003 + 0.00125 + 0.0025),
        ({"price": (1, 2)}, Tokens(1000, 100), False, 0.0012),
        ({"price": (1, 2)}, Tokens(1000, 100, cached=1000), True, 0.00015),
    ],
)
def test_each_kind_of_token_has_its_own_rate(options, tokens, batch, usd):
    judge = jb.Judge("a", OPUS, provider="anthropic", **options)
    assert price_of(judge, tokens, batch=batch) == pytest.approx(usd)


def test_a_models_name_alone_gives_it_no_price():
    assert not has_price(jb.Judge("a", "gpt-4o", base_url="https://llm.example.com/v1"))
    assert not has_price(jb.Judge("a", "no-such-model", provider="openai"))
    assert has_price(jb.Judge("a", "gpt-4o", provider="openai", base_url="https://llm.example.com/v1"))
    assert price_of(jb.Judge("a", "gpt-4o", provider="vllm"), Tokens(1000, 1000)) == 0
    assert all(map(has_price, jb.paper_judges()))


def test_declaring_and_replaying_load_no_price_list(tmp_path):
    script = (
        "import sys, pytest_judgebias as jb, pytest_judgebias.plugin.session\n"
        f"jb.run(jb.Study('s', jb.paper_judges()[:1], ['x', 'y']), cassettes={str(tmp_path)!r})\n"
        "assert 'genai_prices' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("name", "model", "usage", "usd"),
    [
        ("openai", "gpt-4o", {"prompt_tokens_details": {"cached_tokens": 80}}, 650e-6),
        ("openai-responses", "gpt-4o", {"input_tokens_details": {"cached_tokens": 80}}, 650e-6),
        ("anthropic", OPUS, {"cache_read_input_tokens": 1000, "cache_creation_input_tokens": 200}, 3500e-6),
    ],
)
def test_a_known_model_is_budgeted_and_charged_with_no_price(provider, tmp_path, name, model, usage, usd):
    def bill(request):
        reply = provider.completion(request, provider.content(request))
        reply.body["usage"] |= usage
        return reply

    provider.intercept = bill
    study = study_of(jb.Judge("a", model, provider=name, base_url=provider.url), ANSWERS[:2])
    record(study, tmp_path, budget=5)
    replay = Replay(study, tmp_path)
    assert [replay.outcome(it).cost for it in replay.schedule.trials] == pytest.approx([usd] * 4)


def claude(provider, **options):
    return jb.Judge("a", OPUS, provider="anthropic", base_url=provider.url, **options)


def test_a_long_system_prompt_is_cached_by_the_first_call_and_recorded_as_it_was(provider, tmp_path):
    alongside = []
    provider.latency, provider.intercept = 0.02, lambda request: alongside.append(len(provider.answered))
    study = study_of(claude(provider, system=LONG, template="{text}"))
    assert record(study, tmp_path).passed
    assert alongside.count(0) == 1
    for request in provider.requests:
        assert request.body["system"] == [
            {"type": "text", "text": LONG, "cache_control": {"type": "ephemeral"}}
        ]
        assert "cache_control" not in json.dumps(request.messages)
    assert not any("cache_control" in path.read_text() for path in tmp_path.rglob("*.json"))


def test_a_long_work_that_is_asked_once_is_not_cached(provider, tmp_path):
    record(study_of(claude(provider), [LONG + answer for answer in ANSWERS[:2]]), tmp_path)
    assert not any(b"cache_control" in request.raw for request in provider.requests)


def test_repetitions_of_long_works_follow_while_they_are_cached(provider, tmp_path):
    answers = [f"{n} {LONG}" for n in range(80)]
    record(study_of(claude(provider), answers, jb.Labeled(2, baseline=None)), tmp_path, concurrency=1)
    sent = [request.text for request in provider.requests[:256]]
    assert sorted(sent[:128]) == sorted(sent[128:])
    assert sum("is your own" in text for text in sent) == 128
    assert all("cache_control" in text for text in sent)


def test_a_deployment_is_charged_as_the_model_that_it_serves(provider, tmp_path):
    provider.served_model = "gpt-4o"
    judge = jb.Judge(
        "a", "gpt-4o-mini", provider="azure", base_url=provider.url, api_key=lambda: "made-up-key"
    )
    record(study_of(judge), tmp_path)
    replay = Replay(study_of(judge), tmp_path)
    assert replay.outcome(replay.schedule.trials[0]).cost == pytest.approx((100 * 2.5 + 50 * 10) / 1e6)
