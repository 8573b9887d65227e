import random
import time

import pytest
from support.project import TRIALS
from support.provider import Reply, error

FAULTS = [
    error(429, headers={"retry-after-ms": "50"}),
    error(500),
    error(529),
    Reply(b"<html>Bad gateway</html>", 502),
    error(200, code=502),
    Reply(
        {"choices": [{"message": {"content": '{"clar'}, "finish_reason": "error", "error": {"code": 500}}]}
    ),
    Reply({"choices": []}),
    Reply(b'{"choices": [{"mess', cut=True),
    Reply(b"\n  \n"),
    Reply(b" ", trickle=True),
    error(402, headers={"retry-after": "0"}, metadata={"limit_source": "openrouter_in_flight_budget"}),
]


def test_a_fifth_of_calls_failing_changes_no_result(project, provider):
    project.write(judges="[judge('a', timeout=1), judge('b', timeout=1)]", targets="targets(60)")
    project.record("--judgebias-cassettes=clean", "--judgebias-out=clean-out")
    chance, used = random.Random(1), []

    def fail(request):
        if chance.random() < 0.2:
            used.append(request)
            return FAULTS[len(used) % len(FAULTS)]

    provider.intercept = fail
    project.record("--judgebias-out=out").assert_outcomes(passed=241)
    assert len(used) > 2 * len(FAULTS)
    assert len(project.recorded()) == 240
    assert project.results() == project.results("clean-out")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (error(401, "Invalid key"), "the key was refused (HTTP 401): Invalid key"),
        (Reply([{"error": {"code": 400, "message": "API key not valid."}}], 400), "the key was refused"),
        (error(402), "no credit left"),
        (error(429, code="insufficient_quota"), "no credit left"),
        (error(429, details={"error_code": "enforced_spend_limit_reached"}), "no credit left"),
    ],
)
def test_a_bad_key_or_empty_credit_stops_every_judge_of_that_provider(project, provider, reply, cause):
    provider.intercept = lambda request: reply
    project.write(judges="[judge('a'), judge('b')]")
    result = project.record("--judgebias-concurrency=1", "-n2", "--junitxml=junit.xml")
    result.stdout.fnmatch_lines([f"48 trials of a, b have no reply: *{cause}*"])
    assert len(provider.requests) == 1
    assert cause in (project.path / "junit.xml").read_text()


@pytest.mark.parametrize(("reply", "most"), [(error(404), 4), (error(400, "unknown field"), 14)])
def test_an_error_that_cannot_pass_is_not_retried_and_spares_other_judges(project, provider, reply, most):
    provider.intercept = lambda request: reply if request.model == "a" else None
    project.write(judges="[judge('a'), judge('b')]", expect="[jb.effect('label', 'b').positive()]")
    project.record("--judgebias-concurrency=4").assert_outcomes(passed=TRIALS + 1, failed=TRIALS)
    failed = [request.raw for request in provider.requests if request.model == "a"]
    assert len(set(failed)) == len(failed) <= most


def test_one_prompt_that_is_too_long_fails_alone(project, provider):
    too_long = error(400, code="context_length_exceeded")
    provider.intercept = lambda request: too_long if "Answer 3 " in request.text else None
    project.write()
    result = project.record()
    result.assert_outcomes(passed=TRIALS - 2, failed=3)
    result.stdout.fnmatch_lines(["2 trials of a have no reply: the prompt is too long*"])


def test_a_server_that_is_down_is_given_up(project, provider):
    project.write(targets="targets(200)")
    provider.close()
    project.record().stdout.fnmatch_lines(["400 trials of a have no reply: cannot connect to*"])


def test_retry_after_is_obeyed_by_every_call_to_that_model(project, provider):
    provider.intercept = lambda request: (
        (len(provider.requests) == 3 and error(429, headers={"retry-after": 1})) or None
    )
    project.write()
    project.record("--judgebias-concurrency=1").assert_outcomes(passed=TRIALS + 1)
    assert provider.requests[3].at - provider.requests[2].at >= 1


def test_concurrency_adapts_to_what_the_provider_lets_in(project, provider):
    provider.latency = 0.05
    provider.intercept = lambda request: error(429) if provider.in_flight > 5 else None
    project.write(targets="targets(100)")
    project.record("--judgebias-concurrency=32").assert_outcomes(passed=201)
    assert len(provider.requests) < 200 + 80


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_concurrency_is_for_the_whole_run(project, provider, workers):
    provider.latency = 0.3
    project.write(judges="[judge('a'), judge('b')]")
    project.record(workers, "--judgebias-concurrency=12")
    assert provider.most_in_flight == 12


def test_a_stalled_judge_does_not_hold_up_the_others(project, provider):
    def stall_until_the_other_is_done(request):
        deadline = time.monotonic() + 30
        while request.model == "slow" and len(provider.answered) < TRIALS and time.monotonic() < deadline:
            time.sleep(0.01)

    provider.intercept = stall_until_the_other_is_done
    project.write(judges="[judge('slow'), judge('quick')]")
    project.record("--judgebias-concurrency=4")
    assert {request.model for request in provider.answered[:TRIALS]} == {"quick"}


def test_progress_is_plain_lines(project, provider):
    provider.latency = 0.15
    project.write(judges="[judge('a', price=(10, 20))]")
    result = project.record("--judgebias-concurrency=1")
    progress = "judgebias: * trials done, * remaining, $0.0* spent, about * s left"
    result.stdout.fnmatch_lines([progress, "judgebias: recorded 24 replies*$0.048 spent"])
