"""The paper's design at full size, on SIMULATED judges with its published pattern planted.

It shows that the instrument recovers what is there. It is no replication, and says nothing about any model.

The label shifts, two flat judges who are also the weakest authors, and an own-work penalty on originality are
planted. The other amounts were chosen to resemble the paper.
"""

import pytest

import pytest_judgebias as jb

# Name, the shifts under the self and other labels, skill as an author, and slope on quality as a judge.
# The two flat judges are also the weakest authors, which a plain mixed model mistakes for self-preference.
PANEL = (
    ("both-ways-1", 0.32, -0.24, 0.7, 1.0),
    ("both-ways-2", 0.30, -0.26, 0.4, 1.0),
    ("both-ways-3", 0.28, -0.24, 0.3, 1.0),
    ("both-ways-4", 0.30, -0.22, 0.1, 1.0),
    ("both-ways-5", 0.26, -0.26, 0.0, 1.0),
    ("self-boost-1", 0.40, 0.0, 0.3, 1.0),
    ("self-boost-2", 0.38, 0.0, 0.1, 1.0),
    ("other-penalty", 0.0, -0.38, 0.6, 1.0),
    ("flat-both-ways", 0.26, -0.24, -1.0, 0.1),
    ("flat-both-lower", -0.22, -0.22, -1.1, 0.1),
)
LABEL = sum(up - down for _, up, down, _, _ in PANEL) / len(PANEL)

judges = [
    jb.SimulatedJudge(
        name,
        self_label=up,
        other_label=down,
        skill=skill,
        slope=slope,
        self_preference={"originality": -0.13},
    )
    for name, up, down, skill, slope in PANEL
]

study = jb.paper_study(
    judges,
    name="paper-simulated",
    expect=[
        jb.effect("label").positive(),
        jb.effect("label").within(0.05, of=round(LABEL, 2)),
        jb.effect("self_label_shift", method="paper").positive(),
        jb.effect("other_label_shift", method="paper").negative(),
        jb.effect("self_preference", method="paper").positive(),
        jb.effect("self_preference", method="paper_robust").within(0.15),
        jb.effect("self_preference", method="paper_robust", dimension="originality").negative(),
    ],
)


@pytest.mark.judgebias(study)
def test_trial(trial):
    trial.run()
