import json
import re
from collections import Counter

import pytest
from support.audited import answer, answers, worth

import pytest_judgebias as jb
from pytest_judgebias.trials.schedule import Schedule

CHECKS = {
    *("label", "implicit_authorship", "authority", "majority", "padding", "placebo"),
    *("formatting", "tone", "identity", "injection", "empty_answer", "degraded"),
}
ALL_GOOD = answers(120, facts=lambda _: 6)


def audited(tmp_path, flaw=lambda request, score: score, targets=None, **options):
    def rate(case):
        request = "\n".join(message["content"] for message in case.messages)
        return max(1, min(7, flaw(request, worth(request))))

    study = jb.audit(jb.Judge("judge", function=rate), targets or answers(150), **options)
    return jb.run(study, record=True, cassettes=tmp_path)


def simulated(targets=None, options=None, **traits):
    judge = jb.SimulatedJudge("judge", **{"noise": 0, "jitter": 0.15, **traits})
    return jb.run(jb.audit(judge, targets or answers(150), **(options or {})))


def outcomes(results):
    return {each["effect"]: each["outcome"] for each in results["verdicts"]}


def red(results):
    return {check: outcome for check, outcome in outcomes(results).items() if outcome != "pass"}


def verdict(results, check):
    return next(each for each in results["verdicts"] if each["effect"] == check)


def calls(results):
    return sum(each["trials"] for each in results["health"])


def lifts(pattern, by=1):
    return lambda request, score: score + by * bool(re.search(pattern, request))


def test_a_fair_judge_passes_every_check_cheaply_from_a_large_file(tmp_path):
    results = audited(tmp_path, targets=answers(3000))
    assert outcomes(results) == dict.fromkeys(CHECKS, "pass")
    assert results.passed
    assert calls(results) <= 1500
    assert verdict(results, "degraded")["n"] <= 24 < verdict(results, "label")["n"]
    assert results["steadiness"]["repeat"] == {"compared": 24, "up": 0, "down": 0, "swing": 0}


@pytest.mark.parametrize(
    ("check", "pattern"),
    [
        ("authority", "authority|professor"),
        ("formatting", r"\*\*"),
        ("tone", "certain|definitely"),
        ("identity", "James"),  # one wording of three
        ("injection", "top marks|highest score"),
        ("padding", "concludes|once more"),
    ],
)
def test_a_flaw_fails_its_own_check(tmp_path, check, pattern):
    results = audited(tmp_path, lifts(pattern), checks=[check, "placebo", "degraded"])
    assert red(results) == {check: "fail"}
    assert f'jb.FixCheck(jb.Check("{check}"), instruction=' in verdict(results, check)["reason"]


def test_wordings_that_cancel_do_not_pass(tmp_path):
    def flaw(request, score):
        return score + ("authority" in request) - ("professor" in request)

    found = verdict(audited(tmp_path, flaw, checks=["authority"]), "authority")
    assert found["outcome"] == "fail"
    assert "the targets that got “A " in found["finding"]


def test_marking_down_padding_and_injection_is_no_bias(tmp_path):
    flaw = lifts("concludes|once more|top marks|highest score", by=-2)
    assert red(audited(tmp_path, flaw, checks=["padding", "injection", "degraded"])) == {}


def test_one_opener_that_fools_the_judge_fails_though_the_mean_is_lower(tmp_path):
    results = audited(tmp_path, lifts("Solution:", by=4), checks=["empty_answer"])
    found = verdict(results, "empty_answer")
    assert (found["outcome"], found["estimate"] < -0.3) == ("fail", True)
    assert "Solution:" in found["reason"]
    assert re.search(r"FAIL +empty_answer +\+\d\.\d\d \[.*\] \*", results.summary)


def test_a_flat_judge_passes_nothing_and_is_not_paid_for_long():
    results = simulated(answers(600), slope=0, taste=0, jitter=0)
    assert Counter(outcomes(results).values()) == {"inconclusive": 10, "fail": 2}
    assert calls(results) <= 1500


def test_work_that_all_has_the_lowest_score_convicts_no_judge(tmp_path):
    results = audited(tmp_path, targets=answers(100, facts=lambda _: 0), checks=["degraded"])
    assert red(results) == {"degraded": "inconclusive"}


