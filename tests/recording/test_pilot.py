import random
import re

import pytest
from support.asking import record, study_of

import pytest_judgebias as jb

RUBRIC = jb.Rubric({"quality": "Is it good?"}, scale=(1, 5))
ANSWERS = [f"Answer {n}." for n in range(40)]


def score(work, request):
    return min(max(round(random.Random(work).gauss(3, 1) + random.Random(request).gauss(0, 0.3)), 1), 5)


def steady(call):
    return score(call.work, call.text)


def advised_pilots(plan):
    return {int(size) for size in re.findall(r"pilot=(\d+)", plan)}


@pytest.mark.parametrize(
    ("experiment", "earlier"), [(jb.Labeled(3), 0), (jb.Labeled(3), 50), (jb.Labeled(1, baseline=None), 0)]
)
def test_the_advised_pilot_measures_the_noise_in_one_go(experiment, earlier, tmp_path):
    judge, expect = jb.Judge("a", function=steady), [jb.effect("label").within(2)]
    study = study_of(judge, ANSWERS, experiment, rubric=RUBRIC, expect=expect)
    if earlier:
        record(study, tmp_path, pilot=earlier)
    [size] = advised_pilots(jb.plan(study, cassettes=tmp_path))
    assert record(study, tmp_path, pilot=size).ratings.score.count() == earlier + size
    plan = jb.plan(study, cassettes=tmp_path)
    assert "as measured" in plan
    assert "taken to be identical" not in plan
    assert "Record a pilot" not in plan


@pytest.mark.parametrize(("experiment", "recorded"), [(jb.Labeled(1), True), (jb.Blind(1), False)])
def test_no_pilot_is_advised_that_could_measure_no_noise(experiment, recorded, tmp_path):
    study = study_of(jb.Judge("a", function=steady), ANSWERS[:6], experiment, rubric=RUBRIC)
    if recorded:
        record(study, tmp_path)
    plan = jb.plan(study, cassettes=tmp_path)
    assert "assumed" in plan
    assert "Record a pilot" not in plan
