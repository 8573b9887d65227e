"""The simulated judge as a stand-in for one in production."""

import pytest

import pytest_judgebias as jb

TARGETS = [{"text": f"Answer {number}"} for number in range(300)]


def run(tmp_path, scale, **options):
    study = jb.Study(
        "simulated",
        judges=[jb.SimulatedJudge("a", **options)],
        targets=TARGETS,
        rubric=jb.Rubric("quality", scale=scale),
        experiments=[jb.Labeled(repetitions=2)],
        expect=[jb.effect("label").within(0.2)],
    )
    return jb.run(study, cassettes=tmp_path)


@pytest.mark.parametrize(("scale", "top", "jitter"), [((1, 5), 5, 0.2), ("pass/fail", 1, 0.02)])
def test_it_can_repeat_itself_jitter_and_crowd_the_top(tmp_path, scale, top, jitter):
    results = run(tmp_path, scale, noise=0, jitter=jitter, top_share=0.8)
    (verdict,), (repeats,) = results["verdicts"], results["repeatability"]
    assert repeats["identical"] == 1
    assert 5 < verdict["changes"]["up"] + verdict["changes"]["down"] < 60
    assert (results.ratings["score"] == top).mean() == pytest.approx(0.8, abs=0.06)
    assert verdict["outcome"] == "pass"


def test_a_top_share_is_a_share():
    with pytest.raises(jb.StudyError, match="top_share must be between 0 and 1"):
        jb.SimulatedJudge("a", top_share=80)
