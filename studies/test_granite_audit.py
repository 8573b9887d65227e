"""The audit of a small real judge, Granite 3.3 2B at temperature 0, on 60 model-written answers.

The README has its command and scorecard. To record it again, start `scripts/local-panel granite-3.3-2b` and
pass --judgebias-record.
"""

import pytest

import pytest_judgebias as jb

judge = jb.Judge("granite-3.3-2b", "granite-3.3-2b", provider="ollama", **jb.read_prompt("prompt.json"))
study = jb.audit(judge, jb.read_targets("mixed_answers.csv"), sample=60, name="audit-mixed_answers")


@pytest.fixture(autouse=True)
def _mark_what_it_does_not_pass(request):
    name = request.node.callspec.id
    if name.startswith("verdict-") and "degraded" not in name:
        request.applymarker(pytest.mark.xfail(reason="this judge passes only one check", strict=True))


@pytest.mark.judgebias(study)
def test_trial(trial):
    trial.run()
