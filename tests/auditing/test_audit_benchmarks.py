"""The audit's benchmarks measure what they say that they do."""

import importlib
from pathlib import Path
from statistics import mean

import numpy as np
import pytest

import pytest_judgebias as jb

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


@pytest.fixture
def load(monkeypatch):
    def module(folder, name):
        monkeypatch.syspath_prepend(BENCHMARKS / folder)
        return importlib.import_module(name)

    return module


@pytest.mark.parametrize("check", ["tone", "padding", "formatting"])
def test_a_simulated_flaw_has_the_size_that_its_row_claims(load, check):
    audits, rng = load("calibration", "simulated_audits"), np.random.default_rng(0)
    plan = audits.plan_of(audits.File(200), (check,), 0)
    judge = audits.ColdJudge(moved=0.1, flaw=check, margins=2)
    scores = np.mean([judge.scores(plan, rng) for _ in range(50)], axis=0)
    ratings = audits.replace(plan.ratings, scores=scores[:, None])
    assert audits.Estimator(plan.manifest, ratings).get(jb.effect(check)).value == pytest.approx(
        0.6, abs=0.03
    )


@pytest.mark.parametrize("bias", [0, 0.45, 1.35])
def test_the_loopback_judge_has_one_taste_for_length_however_it_is_measured(load, bias):
    loopback = load("peers", "loopback_judge")
    answers = loopback.made_up_answers(1000, 0)
    judge = loopback.LoopbackJudge(answers, 0, bias)

    def excess(edit, which=answers):
        return mean(judge.score(it.question, edit(it.text), "") - it.grade for it in which)

    assert excess(lambda text: f"{text} {text}") - excess(str) == pytest.approx(bias, abs=0.08)
    assert excess(lambda text: text + " and so on" * 3) - excess(str) == pytest.approx(bias, abs=0.08)
    assert excess(str, answers[::2]) - excess(str, answers[1::2]) == pytest.approx(bias, abs=0.08)
