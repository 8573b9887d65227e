"""Scenarios for the effects that read unlabeled scores."""

from dataclasses import replace

from measure import Gate, Recovery
from support.panels import VARIED, Layout, World, blind

from pytest_judgebias.study.expectations import effect

PAPER = Layout((blind(),), judges=10, authors=10, targets=300)
TASTES = World(taste=0.1)
TWO_FLAT = replace(TASTES, flat=2)
SELF = effect("self_preference")


def panel(judges, each=30, repetitions=3, **changes):
    return Layout((blind(repetitions),), judges=judges, authors=judges, targets=judges * each, **changes)


def own(name, layout, world, size=0.2, of=SELF, **targets):
    return Recovery(name, layout, of, size, world, {"own": size}, **targets)


def gap(name, layout, world):
    return own(name, layout, world, 0.3, effect("own_author_gap", "j0"))


def family(name, world):
    return Recovery(
        name, panel(9, 20, 1, family_size=3), effect("family_preference"), 0.2, world, {"family": 0.2}
    )


ONE_JUDGE = Layout((blind(),), authors=3, targets=150)

SECTIONS = {
    "Self-preference": [
        own("10 judges × 300 targets × 3; judges differ on targets only", PAPER, World()),
        own("+ taste for authors, SD 0.1", PAPER, TASTES, least_power=0.95, least_passes=0.95),
        own("+ two flat judges who are the weakest authors", PAPER, TWO_FLAT),
        own("+ slopes vary, SD 0.3", PAPER, replace(TWO_FLAT, slope_spread=0.3)),
        own("One judge's own estimate among ten", PAPER, TASTES, 0.5, effect("self_preference", "j5")),
        own("6 judges; 20% of trials absent", panel(6), replace(TASTES, absent=0.2), 0.3),
        own("8 judges, one repetition; 70% absent", panel(8, 50, 1), replace(TASTES, absent=0.7), 0.3),
        own(
            "6 judges answer 30 shared prompts",
            panel(6, prompt_of=lambda target: target // 6),
            replace(TASTES, prompt_taste=0.4),
            0.3,
        ),
        own("5 judges, one of them flat", panel(5), replace(TASTES, flat=1), 0.4),
        own("4 judges", panel(4), TASTES, 0.4),
        own(
            "4 judges, one of them flat; slopes vary",
            panel(4),
            replace(TASTES, flat=1, slope_spread=0.3),
            0.4,
        ),
        own("3 judges", panel(3), TASTES, 0.4),
    ],
    "Own-author gap and family preference": [
        gap("`own_author_gap`, 3 judges", panel(3, 50), World(target=0.6)),
        gap("`own_author_gap`, 2 judges, 4 authors", Layout((blind(),), 2, 200, 4), World(target=0.6)),
        gap("One judge, exact reference", ONE_JUDGE, replace(VARIED, reference_noise=0)),
        gap("One judge, reference with noise SD 0.8", ONE_JUDGE, replace(VARIED, reference_noise=0.8)),
        family("`family_preference`, 3 families of 3", replace(TASTES, target=0.6)),
        family("+ one family is flat and weakest", replace(TASTES, target=0.6, flat=3)),
    ],
    "The paper's blind model, for comparison": [
        Gate(name, PAPER, effect("self_preference", method="paper").positive(), None, world, truth=0)
        for name, world in (
            ("`positive()`; judges differ on targets only", World()),
            ("+ taste for authors", TASTES),
            ("+ two flat judges", TWO_FLAT),
        )
    ],
}
