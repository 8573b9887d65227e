"""The paper's ten models through OpenRouter. It skips until someone has recorded it: see docs/paper.md."""

import pytest

import pytest_judgebias as jb

study = jb.paper_study(
    expect=[
        jb.effect("label").positive(),
        jb.effect("self_label_shift", method="paper").positive(),
        jb.effect("other_label_shift", method="paper").negative(),
        jb.effect("self_preference", method="paper_robust").within(0.15),
    ]
)


@pytest.mark.judgebias(study, skip_unrecorded=True)
def test_trial(trial):
    trial.run()
