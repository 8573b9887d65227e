"""Runs are real processes here, and are really killed."""

import itertools
import multiprocessing
import os
import signal
import threading

import pytest
from support.asking import ANSWERS, study_of
from support.batch_servers import PROVIDERS
from support.provider import error

import pytest_judgebias as jb
from pytest_judgebias import runner
from pytest_judgebias.recording.allowance import Allowance
from pytest_judgebias.replay.replay import Replay

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="starting each run afresh would take minutes"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]
every_provider = pytest.mark.parametrize("server", PROVIDERS, indirect=True)


def record(study, folder, **allowance):
    """Returns what it said, and how many trials are left."""
    replay, said = Replay(study, folder), []
    runner.record({replay: replay.schedule.trials}, Allowance(**allowance), said.append)
    said += [miss.cause for miss in replay.failed_calls.values()]
    return "\n".join(said), sum(not replay.outcome(trial).reading for trial in replay.schedule.trials)


def killed(server, study, folder, hook, when, how=signal.SIGKILL):
    """Whether the run came as far as the request at which it was to be killed."""
    import pytest_judgebias.recording.recorder  # noqa: F401  (or each run would import it anew)

    def in_a_terminal():
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it as ignored
        record(study, folder, batch=True)

    run = multiprocessing.get_context("fork").Process(target=in_a_terminal)

    def kill(method, path):
        if when(method, path):
            setattr(server, hook, lambda method, path: None)
            os.kill(run.pid, how)
            return error(500)

    setattr(server, hook, kill)
    run.start()
    run.join(30)
    with server.lock:
        setattr(server, hook, lambda method, path: None)
    return run.exitcode != 0


def left_in_the_queue(server, study, folder, how=signal.SIGKILL):
    assert killed(server, study, folder, "before", lambda method, path: method == "GET", how)


@every_provider
@pytest.mark.parametrize("hook", ["before", "after"])
def test_a_run_killed_at_any_request_pays_for_no_batch_twice(server, tmp_path, hook):
    study = study_of(server.judge(), ANSWERS[:2])
    for step in itertools.count():
        earlier, requests, folder = len(server.batches), itertools.count(), tmp_path / str(step)
        if not killed(server, study, folder, hook, lambda *_, at=step, seen=requests: next(seen) == at):
            break
        assert record(study, folder, batch=True)[1] == 0
        assert server.sizes()[earlier:] == [4]
        assert not list(folder.glob("*.batch.json"))
    assert step >= 2


@pytest.mark.parametrize("stored", [1, 5, 8])
def test_twins_killed_while_replies_are_stored_share_none_and_lose_none(server, provider, tmp_path, stored):
    numbers = itertools.count()
    provider.intercept = lambda it: provider.completion(it, provider.content(it), id=f"reply-{next(numbers)}")
    study = jb.Study(
        "s", [server.judge("a"), server.judge("b")], ANSWERS[:2], experiments=[jb.Labeled(1, baseline=None)]
    )

    def die_while_storing():
        store, count = Replay.store, itertools.count(1)
        Replay.store = lambda *given: store(*given) or (next(count) == stored and os._exit(1))
        record(study, tmp_path, batch=True)

    run = multiprocessing.get_context("fork").Process(target=die_while_storing)
    run.start()
    run.join(30)
    assert run.exitcode == 1
    assert record(study, tmp_path, batch=True)[1] == 0
    assert server.sizes() == [4, 4]
    cassettes = "".join(path.read_text() for path in tmp_path.rglob("*.json"))
    assert [cassettes.count(f"reply-{number}") for number in range(8)] == [1] * 8
    assert not list(tmp_path.glob("*.batch.json"))


@every_provider
def test_a_create_whose_answer_is_lost_is_found_among_other_peoples_batches(server, tmp_path):
    def lose_the_answer(method, path):
        if method == "POST" and path.endswith("batches"):
            ours = server.batches[-1]
            for _ in range(3):
                rows = {
                    f"theirs-{n}": {**body, "model": "theirs"} for n, body in enumerate(ours.rows.values())
                }
                server.add(rows, **{**ours.fields, "input_file_id": "theirs", "metadata": None})
            return error(502)

    server.after = lose_the_answer
    assert record(study_of(server.judge()), tmp_path, batch=True)[1] == 0
    assert len(server.batches) == 4


def test_a_live_run_after_ctrl_c_and_a_rename_waits_for_the_queue(server, tmp_path):
    server.held = True
    left_in_the_queue(server, study_of(server.judge()), tmp_path, signal.SIGINT)
    threading.Timer(0.3, setattr, (server, "held", False)).start()
    experiment = jb.Labeled(1, baseline=None, name="renamed")
    study = jb.Study("other", [server.judge("b")], [*ANSWERS, "One more"], experiments=[experiment])
    assert "Of these calls, 24 are in a batch already" in jb.plan(study, cassettes=tmp_path)
    said, left = record(study, tmp_path)
    assert "waiting for 24 calls" in said
    assert (left, server.sizes(), len(server.live)) == (0, [24], 2)


def test_an_earlier_runs_batch_counts_against_the_budget_while_it_runs(server, tmp_path):
    options = {"price": (0, 100), "params": {"max_completion_tokens": 1000}}
    server.held = True
    left_in_the_queue(server, study_of(server.judge(**options)), tmp_path)
    changed = study_of(server.judge(**options), ["New", "Newer"])
    said, left = record(changed, tmp_path, budget=1.25)
    assert "batches in a queue up to $1.20" in said
    assert (left, server.live) == (4, [])

    server.held = False
    assert record(changed, tmp_path, budget=1.25)[1] == 0
    assert (
        record(study_of(server.judge(**options)), tmp_path, budget=0)[1] == 0
    )  # its replies were kept for it
    assert server.sizes() == [24]


def test_a_picked_up_batch_counts_as_spent_and_leaves_the_rest_for_other_judges(server, tmp_path):
    options = {"price": (0, 100), "params": {"max_completion_tokens": 1000}}
    left_in_the_queue(server, study_of(server.judge(**options)), tmp_path)
    judges = [server.judge("b", "n", **options), server.judge(**options)]
    study = jb.Study("s", judges, ANSWERS, experiments=[jb.Labeled(1, baseline=None)])
    said, left = record(study, tmp_path, budget=1)
    assert "$0.18 spent of $1.00" in said
    assert (left, len(server.live)) == (0, 24)


@pytest.mark.parametrize(("status", "batches"), [(404, 1), (410, 2)])
def test_a_batch_is_sent_again_only_where_the_provider_says_that_it_is_gone(
    server, tmp_path, status, batches
):
    study = study_of(server.judge())
    left_in_the_queue(server, study, tmp_path)
    server.before = lambda method, path: error(status) if path.endswith("batch_0") else None
    said, _ = record(study, tmp_path, batch=True)
    assert len(server.batches) == batches
    assert ("batch_0 cannot be read" in said) == (status == 404)
