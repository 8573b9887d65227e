import os
import random
import resource
import shutil
import signal
import subprocess
import sys

import pytest
from support.project import TRIALS, wait_until
from support.provider import Reply

MATCHED = {"targets": "jb.ConstraintSelection(pick=3, runs=6)", "expect": "[]"}


def test_kill_9_at_twenty_moments_repeats_only_calls_in_flight(project, provider):
    provider.latency = 0.01
    project.write(targets="targets(300)")
    chance = random.Random(2)
    for _ in range(20):
        goal = len(provider.requests) + chance.randint(1, 25)
        process = project.start("--judgebias-record", "--judgebias-concurrency=4")
        wait_until(lambda: len(provider.requests) >= goal)  # noqa: B023
        process.kill()
        process.communicate()
    assert project.cli("cassettes", "verify").ret == 0
    project.record().assert_outcomes(passed=601)
    assert len(project.recorded()) == 600
    assert len(provider.requests) <= 600 + 20 * 4
    assert not list(project.cassettes.rglob("*.journal"))


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_ctrl_c_waits_for_the_calls_in_flight(project, provider, workers):
    provider.latency = 0.5
    project.write(targets="targets(100)")
    process = project.start("--judgebias-record", "--judgebias-concurrency=8", workers)
    wait_until(lambda: len(provider.requests) >= 10)
    os.killpg(process.pid, signal.SIGINT)
    process.communicate(timeout=60)
    assert process.returncode == 2
    assert len(project.recorded()) == len(provider.requests) < 200
    provider.latency = 0
    project.record().assert_outcomes(passed=201)
    assert len(provider.requests) == 200


def test_a_second_ctrl_c_leaves_stalled_calls_behind(project, provider):
    provider.intercept = lambda request: Reply(b" ", trickle=True) if len(provider.requests) > 5 else None
    project.write()
    process = project.start("--judgebias-record", "--judgebias-concurrency=1")
    wait_until(lambda: len(provider.requests) == 6)
    process.send_signal(signal.SIGINT)
    assert any("Ctrl-C again" in line for line in process.stdout)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate(timeout=60)[0]
    assert (process.returncode, len(project.recorded())) == (2, 5)


def test_a_full_disk_stops_the_spending_and_keeps_what_was_stored(project, provider):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    project.write(targets="targets(100)")
    command = [
        sys.executable,
        "-m",
        "pytest",
        "--judgebias-record",
        "--judgebias-concurrency=4",
        "-pno:cacheprovider",
    ]
    full = subprocess.run(command, preexec_fn=small_disk, capture_output=True, text=True, check=False)
    assert full.returncode == 1
    assert "the cassettes cannot be written" in full.stdout
    assert len(provider.requests) < 40
    project.record().assert_outcomes(passed=201)
    assert len(provider.requests) <= 200 + 4
    assert project.cli("cassettes", "verify").ret == 0


def test_two_runs_at_once_do_not_pay_twice(project, provider):
    provider.latency = 0.2
    project.write()
    runs = [project.start("--judgebias-record", "--judgebias-concurrency=2") for _ in range(2)]
    outputs = [run.communicate(timeout=90)[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], outputs
    assert len(provider.requests) == TRIALS


def test_growing_a_study_pays_only_for_what_is_new(project, provider):
    def newly_paid(judges, runs, repetitions):
        before = {entry["key"]: entry["trial"] for entry in project.recorded()}
        project.write(
            judges=f"[judge(name) for name in {judges!r}]",
            targets=f"jb.ConstraintSelection(pick=3, runs={runs})",
            experiments=f"[jb.Blind({repetitions}), jb.Labeled({repetitions}, pairs=3, caliper=9)]",
            expect="[]",
        )
        assert project.record().ret == 0
        new = [entry["trial"] for entry in project.recorded() if entry["key"] not in before]
        assert not set(new) & set(before.values())
        return len(new)

    assert newly_paid("ab", 4, 1) == 8 + 2 * 8 + 2 * 18
    assert newly_paid("abc", 4, 1) == 4 + (3 * 12 - 2 * 8) + 18
    assert newly_paid("abc", 5, 1) == 3 + 3 * 3
    assert newly_paid("abc", 5, 2) == 3 * 15 + 3 * 18
    assert len(provider.requests) == len(project.recorded())


def test_selecting_a_matched_trial_records_what_it_needs(project):
    project.write(
        judges="[judge('one'), judge('two')]", experiments="[jb.Blind(1), jb.Labeled(1, pairs=2)]", **MATCHED
    )
    project.record("-k", "labeled-one-pair01-own-self").assert_outcomes(passed=1)
    stages = [entry["trial"].split("-")[0] for entry in project.recorded()]
    assert {stage: stages.count(stage) for stage in stages} == {"select": 12, "blind": 12, "labeled": 1}


def test_recordings_from_two_machines_merge_by_copying(project, provider):
    project.write(judges="[judge('alpha'), judge('omega')]")
    project.record("-k", "alpha")
    project.record("-k", "omega", "--judgebias-cassettes=elsewhere")
    shutil.copytree(project.path / "elsewhere", project.cassettes, dirs_exist_ok=True)
    project.run().assert_outcomes(passed=2 * TRIALS + 1)
    assert len(provider.requests) == 2 * TRIALS
