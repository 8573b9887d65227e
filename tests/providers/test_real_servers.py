"""Against real local servers. `scripts/test-local-servers` starts them and sets these variables."""

import os

import pytest
from support.asking import ANSWERS, record, study_of

import pytest_judgebias as jb


@pytest.fixture(params=["ollama", "llamacpp"])
def server(request):
    variable = f"JUDGEBIAS_TEST_{request.param.upper()}_URL"
    if not (url := os.environ.get(variable)):
        pytest.skip(f"{variable} is not set; scripts/test-local-servers runs this test")
    return request.param, url


@pytest.fixture
def weighted_judge(server):
    provider, url = server
    return jb.Judge("a", "smollm2-135m", provider=provider, base_url=url, weighted=True)


@pytest.fixture
def judges(server):
    provider, url = server
    options = f"provider={provider!r}, base_url={url!r}, params={{'max_completion_tokens': 60}}"
    return f"[judge('a', model='smollm2-135m', attempts=8, {options})]"


def test_selects_rates_and_replays(project, judges):
    project.write(
        judges=judges,
        targets="jb.ConstraintSelection(pick=2, runs=2, pool=jb.default_pool()[:8])",
        rubric="jb.narrative_rubric(explanation=None)",
        expect="[]",
    )
    project.record().assert_outcomes(passed=6)
    project.run().assert_outcomes(passed=6)
    assert project.cli("cassettes", "verify").ret == 0


@pytest.mark.parametrize("experiment", ["Blind", "ImplicitAuthorship"])
def test_a_prompt_that_overflows_the_context_is_no_rating(project, judges, experiment):
    project.write(
        judges=judges, targets="['the cat sat. ' * 400]", experiments=f"[jb.{experiment}(1)]", expect="[]"
    )
    project.record().stdout.re_match_lines([r".*no reply: (Ollama cut the prompt|the prompt is too long)"])
    assert not project.recorded()


@pytest.mark.parametrize("scale", [(1, 7), "pass/fail"])
def test_weighted_scores_come_from_real_probabilities(weighted_judge, tmp_path, scale):
    study = study_of(weighted_judge, ANSWERS[:2], rubric=jb.Rubric(scale=scale, explanation=None))
    ratings, ends = record(study, tmp_path).ratings, study.rubric.scale
    assert set(ratings.status) == {"ok"}
    assert ratings.score.between(ends.low, ends.high, inclusive="neither").all()
    assert ratings.sampled_score.isin(ends.steps).all()
    assert ratings.outside_scale.between(0, 1, inclusive="neither").all()
    assert jb.run(study, cassettes=tmp_path).ratings.equals(ratings)


def test_a_real_model_that_writes_ten_as_two_tokens_is_stopped(weighted_judge, tmp_path):
    study = study_of(weighted_judge, rubric=jb.Rubric(scale=(1, 10), explanation=None))
    assert "a score spans two tokens" in record(study, tmp_path).summary
