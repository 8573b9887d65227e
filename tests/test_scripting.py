"""`jb.run`, as a script or a notebook calls it."""

import signal
import subprocess
import sys

import pytest
from support.project import TRIALS, hear_ctrl_c, wait_until

import pytest_judgebias as jb

IN_A_LOOP = """
import asyncio, json, sys
async def cell():
    return jb.run(study, record=True, out="script-out")
results = asyncio.run(cell())
assert "pytest" not in sys.modules
assert results == json.load(open("script-out/demo/results.json"))
"""


def test_it_records_inside_an_event_loop_and_agrees_with_pytest(project, provider):
    project.write(
        judges="[judge('a'), judge('b')]",
        targets="jb.ConstraintSelection(pick=3, runs=6)",
        experiments="[jb.Blind(1), jb.Labeled(1, pairs=6, caliper=9)]",
    )
    assert project.script(IN_A_LOOP).ret == 0
    paid = len(provider.requests)
    assert project.record("--judgebias-out=out").ret == 0
    assert len(provider.requests) == paid
    for name in ("results.json", "ratings.csv"):
        assert len({(project.path / out / "demo" / name).read_bytes() for out in ("out", "script-out")}) == 1


def test_pytest_records_inside_an_event_loop(project):
    project.write()
    cell = "import asyncio, pytest\nasync def cell():\n return pytest.main(['--judgebias-record'])\nasyncio.run(cell())"
    project.script(cell).assert_outcomes(passed=TRIALS + 1)


def test_ctrl_c_in_a_notebook_keeps_the_calls_in_flight(project, provider):
    provider.latency = 0.3
    project.write(targets="targets(400)")
    project.script("")
    with (project.path / "script.py").open("a") as script:
        script.write("import asyncio\nasync def cell(): jb.run(study, record=True, concurrency=4)\n")
        script.write("asyncio.new_event_loop().run_until_complete(cell())")
    process = subprocess.Popen([sys.executable, "script.py"], stderr=subprocess.PIPE, preexec_fn=hear_ctrl_c)
    wait_until(lambda: len(provider.requests) >= 6)
    process.send_signal(signal.SIGINT)
    assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
    assert len(project.recorded()) == len(provider.requests) < 100


def test_without_record_it_calls_nothing_and_says_what_is_missing(project, provider):
    project.write(expect="[]")
    result = project.script("print(jb.plan(study)); assert not jb.run(study).passed")
    assert (result.ret, provider.requests) == (0, [])
    result.stdout.fnmatch_lines(["Still to pay:"])
    result.stderr.fnmatch_lines(["*24 trials of a have no reply: it was never recorded*"])


def test_ratings_and_effects_are_data_frames():
    judge = jb.SimulatedJudge("a", self_label=1)
    study = jb.Study("s", [judge], [f"={n}" for n in range(30)], expect=[jb.effect("label").positive()])
    results = jb.run(study)
    assert results.passed
    assert "PASS" in results.summary
    means = results.ratings.groupby("label").score.mean()
    label = results.effects.query("effect == 'label' and method == 'calibrated'").estimate.iloc[0]
    assert label == pytest.approx(means["self"] - means["other"])
    again = jb.analyze(results.ratings, scale=(1, 7))
    assert again.effects.estimate.equals(results.effects.estimate)


@pytest.mark.parametrize("option", [{"budget": -1}, {"budget": "5"}, {"concurrency": 0}, {"pilot": 0.5}])
def test_a_bad_option_is_named(option):
    with pytest.raises(jb.StudyError, match=next(iter(option))):
        jb.run(jb.Study("s", [jb.SimulatedJudge("a")], ["x"]), **option)
