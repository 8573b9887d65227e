"""What real providers do that a textbook server does not."""

import json

import pytest
from support.asking import ANSWERS, bodies, record, statuses, study_of
from support.provider import Reply, error

import pytest_judgebias as jb
from pytest_judgebias.providers.provider import provider_named

OPENROUTER = provider_named("openrouter")
RESPONSES = provider_named("openai-responses")
HELLO = [{"role": "user", "content": "Hello"}]


def judge(provider, name="openrouter", **options):
    return jb.Judge("a", "m", provider=name, base_url=provider.url, **options)


def failure_of(reply, name="openrouter"):
    return provider_named(name).classify(reply.status, reply.headers, reply.body)


def in_choice(**fields):
    choice = {"message": {"content": "[[7]]"}, "finish_reason": "error", "error": fields}
    return Reply({"model": "m", "choices": [choice]})


def gemini_limit(quota):
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": "0.4s"}]
    return Reply([{"error": {"code": 429, "message": "You exceeded your quota", "details": details}}], 429)


@pytest.mark.parametrize(("params", "limit"), [({}, 8192), ({"max_completion_tokens": 99}, 99)])
def test_openrouter_gets_max_tokens_and_still_knows_its_former_body(params, limit):
    query = jb.Query("m", HELLO, {"temperature": 0, **params}, token_limit=8192)
    start = {
        "model": "m",
        "messages": HELLO,
        "provider": {"sort": "price", "allow_fallbacks": False, "require_parameters": True},
        "plugins": [{"id": "context-compression", "enabled": False}],
    }
    assert OPENROUTER.request(query) == {**start, "temperature": 0, "max_tokens": limit}
    former = {**start, "max_completion_tokens": limit, "temperature": 0}
    assert json.dumps(OPENROUTER.former_requests(query)) == json.dumps([former])
    assert OPENROUTER.bounded(start, 5) == {**start, "max_tokens": 5}


def test_gemini_gets_a_range_and_still_knows_its_former_body():
    def asking(score):
        return jb.Query(
            "m", HELLO, {}, {"type": "object", "properties": {"score": {"type": "integer", **score}}}
        )

    gemini, plain, listed = provider_named("gemini"), provider_named("vllm"), asking({"enum": [1, 2, 3]})
    assert gemini.request(listed) == plain.request(asking({"minimum": 1, "maximum": 3}))
    assert json.dumps(gemini.former_requests(listed)) == json.dumps([plain.request(listed)])


@pytest.mark.parametrize(
    ("own_key", "upstream", "cost"), [(True, 0.2, 0.21), (False, 0.01, 0.01), (True, None, 0.00015)]
)
def test_the_upstream_cost_counts_with_the_users_own_key(provider, tmp_path, own_key, upstream, cost):
    def intercept(request):
        reply = provider.completion(request, provider.content(request))
        reply.body["usage"] |= {
            "cost": 0.01,
            "is_byok": own_key,
            "cost_details": {"upstream_inference_cost": upstream},
        }
        return reply

    provider.intercept = intercept
    results = record(study_of(judge(provider, price=(1, 1)), ANSWERS[:2]), tmp_path)
    assert list(results.ratings.cost) == pytest.approx([cost] * 4)


@pytest.mark.parametrize(
    "refusal",
    [
        error(
            403, "Request blocked: prompt injection patterns detected", code=403, metadata={"patterns": ["x"]}
        ),
        error(
            403, "Your input was flagged", code=403, metadata={"flagged_input": "my budget for the region"}
        ),
        error(400, "Invalid prompt", code="invalid_prompt"),
        error(400, "Refused", code="bio_policy"),
        error(400, "Output blocked by content filtering policy"),
        error(400, "Provider returned error", metadata={"raw": '{"error": {"code": "cyber_policy"}}'}),
        in_choice(code=403, message="Blocked"),
        in_choice(code=502, message="SAFETY", metadata={"error_type": "content_policy_violation"}),
    ],
)
def test_a_prompt_that_is_blocked_is_a_refusal_and_the_rest_go_on(provider, tmp_path, refusal):
    provider.intercept = lambda request: refusal if "Answer 3 " in request.text else None
    study = study_of(judge(provider, attempts=1))
    assert statuses(record(study, tmp_path)) == statuses(record(study, tmp_path)) == {"ok": 22, "refused": 2}
    assert len(provider.requests) == 24


