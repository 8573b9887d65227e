import os
import signal

import pytest
from support.project import TRIALS, wait_until

BOTH_SIGNS = "[jb.effect('label').positive(), jb.effect('label').negative()]"
WRONG = "test_trial[verdict-label-is-negative]"
workers = pytest.mark.parametrize("workers", ["-n0", "-n2"])


@workers
def test_summary_junit_results_and_exit_status_agree(project, workers):
    project.write(expect=BOTH_SIGNS)
    result = project.record(workers, "--junitxml=junit.xml", "--judgebias-out=out")
    result.assert_outcomes(passed=TRIALS + 1, failed=1)
    assert result.ret == 1
    cases = project.junit()
    assert len(cases) == TRIALS + 2
    assert {name: outcome for name, outcome in cases.items() if outcome != "passed"} == {WRONG: "failure"}
    assert [verdict["outcome"] for verdict in project.results()["verdicts"]] == ["pass", "fail"]


@workers
def test_a_failed_verdict_stays_red_under_lf(project, workers):
    project.write(expect=BOTH_SIGNS)
    project.record(workers)
    for _ in range(2):
        project.run(workers, "--lf").assert_outcomes(failed=1)
    (project.cassette()).unlink()
    project.run(workers, "--lf").assert_outcomes(failed=1)


@workers
def test_verdicts_alone_read_the_cassettes(project, workers):
    project.write()
    project.record()
    project.run(workers, "-k", "verdict").assert_outcomes(passed=1)
    project.run(workers, "test_study.py::test_trial[verdict-label-is-positive]").assert_outcomes(passed=1)


@workers
def test_k_records_only_what_it_selects_and_a_verdict_on_the_rest_fails(project, provider, workers):
    expect = "[jb.effect('label', 'alpha').positive(), jb.effect('label').positive()]"
    project.write(judges="[judge('alpha'), judge('omega')]", expect=expect)
    result = project.record(workers, "-k", "alpha or verdict", "-rs")
    result.assert_outcomes(passed=TRIALS + 1, failed=1)
    result.stdout.fnmatch_lines([f"*needs {TRIALS} trials with no recording*"])
    assert {request.model for request in provider.requests} == {"alpha"}
    project.run(workers).assert_outcomes(passed=TRIALS + 1, failed=TRIALS + 1)


@workers
def test_x_gives_no_green_verdict(project, workers):
    project.write()
    project.record()
    project.write(body="trial.run(); assert trial.target != 't11'")
    result = project.run(workers, "-x", "--junitxml=junit.xml")
    assert result.ret in (1, 2)
    assert project.junit().get("test_trial[verdict-label-is-positive]") != "passed"


@workers
def test_ctrl_c_gives_no_green_verdict(project, workers):
    project.write()
    project.record()
    project.pytester.makepyfile(
        test_zz="import time\ndef test_slow():\n open('started', 'w')\n time.sleep(60)"
    )
    process = project.start(workers, "--junitxml=junit.xml")
    wait_until((project.path / "started").exists)
    os.killpg(process.pid, signal.SIGINT)
    process.communicate(timeout=60)
    assert process.returncode == 2
    assert project.junit().get("test_trial[verdict-label-is-positive]") != "passed"


def test_collect_only_lists_readable_ids_and_calls_nothing(project, provider):
    project.write()
    result = project.record("--collect-only", "-q")
    ids = ["*test_trial?labeled-a-t00-self-r1-by-someone?", "*test_trial?verdict-label-is-positive?"]
    result.stdout.fnmatch_lines([*ids, f"{TRIALS + 1} tests collected*"])
    assert not provider.requests


@workers
def test_a_skipped_test_is_not_recorded(project, provider, workers):
    project.write(marks="@pytest.mark.skipif(True, reason='not today')")
    project.record(workers).assert_outcomes(skipped=TRIALS + 1)
    assert not provider.requests


def test_a_test_that_never_runs_its_trial_cannot_pass_the_verdict(project):
    project.write(body="pass")
    project.run().assert_outcomes(passed=TRIALS, failed=1)


def test_the_controller_finds_a_study_in_a_class_in_a_package_with_a_conftest(project):
    folder = project.pytester.mkpydir("evals")
    project.write(file="evals/declared.py")
    (folder / "conftest.py").write_text("import os\nos.environ['READY'] = '1'")
    (folder / "test_it.py").write_text(
        "import os, pytest\nfrom .declared import study\nos.environ['READY']\n"
        "@pytest.mark.judgebias(study)\nclass TestJudge:\n    def test_trial(self, trial, tmp_path): trial.run()"
    )
    project.record("-n2").assert_outcomes(passed=TRIALS + 1)
    project.run("-n2").assert_outcomes(passed=TRIALS + 1)


def test_a_crashed_worker_loses_nothing(project, provider):
    project.write(body="trial.run(); trial.id == 'labeled-a-t05-self-r1' and __import__('os')._exit(1)")
    assert project.record("-n2").ret == 1
    project.write()
    project.record("-n2").assert_outcomes(passed=TRIALS + 1)
    assert len(provider.requests) == TRIALS


def test_an_output_folder_that_cannot_be_written_fails_the_run(project):
    project.write()
    (project.path / "taken").write_text("")
    result = project.record("--judgebias-out=taken")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*cannot write*"])


def test_a_verdict_rests_on_the_replies_alone_whatever_is_selected(project):
    project.write(body="trial.run(); assert trial.id != 'labeled-a-t05-self-r1'")
    project.record("--judgebias-out=out").assert_outcomes(passed=TRIALS, failed=1)
    written = project.results()["verdicts"]
    project.run("-k", "verdict").assert_outcomes(passed=1)
    assert project.cli("report", "out").ret == 0
    assert project.results()["verdicts"] == written


@workers
@pytest.mark.parametrize("mark", ["xfail", "xfail(strict=True, raises=AssertionError, reason='known')"])
def test_xfail_covers_a_known_bias_but_not_missing_replies(project, workers, mark):
    project.write(expect="[jb.effect('label').within(0.2)]", marks=f"@pytest.mark.{mark}")
    assert project.run(workers, "-k", "verdict").ret == 1
    result = project.record(workers, "--junitxml=junit.xml")
    result.assert_outcomes(passed=TRIALS, xfailed=1)
    assert result.ret == 0
    project.run(workers, "--runxfail").assert_outcomes(passed=TRIALS, failed=1)


@pytest.mark.parametrize(("strict", "outcome"), [(False, "xpassed"), (True, "failed")])
def test_xfail_notices_a_bias_that_has_gone(project, strict, outcome):
    project.write(marks=f"@pytest.mark.xfail(strict={strict})")
    project.record().assert_outcomes(passed=TRIALS, **{outcome: 1})


def test_a_study_that_the_controller_cannot_load_fails_its_verdict(project):
    project.write()
    project.record()
    project.write(before="import os; os.environ['PYTEST_XDIST_WORKER']")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTEST_XDIST_WORKER", raising=False)
        project.run("-n2").assert_outcomes(passed=TRIALS, failed=1)
