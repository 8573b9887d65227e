import pytest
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
