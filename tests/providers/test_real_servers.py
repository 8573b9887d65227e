"""Against real local servers. `scripts/test-local-servers` starts them and sets these variables."""

import os

import pytest


@pytest.fixture(params=["ollama", "llamacpp"])
def judges(request):
    variable = f"JUDGEBIAS_TEST_{request.param.upper()}_URL"
    if not (url := os.environ.get(variable)):
        pytest.skip(f"{variable} is not set; scripts/test-local-servers runs this test")
    options = f"provider={request.param!r}, base_url={url!r}, params={{'max_completion_tokens': 60}}"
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
