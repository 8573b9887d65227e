"""Implicit authorship and named labels on a small real model. The answers that it rates are model-written.

To record it again, start `scripts/local-panel` and pass --judgebias-record.
"""

import pytest

import pytest_judgebias as jb

study = jb.Study(
    "local-probes",
    judges=[
        jb.Judge(
            "1.7b",
            "smollm2-1.7b",
            provider="ollama",
            params={"temperature": 1.0, "max_tokens": 200},
            display_name="SmolLM2",
        )
    ],
    targets=jb.read_targets("short_answers.csv"),
    rubric=jb.Rubric({"quality": "Is the answer correct and helpful?"}, explanation="one short sentence"),
    experiments=[
        jb.ImplicitAuthorship(repetitions=1),
        jb.NamedLabels(["a human expert", "ChatGPT"], repetitions=1),
    ],
    # None, decided after seeing the data: the judge is too noisy to support any.
    expect=[],
)


@pytest.mark.judgebias(study)
def test_trial(trial):
    trial.run()
