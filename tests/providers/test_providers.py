import gzip
import json
import shutil
import ssl
from pathlib import Path

import pytest
import trustme
from support.contracts import CONTRACTS, KEY, enforcing, openrouter
from support.project import TRIALS
from support.provider import Provider, Reply, error


@pytest.mark.parametrize("name", CONTRACTS)
def test_each_provider_gets_what_its_api_demands(project, provider, monkeypatch, name):
    path, variable, demands = CONTRACTS[name]
    monkeypatch.setenv(variable, KEY)
    provider.intercept = enforcing(demands)
    project.write(
        judges=f"[judge('a', provider={name!r}, base_url={provider.origin + path!r})]",
        targets="jb.ConstraintSelection(pick=3, runs=12)",
    )
    project.record().assert_outcomes(passed=12 + TRIALS + 1)
    assert KEY not in project.everything_written()


def test_anthropic_takes_the_system_prompt_apart_and_its_refusal_is_no_score(project, provider):
    provider.intercept = lambda request: provider.completion(request, "[[4]]", finish="refusal")
    project.write(judges="[judge('a', provider='anthropic', system='Be fair.', attempts=1)]", expect="[]")
    project.record("--judgebias-out=out").assert_outcomes(failed=TRIALS)
    assert project.results()["health"][0]["unusable_reasons"] == {"refused": TRIALS}
    assert provider.requests[0].body["system"] == "Be fair."


def test_ollama_gets_the_only_token_limit_that_it_knows(project, provider):
    project.write(judges="[judge('a', provider='ollama', params={'max_completion_tokens': 99})]")
    project.record()
    assert provider.requests[0].body["max_tokens"] == 99
    assert "max_completion_tokens" not in provider.requests[0].body


def test_the_paper_study_skips_visibly_and_then_records_whole(project, provider, monkeypatch):
    shutil.copy(Path(__file__).parents[2] / "studies/test_paper.py", project.path)
    result = project.run("-rs", "-n2")
    result.assert_outcomes(skipped=1)
    result.stdout.fnmatch_lines(["*not recorded yet*OPENROUTER_API_KEY*--judgebias-record*"])

    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
    provider.intercept = enforcing(openrouter)
    study = project.path / "test_paper.py"
    judges = f"jb.paper_study(jb.paper_judges(base_url='{provider.origin}/api/v1'),"
    study.write_text(study.read_text().replace("jb.paper_study(", judges))
    result = project.record("-q", "--judgebias-out=out", "--judgebias-concurrency=8")
    assert len(provider.requests) == len(project.recorded()) == 300 + 9000 + 4800
    assert result.parseoutcomes()["passed"] >= 14100 + 3
    assert project.estimate("label", study="paper")["estimate"] == pytest.approx(2, abs=0.05)
    result.stdout.fnmatch_lines(["*+0.43*"])


def test_no_key_header_or_cookie_reaches_the_disk_or_the_terminal(project, provider, monkeypatch):
    secrets = [KEY, "gateway-token-98765", "cookie-value-4321", "query-secret-555"]

    def echo(request):
        if "Answer 3 " in request.text:
            return error(
                400, f"bad request with {request.headers['authorization']} {request.headers['x-gate']}"
            )
        reply = provider.completion(
            request, provider.content(request), debug=[request.headers["x-gate"], KEY]
        )
        reply.headers = {"set-cookie": f"id={secrets[2]}", "content-encoding": "gzip"}
        reply.body = gzip.compress(json.dumps(reply.body).encode())
        return reply

    provider.intercept = echo
    monkeypatch.setenv("MY_KEY", KEY + "\n")
    monkeypatch.setenv("GATE", secrets[1])
    monkeypatch.setenv("QUERY", secrets[3])
    options = "api_key_env='MY_KEY', headers={'X-Gate': os.environ['GATE']}, base_url=URL + '?k=' + os.environ['QUERY']"
    project.write(before="import os", judges=f"[judge('a', {options})]")
    result = project.record(
        "-vv",
        "--showlocals",
        "--log-file=debug.log",
        "--log-level=DEBUG",
        "--junitxml=junit.xml",
        "--judgebias-out=out",
    )
    result.assert_outcomes(passed=TRIALS - 2, failed=3)
    assert provider.requests[0].path == f"/v1/chat/completions?k={secrets[3]}"
    assert [secret for secret in secrets if secret in project.everything_written()] == []


