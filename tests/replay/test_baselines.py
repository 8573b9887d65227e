"""A baseline is history."""

import pytest
from support.asking import record

import pytest_judgebias as jb

ANSWERS = [f"Answer {n} of quality {3 + n % 4}." for n in range(40)]


@pytest.fixture
def gate(provider, tmp_path):
    provider.label_effect = 0

    def run(week, question="Good?", targets=ANSWERS, model="m", backwards=False, name="drift", **options):
        judges = [
            jb.Judge("baseline", "m", base_url=provider.url, snapshot="2027-W01"),
            jb.Judge("latest", model, base_url=provider.url, snapshot=week),
        ]
        names = ["baseline", "latest"] if backwards else ["latest", "baseline"]
        expect = [jb.effect("score_shift", names[0], against=names[1]).within(0.6)]
        study = jb.Study(name, judges, targets, jb.Rubric({"score": question}), [jb.Blind(1)], expect)
        before = len(provider.requests)
        run.results = record(study, tmp_path / "cassettes", **options)
        return len(provider.requests) - before, run.results.passed

    return run


@pytest.mark.parametrize("backwards", [False, True])
def test_an_edited_prompt_cannot_turn_a_drifted_model_green(gate, provider, backwards):
    assert gate("2027-W01", backwards=backwards) == (80, True)
    provider.severity = 1
    assert gate("2027-W02", backwards=backwards) == (40, False)
    assert gate("2027-W02", "Very good?", backwards=backwards) == (40, False)
    assert "the prompt changed" in gate.results.summary
    assert "record=True, rebaseline=True" in gate.results.summary
    assert gate("2027-W02", targets=[*ANSWERS, "One more."], backwards=backwards) == (1, False)


def test_a_baseline_that_was_never_kept_is_red_however_often_it_is_run(gate):
    assert [gate("2027-W05"), gate("2027-W05")] == [(40, False), (0, False)]


def test_one_command_moves_the_baseline_and_every_later_report_says_so(gate, provider, tmp_path):
    gate("2027-W01")
    provider.severity = 1
    assert gate("2027-W02", rebaseline=True) == (80, True)
    assert gate("2027-W03", out=tmp_path) == (40, True)
    assert "moved from snapshot 2027-W01 to 2027-W02" in (tmp_path / "drift/summary.md").read_text()
    provider.severity = 2
    assert gate("2027-W04") == (40, False)
    assert any((tmp_path / "cassettes/drift/baseline@2027-W01").iterdir())


def test_a_moved_baseline_follows_a_renamed_study(gate, provider):
    provider.severity = 1
    gate("2027-W01")
    provider.severity = 0
    gate("2027-W05", rebaseline=True)
    provider.severity = 1
    assert gate("2027-W06") == (40, False)
    assert gate("2027-W06", name="renamed") == (0, False)
    assert gate.results["verdicts"][0]["estimate"] == pytest.approx(-1, abs=0.2)


def test_two_models_can_be_compared_from_nothing(gate):
    assert gate("2027-W05", model="newer") == (80, True)


def test_an_earlier_snapshot_of_a_lone_judge_is_history_too(provider, tmp_path):
    def run(week, count):
        judge = jb.Judge("a", "m", base_url=provider.url, snapshot=week)
        return record(jb.Study("s", [judge], ANSWERS[:count], experiments=[jb.Blind(1)]), tmp_path).passed

    assert [run("w1", 2), run("w2", 2), run("w1", 3), run("w2", 3)] == [True, True, False, True]