@pytest.mark.parametrize(
    ("reply", "scope"),
    [
        (
            error(403, "Budget limit exceeded", metadata={"limit_source": "openrouter_guardrail_budget"}),
            "account",
        ),
        (error(403, "Request blocked: this model is not available in your region"), "judge"),
        (error(403, "Forbidden", metadata={"error_type": "permission_denied"}), "request"),
        (Reply("<html>Request blocked</html>", 403), "judge"),
        (error(400, "Empty content", metadata={"error_type": "invalid_prompt"}), "request"),
        (error(429, "Rate limit exceeded", metadata={"limit_source": "openrouter_key_limit"}), "busy"),
        (in_choice(code=502, message="The host went away"), "passing"),
        (gemini_limit("GenerateRequestsPerDayPerProjectPerModel-FreeTier"), "judge"),
    ],
)
def test_a_fault_that_is_not_the_prompts_is_never_recorded_as_a_refusal(reply, scope):
    assert failure_of(reply).scope == scope


def test_an_upstream_error_gives_its_cause():
    metadata = {"provider_name": "Acme", "raw": '{"error": {"message": "top_k is too large"}}'}
    failure = failure_of(error(400, "Provider returned error", metadata=metadata))
    assert failure.detail == "Provider returned error: Acme: top_k is too large"
    unsupported = error(404, "No endpoints found that can handle the requested parameters.")
    assert "supports all of the judge's params" in failure_of(unsupported).summary


@pytest.mark.parametrize("name", ["openrouter", "openai-compatible"])
def test_the_host_is_read_from_either_place(name):
    chat = {"choices": [{"message": {"content": "4"}}]}
    available = [{"provider": "Other", "selected": False}, {"provider": "Acme", "selected": True}]
    for said in ({"provider": "Acme"}, {"openrouter_metadata": {"endpoints": {"available": available}}}):
        assert provider_named(name).reply(chat | said).host == "Acme"


def test_anthropics_limit_on_new_schemas_loses_no_trial(provider, tmp_path):
    limited = error(400, "Grammar compilation rate limit exceeded", type="invalid_request_error")
    provider.intercept = lambda request: limited if 5 < len(provider.requests) < 20 else None
    assert statuses(record(study_of(judge(provider, "anthropic")), tmp_path)) == {"ok": 24}


def test_geminis_wait_pauses_the_model(provider, tmp_path):
    limited = gemini_limit("GenerateRequestsPerMinutePerProjectPerModel")
    provider.intercept = lambda request: limited if len(provider.requests) == 2 else None
    assert statuses(record(study_of(judge(provider, "gemini", concurrency=1)), tmp_path)) == {"ok": 24}
    assert provider.requests[2].at - provider.requests[1].at >= 0.4


@pytest.mark.parametrize(
    ("words", "seen", "status"),
    [(9000, 2050, "missing"), (9000, 3000, "missing"), (4200, 4098, "missing"), (1500, 2050, "ok")],
)
def test_a_prompt_that_ollama_cut_to_half_is_no_rating(provider, tmp_path, words, seen, status):
    provider.intercept = lambda request: provider.completion(
        request, "[[4]]", tokens=(seen, 5), system_fingerprint="fp_ollama"
    )
    study = study_of(judge(provider, "ollama", template="{text}"), ["word " * words], jb.Blind(1))
    assert statuses(record(study, tmp_path)) == {status: 1}


def test_text_that_is_dense_in_tokens_is_seen_to_be_cut(provider, tmp_path):
    provider.intercept = lambda request: provider.completion(request, "[[4]]", tokens=(2051, 5))
    study = study_of(judge(provider, "ollama", template="{text}"), ["7" * 4200], jb.Blind(1))
    assert statuses(record(study, tmp_path)) == {"missing": 1}


@pytest.mark.parametrize(
    ("finish", "status"), [("max_output_tokens", "truncated"), ("content_filter", "refused")]
)
def test_an_incomplete_response_is_no_score(provider, tmp_path, finish, status):
    provider.intercept = lambda request: provider.completion(request, "I began to think that", finish)
    study = study_of(judge(provider, "openai-responses", attempts=1), ANSWERS[:1])
    assert statuses(record(study, tmp_path)) == {status: 2}


def test_the_responses_api_has_its_own_refusals_and_token_limit():
    refusal = {"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}
    assert RESPONSES.reply({"status": "completed", "output": [refusal]}).unusable == "refused"
    failed = Reply({"status": "failed", "output": [], "error": {"code": "server_error", "message": "Oops"}})
    assert failure_of(failed, "openai-responses").scope == "passing"
    body = bodies(study_of(jb.Judge("a", "m", provider="openai-responses", template="{text}")))["self"]
    assert (RESPONSES.token_limit(body), RESPONSES.token_limit(RESPONSES.bounded(body, 64))) == (None, 64)


def test_azure_takes_an_entra_token_as_a_bearer():
    _, headers = provider_named("azure").endpoint("https://example.com", "eyJ.a.b")
    assert headers == {"authorization": "Bearer eyJ.a.b"}