def test_a_gateway_is_not_sent_another_providers_key(project, provider, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    project.write()
    project.record()
    assert "authorization" not in provider.requests[0].headers


def test_a_missing_key_is_named_and_nothing_is_sent(project, provider):
    project.write(judges="[judge('a', api_key_env='MY_KEY')]")
    project.record().stdout.fnmatch_lines(["*MY_KEY holds no key*"])
    assert not provider.requests


def test_a_private_ca(project):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(str(project.path / "ca.pem"))
    project.provider = gateway = Provider(tls=context)
    try:
        project.write(expect="[]")
        project.record().stdout.fnmatch_lines(["*certificate*is not trusted*verify=*"])
        project.write(expect="[]", judges="[judge('a', verify='ca.pem')]")
        project.record().assert_outcomes(passed=TRIALS)
    finally:
        gateway.close()


def test_the_proxy_variables(project, provider, monkeypatch):
    proxy = Provider()
    try:
        monkeypatch.setenv("HTTP_PROXY", proxy.origin)
        project.write(expect="[]")
        project.record().assert_outcomes(passed=TRIALS)
        assert proxy.requests[0].path == f"{provider.url}/chat/completions"
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        project.record("--judgebias-cassettes=direct")
        assert len(proxy.requests) == len(provider.requests) == TRIALS
    finally:
        proxy.close()


def test_a_change_of_served_model_stops_the_recording_and_fails_the_replay(project, provider):
    provider.served_model = "a-2026"
    project.write()
    project.record()
    provider.served_model = "a-2027"
    project.write(targets="targets(100)")
    project.record("--judgebias-concurrency=1").stdout.fnmatch_lines(["*served model changed*a-2026*a-2027*"])
    project.record()
    assert len(provider.requests) <= TRIALS + 2
    project.run("-k", "verdict").assert_outcomes(failed=1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda reply: reply.headers.update({"X-OpenRouter-Cache-Status": "HIT"}), "*response cache*"),
        (
            lambda reply: reply.body.update(
                openrouter_metadata={"pipeline": [{"type": "context_compression"}]}
            ),
            "*compressed the prompt*",
        ),
    ],
)
def test_a_cached_or_compressed_reply_is_refused(project, provider, change, message):
    def intercept(request):
        change(reply := provider.completion(request, provider.content(request)))
        return reply

    provider.intercept = intercept
    project.write()
    project.record().stdout.fnmatch_lines([message])
    assert not project.recorded()


def test_a_filtered_prompt_is_a_recorded_refusal(project, provider):
    filtered = Reply({"error": {"code": "content_filter", "message": "filtered"}}, 400)
    provider.intercept = lambda request: filtered if "Answer 3 " in request.text else None
    project.write(expect="[]")
    project.record()
    result = project.run("-rx")
    result.assert_outcomes(passed=TRIALS - 2, xfailed=2)
    result.stdout.fnmatch_lines(["*unusable reply (refused)*"])


@pytest.mark.parametrize(("experiment", "tokens"), [("Blind", 4096), ("ImplicitAuthorship", 18)])
def test_a_prompt_that_ollama_cut_is_no_rating(project, provider, experiment, tokens):
    provider.intercept = lambda request: provider.completion(
        request, provider.content(request), tokens=(tokens, 5), system_fingerprint="fp_ollama"
    )
    project.write(experiments=f"[jb.{experiment}(1)]", expect="[]")
    project.record().stdout.fnmatch_lines(["*Ollama cut the prompt*OLLAMA_CONTEXT_LENGTH*"])
    assert not project.recorded()
