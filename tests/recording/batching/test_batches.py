import json
import re

import pytest
from support.asking import ANSWERS, files_in, record, statuses, study_of
from support.batch_servers import EXPIRED, KEY, PROVIDERS
from support.provider import error

import pytest_judgebias as jb
from pytest_judgebias.errors import StudyError
from pytest_judgebias.replay.replay import Replay

every_provider = pytest.mark.parametrize("server", PROVIDERS, indirect=True)


def only(name):
    return pytest.mark.parametrize("server", [name], indirect=True)


def costs(study, folder):
    replay = Replay(study, folder)
    return [replay.outcome(trial).cost for trial in replay.schedule.trials]


@every_provider
def test_a_batch_gives_the_recordings_of_live_calls_at_half_the_price(server, tmp_path):
    study = study_of(server.judge(price=(10, 20)))
    queued = record(study, tmp_path / "batch", batch=True)
    assert (server.sizes(), server.live) == ([24], [])
    assert record(study, tmp_path / "batch")["effects"] == queued["effects"]
    assert not server.live
    assert record(study, tmp_path / "live")["effects"] == queued["effects"]
    assert costs(study, tmp_path / "batch") == pytest.approx([0.001] * 24)
    assert costs(study, tmp_path / "live") == pytest.approx([0.002] * 24)
    assert not list(tmp_path.rglob("*.batch.json"))


def test_each_stage_is_one_batch_and_so_are_the_re_asks(server, provider, tmp_path):
    def garble_two(request):
        if len(server.batches) == 2 and len(server.billed) < 14:
            return provider.completion(request, "Hm.")

    provider.intercept = garble_two
    study = jb.Study(
        "s",
        [server.judge("a"), jb.Judge("b", "n", base_url=provider.url, price=(0, 0))],
        jb.ConstraintSelection(pick=3, runs=10),
        experiments=[jb.Blind(1), jb.Labeled(1, pairs=5, caliper=9, baseline="blind")],
    )
    assert set(statuses(record(study, tmp_path, batch=True))) == {"ok"}
    making, blind, again, matched = server.sizes()
    assert (making, blind, matched) == (10, 20, 20)
    assert again >= 1
    assert not server.live


def test_each_look_of_an_early_stop_is_a_batch(server, tmp_path):
    answers = [f"Answer {n} of quality 4." for n in range(200)]
    study = study_of(server.judge(), answers, expect=[jb.effect("label").positive()], stop_early=True)
    assert record(study, tmp_path, batch=True).passed
    assert sum(server.sizes()) <= 48


@every_provider
def test_expired_and_failed_rows_are_sent_again_and_rejected_ones_are_not(server, tmp_path, capsys):
    def fate(body):
        text, is_first = json.dumps(body), len(server.batches) == 1
        if "Answer 0 " in text or ("Answer 1 " in text and is_first):
            return EXPIRED
        if "Answer 2 " in text and is_first:
            return error(500)
        return error(400, "no such field") if "Answer 3 " in text else None

    server.fate = fate
    results = record(study_of(server.judge()), tmp_path, batch=True)
    assert server.sizes() == [24, 6, 2, 2]
    assert len(server.billed) == 20
    assert not results.passed
    said = capsys.readouterr().err
    assert "ended before it was answered" in said
    assert "no such field" in said


def test_a_batch_that_is_too_large_is_split(server, tmp_path, monkeypatch):
    judge = server.judge()
    monkeypatch.setattr(judge.api.batches, "most_rows", 20)
    record(study_of(judge), tmp_path / "known", batch=True)
    assert server.sizes() == [20, 4]
    server.most_rows = 7  # which only its refusals show
    assert record(study_of(judge), tmp_path / "unknown", batch=True).passed
    assert len(server.billed) == 48


def test_a_full_queue_takes_the_calls_in_turns(server, tmp_path):
    def refuse_large(batch):
        if len(batch.rows) > 12:
            batch.answers, batch.status, batch.errors = {}, "failed", [{"code": "token_limit_exceeded"}]

    server.on_create = refuse_large
    assert record(study_of(server.judge()), tmp_path, batch=True).passed
    assert server.sizes() == [24, 12, 12]


def test_a_batch_that_someone_cancels_is_not_sent_again(server, tmp_path, capsys):
    def cancel(batch):
        batch.answers, batch.status = {}, "cancelled"

    server.on_create = cancel
    record(study_of(server.judge()), tmp_path, batch=True)
    assert server.sizes() == [24]
    assert "cancelled at the provider" in capsys.readouterr().err


@only("anthropic")
def test_rows_past_the_limit_on_new_schemas_go_on_while_any_are_answered(server, tmp_path):
    limited = error(400, "Grammar compilation rate limit exceeded")
    server.fate = lambda body: limited if len(server.billed) >= 4 * len(server.batches) else None
    assert record(study_of(server.judge()), tmp_path, batch=True).passed
    assert server.sizes() == [24, 20, 16, 12, 8, 4]


@only("openrouter")
def test_openrouter_batches_keep_to_the_host_and_model_of_live_calls(server, provider, tmp_path):
    def serve(request):
        model = "maker/big-2" if request.headers else "maker/2-big-20261001"
        return provider.completion(request, provider.content(request), model=model, provider="Some Host")

    provider.intercept = serve
    study = study_of(server.judge(model="maker/big-2"))
    record(study, tmp_path, pilot=4)
    assert record(study, tmp_path, batch=True).passed
    assert server.batches[0].fields["provider"] == {"only": ["some-host"], "allow_fallbacks": False}

    record(study_of(server.judge(model="maker/big-2", route="elsewhere/fp8")), tmp_path, batch=True)
    assert server.batches[1].fields["provider"]["only"] == ["elsewhere/fp8"]


