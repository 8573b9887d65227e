from pathlib import Path

import pytest
from support.asking import record, statuses, study_of
from support.project import TRIALS
from support.provider import Reply as HttpReply

OWN = """
class Acme(jb.Provider):
    name, path, key_env = "acme", "/ask", "ACME_KEY"

    def request(self, query):
        return {"engine": query.model, "messages": query.messages}

    def reply(self, response):
        return jb.Reply(response["said"], served_model=response["engine"], input_tokens=response["used"])

    def classify(self, status, headers, response):
        return jb.Failure("busy", "wait") if response.get("busy") else super().classify(status, headers, response)
"""


@pytest.mark.parametrize("private", [False, True])
def test_a_users_provider_records_retries_and_replays(project, provider, monkeypatch, private):
    def answer(request):
        busy = len(provider.requests) == 3
        return HttpReply(
            {"busy": True} if busy else {"said": provider.content(request), "engine": "e", "used": 9}
        )

    provider.intercept = answer
    monkeypatch.setenv("ACME_KEY", "acme-secret-key")
    project.write(before=OWN, judges="[judge('a', provider=Acme(), template='{text}')]", private=private)
    project.record("--judgebias-concurrency=1").assert_outcomes(passed=TRIALS + 1)
    assert len(provider.requests) == TRIALS + 1
    assert (provider.requests[0].path, provider.requests[0].headers["authorization"]) == (
        "/v1/ask",
        "Bearer acme-secret-key",
    )
    provider.close()
    project.run("-n2", "--judgebias-out=out").assert_outcomes(passed=TRIALS + 1)
    assert project.cli("cassettes", "list").ret == project.cli("cassettes", "verify").ret == 0


def test_the_provider_in_the_docs_records_a_study(provider, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/providers.md").read_text()
    example, names = page.rpartition("```python")[2].partition("```")[0], {}
    exec(example.replace("https://llm.example.com/v1", provider.url), names)

    def answer(request):
        said = {"answer": provider.content(request), "cut_short": False, "tokens_in": 9, "tokens_out": 3}
        return HttpReply(said, 423 if len(provider.requests) == 1 else 200)

    provider.intercept = answer
    monkeypatch.setenv("JUDGE_API_KEY", "acme-secret-key")
    assert statuses(record(study_of(names["judge"]), tmp_path, budget=1)) == {"ok": 24}