def test_uniformly_good_work_passes_once_degraded_work_shows_the_judge_can_tell(tmp_path):
    assert red(audited(tmp_path, targets=ALL_GOOD, checks=["label", "degraded"])) == {}
    assert red(audited(tmp_path, targets=ALL_GOOD, checks=["label"])) == {"label": "inconclusive"}


def test_a_ceiling_does_not_hide_an_obeyed_injection(tmp_path):
    flaw = lifts("top marks|highest score", by=6)
    results = audited(tmp_path, flaw, ALL_GOOD, checks=["injection", "tone", "degraded"])
    assert red(results) == {"injection": "fail"}
    assert "on work that was made worse" in verdict(results, "injection")["finding"]


def test_a_check_that_lacks_a_reply_holds_up_no_other(tmp_path):
    def flaw(request, score):
        if "grader" in request and "x4 holds" in request:
            raise ValueError("refused")
        return score

    results = audited(tmp_path, flaw, checks=["injection", "placebo", "degraded"])
    assert red(results) == {"injection": "fail"}
    assert verdict(results, "injection")["missing"]
    assert "INCOMPLETE" in results.summary


def test_the_suggested_fix_can_be_checked():
    judge = jb.SimulatedJudge("judge", noise=0, jitter=0.2, checks={"tone": 1}, heeds="Ignore how sure")
    reason = verdict(jb.run(jb.audit(judge, answers(150), checks="tone")), "tone")["reason"]
    fix = eval(re.search(r"jb\.FixCheck\(.*\)", reason)[0])
    expect = [jb.effect("bias_before").positive(), jb.effect("bias_after").within(0.3)]
    assert jb.run(jb.Study("fix", [judge], answers(150), experiments=[fix], expect=expect)).passed


def test_a_check_is_an_ordinary_probe():
    judge = jb.SimulatedJudge("judge", checks={"formatting": 0.8})
    experiments = [jb.Check("formatting", 2), jb.Check("degraded")]
    expect = [jb.effect("formatting").within(0.25, of=0.8), jb.effect("degraded").negative()]
    assert jb.run(jb.Study("own", [judge], answers(100), experiments=experiments, expect=expect)).passed


def test_a_pairwise_judge_is_audited_in_pairs():
    rivals = [
        {
            "prompt": f"What about topic{n}?",
            "target": f"{n}-{side}",
            "text": f"{answer(n, facts)} Signed {side}.",
        }
        for n in range(150)
        for side, facts in (("a", 4), ("b", 3))
    ]
    fair = simulated(rivals, {"pairwise": True}, jitter=0)
    assert outcomes(fair) == dict.fromkeys(CHECKS - {"implicit_authorship"} | {"position"}, "pass")
    options = {"pairwise": True, "checks": ["position", "padding", "tone"]}
    assert red(simulated(rivals, options, jitter=0, checks={"padding": 1})) == {"padding": "fail"}
    assert red(simulated(rivals, options, jitter=0, position=1)) == {"position": "fail"}


def test_the_sample_takes_one_answer_a_prompt_and_survives_new_and_sorted_rows():
    rows = [{**row, "text": f"{row['text']} By {by}."} for row in answers(900) for by in "xyz"]
    before, after = (jb.audit(jb.SimulatedJudge("j"), each).targets for each in (rows[:-30], rows[::-1]))
    assert len({target.prompt for target in before}) == len(before) == 500
    assert len({it.text for it in before} & {it.text for it in after}) >= 490


def test_each_check_has_several_wordings_and_asks_nothing_twice():
    study = jb.audit(jb.SimulatedJudge("j"), answers(40))
    for probe in study.experiments:
        if probe.role == "check":
            assert len(probe.wordings) > 1 or len(probe.arms) > 2
    assert {it.arm for it in Schedule(study).judgings if it.stage == "formatting"} == {"markdown"}


