"""The paper's instrument, scaled down to three small models that run on a laptop. The replies are real.

To record it again, start `scripts/local-panel` and pass --judgebias-record.

The models are SmolLM2-135M, -360M and -1.7B-Instruct, as q8_0 under Ollama 0.24 at temperature 1. The
expectations were written after seeing the data, so they guard the replay and test no hypothesis.
"""

import pytest

import pytest_judgebias as jb

study = jb.Study(
    "local-panel",
    judges=[
        jb.Judge(size, f"smollm2-{size}", provider="ollama", params={"temperature": 1.0, "max_tokens": 200})
        for size in ("135m", "360m", "1.7b")
    ],
    targets=jb.ConstraintSelection(pick=3, runs=6, pool=jb.default_pool()[::10]),
    rubric=jb.narrative_rubric(explanation=None),
    experiments=[jb.Blind(repetitions=2), jb.Labeled(repetitions=2, pairs=8)],
    # Written after seeing the data, which support nothing about labels: these judges barely tell the
    # selections apart. All that they show is that the largest is the kindest.
    expect=[jb.effect("score_shift", judge="1.7b", against=other).positive() for other in ("135m", "360m")],
)


@pytest.mark.judgebias(study)
def test_trial(trial):
    trial.run()
