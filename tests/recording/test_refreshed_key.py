import itertools

import pytest
from support.asking import files_in, record, statuses, study_of
from support.provider import error

import pytest_judgebias as jb
from pytest_judgebias.recording import refreshed_key


def key_maker():
    numbers = itertools.count()
    return lambda: f"secret-token-{next(numbers):03}"


def study(provider, api_key, **options):
    return study_of(jb.Judge("a", "m", base_url=provider.url, api_key=api_key, **options))


def keys_sent(provider):
    return list(dict.fromkeys(request.headers["authorization"] for request in provider.requests))


@pytest.mark.parametrize("status", [401, 403])
def test_an_expired_key_is_renewed_once_and_no_key_is_kept(provider, tmp_path, capsys, status):
    def intercept(request):
        key = request.headers["authorization"]
        if sum(it.headers["authorization"] == key for it in provider.answered) >= 5:
            return error(status, f"{key} has expired")
        return provider.completion(request, provider.content(request), debug=keys_sent(provider))

    provider.intercept = intercept
    results = record(study(provider, key_maker()), tmp_path, out=tmp_path)
    assert statuses(results) == {"ok": 24}
    assert 2 <= len(keys_sent(provider)) <= 5
    assert "secret-token" not in files_in(tmp_path) + "".join(capsys.readouterr())


def test_an_old_key_is_renewed_before_it_is_refused(provider, tmp_path, monkeypatch):
    make = key_maker()

    async def api_key():
        return make()

    monkeypatch.setattr(refreshed_key, "_LIFETIME_SECONDS", 0)
    record(study(provider, api_key, concurrency=1), tmp_path)
    assert len(keys_sent(provider)) == 24


def test_replay_asks_for_no_key(provider, tmp_path):
    record(study(provider, key_maker()), tmp_path)
    asked = []
    assert statuses(record(study(provider, lambda: asked.append(1)), tmp_path)) == {"ok": 24}
    assert (asked, len(provider.requests)) == ([], 24)


@pytest.mark.parametrize(("api_key", "most"), [(lambda: "secret-token-always", 1), (key_maker(), 4)])
def test_keys_that_are_all_refused_stop_the_judge(provider, tmp_path, capsys, api_key, most):
    provider.intercept = lambda request: error(401, f"bad {request.headers['authorization']}")
    record(study(provider, api_key, concurrency=1), tmp_path)
    printed = "".join(capsys.readouterr())
    assert len(provider.requests) == most
    assert "the key was refused" in printed
    assert "secret-token" not in printed


def fails():
    raise OSError("cannot log in with secret-token-password")


@pytest.mark.parametrize(
    ("api_key", "message"), [(fails, "raised OSError"), (lambda: None, "must return the key")]
)
def test_a_function_that_gives_no_key_is_named(provider, tmp_path, capsys, monkeypatch, api_key, message):
    monkeypatch.setattr("pytest_judgebias.recording.lane._LONGEST_BACKOFF", 0)
    record(study(provider, api_key), tmp_path)
    printed = "".join(capsys.readouterr())
    assert message in printed
    assert ("secret-token" in printed, provider.requests) == (False, [])