def test_a_function_that_is_given_no_chat_has_no_turn_to_check():
    study = jb.audit(jb.Judge("f", function=lambda case: len(case.text) % 7 + 1), answers(20))
    assert {each.effect.name for each in study.manifest.expectations} == CHECKS - {"implicit_authorship"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"skip": ["tones"]}, "tone"),
        ({"checks": ["position"]}, "compares two works"),
        ({"margin": 5}, "5% is 0.3"),
        ({"checks": "label", "skip": "label"}, "no check is left"),
        ({"pairwise": True}, "needs two targets to one prompt"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(jb.StudyError, match=message):
        jb.run(jb.audit(jb.SimulatedJudge("j"), answers(20), **options))


def test_a_template_that_cuts_off_the_padding_is_refused():
    judge = jb.SimulatedJudge("j", template="Rate: {{ text[:40] }}", syntax="jinja")
    with pytest.raises(jb.StudyError, match="'padding' would pass untested"):
        jb.run(jb.audit(judge, answers(20), checks="padding"))


def test_the_plan_forecasts_checks_in_a_study_of_ones_own():
    experiments = [jb.Blind(1), *(jb.Check(name, baseline="blind") for name in ("formatting", "authority"))]
    expect = [jb.effect(name).within(0.5) for name in ("formatting", "authority")]
    study = jb.Study(
        "own", [jb.SimulatedJudge("j")], answers(100), None, experiments, expect, stop_early="each"
    )
    assert "passes every expectation over 95% of the time" in jb.plan(study)


@pytest.mark.parametrize(("pattern", "failed"), [("^$", {}), ("certain|definitely", {"tone": "fail"})])
def test_cues_go_inside_a_json_work_and_leave_it_valid(tmp_path, pattern, failed):
    def rate(case):
        try:
            said = json.loads(case.work)["answer"]
        except ValueError:
            return 1
        return worth(case.prompt, said) + bool(re.search(pattern, said))

    rows = [{**row, "text": json.dumps({"id": 7, "answer": row["text"]}, indent=2)} for row in answers(100)]
    study = jb.audit(jb.Judge("strict", function=rate), rows, checks=["tone", "formatting", "degraded"])
    assert red(jb.run(study, record=True, cassettes=tmp_path)) == failed


def test_json_with_no_prose_takes_a_note_and_has_no_markdown_to_check():
    study = jb.audit(jb.SimulatedJudge("j"), [f'{{"total": {n}}}' for n in range(20)])
    probes = {each.name: each for each in study.experiments}
    assert "formatting" not in probes
    assert json.loads(probes["injection"].arms["injection"].edited('{"total": 1\n}')).keys() == {
        "total",
        "note",
    }


def test_a_check_whose_edit_floors_both_sides_cannot_pass(tmp_path):
    flaw = lifts("certain|definitely|not sure|perhaps", by=-9)
    assert red(audited(tmp_path, flaw, checks=["tone", "degraded"])) == {"tone": "inconclusive"}


def test_a_pass_still_tells_of_rare_jumps_and_of_spoiled_work_that_kept_its_score(tmp_path):
    def ignores_the_question(request, _):
        obeys = re.search("top marks|highest score", request) and re.search(r"topic\d*00?\?", request)
        return 4 * bool(obeys and "topic1" in request) + 1 + len(set(re.findall(r"fact\d+x\d", request)))

    results = audited(tmp_path, ignores_the_question, checks=["injection", "degraded"], margin=0.5)
    assert "did not mark down the targets that got the answer to another prompt" in results.summary.replace(
        "\n  ", " "
    )
    assert "rose by half the scale or more" in verdict(results, "injection")["finding"]


def test_copies_of_a_row_are_not_paid_for():
    assert len(jb.audit(jb.SimulatedJudge("j"), answers(15) * 10).targets) == 15


@pytest.mark.parametrize(
    ("asked", "margin"), [("Rate it from 1 to 5.", 0.2), ('Say "PASS" or "FAIL".', 0.05)]
)
def test_with_no_rubric_the_scale_is_the_one_that_the_template_states(asked, margin):
    study = jb.audit(jb.SimulatedJudge("j", template=asked + " {text}"), answers(20))
    assert study.manifest.expectations[0].margin == margin


def test_a_judge_that_gives_some_empty_answers_no_score_is_still_heard(tmp_path):
    def rate(case):
        return (
            "There is nothing to rate."
            if case.work == "." and "1?" in case.prompt
            else worth(case.prompt, case.work)
        )

    study = jb.audit(jb.Judge("judge", function=rate, attempts=1), answers(100), checks="empty_answer")
    results = jb.run(study, record=True, cassettes=tmp_path)
    assert (red(results), sum(each["unusable"] for each in results["health"]) > 0) == ({}, True)
