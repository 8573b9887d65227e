import socket
import sys

import pytest
from execnet.script import socketserver
from support.project import TRIALS, wait_until

HEAVY = {"numpy", "pandas", "scipy", "httpx", "vcr", "jinja2", "matplotlib", "filelock"}
REPORT_IMPORTS = """
import sys
def pytest_unconfigure(config):
    name = getattr(config, "workerinput", {}).get("workerid", "main")
    open(f"{name}.modules", "w").write(" ".join(sys.modules))
"""


def test_a_suite_with_no_study_prints_nothing_and_imports_nothing_heavy(project):
    project.pytester.makeconftest(REPORT_IMPORTS)
    project.pytester.makepyfile("def test_plain(): pass")
    result = project.run("-q")
    result.assert_outcomes(passed=1)
    assert "judgebias" not in result.stdout.str()
    modules = set((project.path / "main.modules").read_text().split())
    assert not modules & {*HEAVY, "pytest_judgebias.study"}


def test_workers_import_nothing_heavy(project):
    project.pytester.makeconftest(REPORT_IMPORTS)
    project.write(targets="targets(20, ['a', 'b', 'c'])", experiments="[jb.Blind(1), jb.Labeled(1, pairs=6)]")
    assert project.record("-n2").ret == 0
    for worker in ("gw0", "gw1"):
        assert not HEAVY & set((project.path / f"{worker}.modules").read_text().split())


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_a_mistake_anywhere_stops_the_run_before_any_call(project, provider, workers):
    project.write()
    project.write(file="test_wrong.py", name="'wrong'", expect="[jb.effect('label', judge='z').positive()]")
    result = project.record(workers)
    assert result.ret != 0
    result.stdout.fnmatch_lines(["*study 'wrong': unknown judge 'z'; choose from 'a'*"])
    assert not provider.requests


def test_two_studies_cannot_share_a_name(project):
    project.write()
    project.write(file="test_twin.py", name="'Demo'")
    result = project.run()
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["*duplicate study name 'Demo'*"])


def test_an_empty_targets_file_is_a_collection_error(project):
    (project.path / "empty.csv").write_text("text\n")
    project.write(targets="jb.read_targets('empty.csv')")
    result = project.run()
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["*StudyError*empty.csv*"])


@pytest.mark.parametrize(("optional", "outcome"), [(False, "failed"), (True, "skipped")])
def test_absent_data_affects_its_own_study_alone(project, optional, outcome):
    project.write(targets="jb.read_targets('gone.csv')[:10]", optional=optional)
    project.pytester.makepyfile(test_other="def test_other(): pass")
    result = project.run("-rsf", "-n2")
    result.assert_outcomes(passed=1, **{outcome: 1})
    result.stdout.fnmatch_lines(["*gone.csv, which is absent*"])


def test_every_option_is_an_ini_setting(project):
    project.write()
    project.pytester.makeini(
        "[pytest]\njudgebias_record = true\njudgebias_cassettes = tapes\njudgebias_out = out\n"
        "judgebias_concurrency = 1"
    )
    project.run().assert_outcomes(passed=TRIALS + 1)
    assert project.provider.most_in_flight == 1
    assert any(project.path.glob("tapes/demo/a/labeled-r1.*.json"))
    assert project.results()["verdicts"][0]["outcome"] == "pass"


@pytest.mark.parametrize("option", ["concurrency=0", "budget=nan", "budget=$5", "pilot=3"])
def test_a_bad_option_is_a_usage_error(project, option):
    result = project.run(f"--judgebias-{option}")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([f"*--judgebias-{option.split('=')[0]}*"])


def test_hostile_names_stay_text_in_paths_and_on_the_terminal(project):
    project.write(name=r"'../up\x1b[2J'", judges=r"[judge('../../é \x1b[31m', model='m')]")
    result = project.record("-v", "--judgebias-out=out")
    result.assert_outcomes(passed=TRIALS + 1)
    assert "\x1b" not in result.stdout.str()
    assert len(project.recorded()) == TRIALS
    assert len(list(project.path.glob("out/*/results.json"))) == 1


def test_replay_on_a_remote_worker(project):
    project.write()
    project.record()
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    log = project.path / "server.log"
    serve = [sys.executable, "-u", socketserver.__file__, f"127.0.0.1:{port}"]
    with log.open("w") as output:
        server = project.pytester.popen(serve, stdout=output, stderr=output)
    try:
        wait_until(log.read_text)
        result = project.run("-d", f"--tx=socket=127.0.0.1:{port}//chdir={project.path}", "-W", "ignore")
    finally:
        server.kill()
        server.wait()
    result.assert_outcomes(passed=TRIALS + 1)