@only("openrouter")
def test_googles_models_get_a_batch_for_each_schema(server, tmp_path):
    rubric = jb.Rubric({"clarity": "Is it clear?", "depth": "Is it deep?"})
    assert record(study_of(server.judge(model="google/m"), rubric=rubric), tmp_path, batch=True).passed
    assert len(server.batches) == 2


@only("openrouter")
def test_routing_that_a_batch_would_drop_is_refused(server, tmp_path):
    with pytest.raises(StudyError, match=r"cannot honour provider\.zdr"):
        record(study_of(server.judge(params={"provider": {"zdr": True}})), tmp_path, batch=True)
    assert not server.batches


def test_a_paid_judge_with_no_batch_api_is_refused_before_anything_is_sent(server, provider, tmp_path):
    judges = [server.judge(), jb.Judge("b", "m", base_url=provider.url, price=(1, 1))]
    with pytest.raises(StudyError, match="judge 'b' cannot be recorded in a batch"):
        record(jb.Study("s", judges, ANSWERS), tmp_path, batch=True)
    assert server.batches == provider.requests == []


def test_a_function_is_called_live(tmp_path, capsys):
    assert record(
        study_of(jb.Judge("f", function=lambda case: len(case.text) % 7 + 1)), tmp_path, batch=True
    ).passed
    assert "f is called live" in capsys.readouterr().err


def test_the_budget_covers_the_worst_case_of_the_queue(server, provider, tmp_path, capsys):
    provider.intercept = lambda request: provider.completion(
        request, provider.content(request), tokens=(100, 1000)
    )
    study = study_of(server.judge(price=(0, 100), params={"max_completion_tokens": 1000}))
    record(study, tmp_path, batch=True, budget=0.58)
    assert server.sizes() == [10]  # at $0.05 each, and both arms of a target or neither
    assert "budget of $0.58 was reached" in capsys.readouterr().err


def test_what_a_batch_did_not_cost_lets_in_the_next(server, tmp_path):
    study = study_of(server.judge(price=(0, 100), params={"max_completion_tokens": 1000}))
    assert record(study, tmp_path, batch=True, budget=0.68).passed
    assert server.sizes() == [12, 12]


def test_replies_that_cannot_be_read_are_not_all_asked_for_again(server, provider, tmp_path, capsys):
    provider.intercept = lambda request: provider.completion(request, "Lovely work.")
    record(study_of(server.judge(template="{text}")), tmp_path, batch=True)
    assert server.sizes() == [24, 8, 8]
    assert "no reply that could be read" in capsys.readouterr().err


@every_provider
def test_no_key_or_private_text_reaches_the_disk(server, provider, tmp_path):
    seen = []
    server.before = lambda method, path: seen.append(files_in(tmp_path))
    provider.intercept = lambda request: provider.completion(request, provider.content(request), id=KEY)
    assert record(study_of(server.judge(), private=True), tmp_path, batch=True).passed
    assert any('"rows"' in each for each in seen)
    assert record(study_of(server.judge(model="n"), ["Open", "Public"]), tmp_path, batch=True).passed
    assert not re.search(f"{KEY}|Answer|quality \\d", "".join([*seen, files_in(tmp_path)]))


def test_the_option_and_the_setting(project, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    project.write(judges=f"[jb.Judge('a', 'm', provider='openai', base_url='{server.url}')]")
    project.run("--judgebias-batch").stderr.fnmatch_lines(["*needs --judgebias-record*"])
    result = project.record("-o", "judgebias_batch=true")
    result.stdout.fnmatch_lines(["*a: sent a batch of * calls*"])
    assert (result.ret, len(server.batches), server.live) == (0, 1, [])


def cut_results(server, times):
    """The first downloads end after ten whole rows."""
    handle, cuts = server.handle, iter(range(times))

    def cut(method, url, *rest):
        reply = handle(method, url, *rest)
        if url.endswith(("/content", "/results")) and next(cuts, None) is not None:
            reply.body = b"".join(reply.body.splitlines(keepends=True)[:10])
        return reply

    server.handle = cut


@pytest.mark.parametrize("server", ["openai", "anthropic"], indirect=True)
def test_results_that_lack_rows_are_downloaded_again(server, tmp_path):
    cut_results(server, 2)
    assert statuses(record(study_of(server.judge(price=(10, 20))), tmp_path, batch=True)) == {"ok": 24}
    assert server.sizes() == [24]


def test_rows_that_never_arrive_count_against_the_budget(server, tmp_path):
    cut_results(server, 99)
    record(
        study_of(server.judge(price=(0, 1000), params={"max_tokens": 50})), tmp_path, batch=True, budget=0.61
    )
    assert server.sizes() == [24]


@every_provider
def test_an_audit_goes_in_one_batch_a_look(server, tmp_path):
    answers = [f"Answer {n} of quality {2 + n % 5}." for n in range(40)]
    study = jb.audit(server.judge(), answers, checks="label")
    results = record(study, tmp_path, batch=True)
    assert results["verdicts"][0]["outcome"] == "fail"
    assert server.sizes()[0] == 12 * 4
    assert sum(server.sizes()) == sum(each["trials"] for each in results["health"]) < 40 * 4
