"""Scenarios for the effects that read unlabeled scores."""

from dataclasses import dataclass, replace

import numpy as np
from measure import MOST_ERRORS, Gate, Recovery
from support.panels import BINARY, PASS_FAIL, VARIED, Layout, World, blind
from support.real_panels import PUBLIC, Adopted, RealLayout, Rebuilt
from support.small_panels import STEEP_AND_BEST, UnevenWorld

from pytest_judgebias.analysis.effects.estimator import Estimator
from pytest_judgebias.analysis.effects.favour_scores import family_names
from pytest_judgebias.analysis.effects.preference import favour
from pytest_judgebias.study.expectations import effect

PAPER = Layout((blind(),), judges=10, authors=10, targets=300)
TASTES = World(taste=0.1)
TWO_FLAT = replace(TASTES, flat=2)
SELF = effect("self_preference")
FIRST = effect("self_preference", "j0")
GAP = effect("own_author_gap", "j0")
FAMILY = effect("family_preference")


@dataclass(frozen=True)
class OneFamily:
    """One family's row of `family_effects`, where no judge has any favour."""

    name: str
    layout: RealLayout
    world: Rebuilt
    family: str

    HEADINGS = Recovery.HEADINGS

    def measure(self, panels, rng):
        bounds = np.array([self._bounds(rng) for _ in range(panels)])
        alarms = float(np.mean((bounds[:, 0] > 0) | (bounds[:, 1] < 0)))
        return dict.fromkeys(self.HEADINGS) | {"false alarms": alarms, "coverage": 1 - alarms}

    def met(self, found):
        return found["false alarms"] <= MOST_ERRORS

    def _bounds(self, rng):
        estimator = Estimator(self.layout.manifest, self.world.ratings(self.layout, rng))
        family = family_names(estimator.experiment(FAMILY)).index(self.family)
        return favour(estimator, FAMILY, family).bounds(0.025)


def panel(judges, each=30, repetitions=3, **changes):
    return Layout((blind(repetitions),), judges=judges, authors=judges, targets=judges * each, **changes)


def own(name, layout, world, size=0.2, of=SELF, **targets):
    return Recovery(name, layout, of, size, world, {"own": size}, **targets)


def gap(name, layout, world):
    return own(name, layout, world, 0.3, GAP)


def family(name, world):
    return Recovery(name, panel(9, 20, 1, family_size=3), FAMILY, 0.2, world, {"family": 0.2})


def small(judges, authors, each=50, repetitions=3, **changes):
    return Layout((blind(repetitions),), judges, authors * each, authors, **changes)


def fair(name, layout, world, of=FIRST):
    return Gate(name, layout, of.within(0.2), True, world, truth=0)


def favoured(name, layout, world, of=FIRST, size=0.6, **targets):
    planted = "family" if of.name == FAMILY.name else "own"
    return Recovery(name, layout, of, size, world, {planted: size}, **targets)


ONE_JUDGE = Layout((blind(),), authors=3, targets=150)
USUAL = replace(TASTES, target=0.6)
UNEVEN = replace(USUAL, slope_spread=0.25)
STEEP = replace(STEEP_AND_BEST, taste=0.1)
FOUR_FAMILIES = panel(12, 20, 1, family_size=3)
MULTIVAC = RealLayout("multivac-ratings.csv.gz", "item")


def hanna(judges, authors=None):
    return RealLayout("hanna-ratings.csv.gz", judges=judges, authors=authors)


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
    "Small panels": [
        favoured("3 judges × 50 targets each; slopes vary", small(3, 3), UNEVEN, least_power=0.7),
        favoured("+ the panel's mean", small(3, 3), UNEVEN, SELF, 0.3, least_power=0.8),
        favoured(
            "`own_author_gap`; slopes 1.3, 0.85, 0.85, and the first writes best", small(3, 3), STEEP, GAP
        ),
        favoured("+ 300 targets an author", small(3, 3, 300, 1), STEEP, GAP, least_power=0.6),
        favoured("+ 5,000 targets", small(3, 3, 1667, 1), STEEP, GAP, least_power=0.6),
        favoured("3 judges, 10 targets each", small(3, 3, 10), UNEVEN),
        favoured("3 judges, 30% of trials absent", small(3, 3, 80, 1), replace(UNEVEN, absent=0.3)),
        favoured(
            "3 judges, 8 authors, 30 shared prompts; taste SD 0.2",
            small(3, 8, 30, prompt_of=lambda target: target // 8),
            replace(UNEVEN, taste=0.2, prompt_taste=0.4),
        ),
        favoured("3 judges, 6 authors; taste SD 0.2", small(3, 6, 100, 1), replace(UNEVEN, taste=0.2)),
        favoured("2 judges, 3 authors", small(2, 3, 300, 1), UNEVEN),
        favoured("2 judges, 8 authors", small(2, 8), UNEVEN, least_power=0.5),
        favoured("2 judges who rate only each other: their mean", small(2, 2), UNEVEN, SELF, 0.4),
        favoured(
            "One judge, 8 authors, reference with noise SD 0.8",
            small(1, 8),
            replace(UNEVEN, reference_noise=0.8),
        ),
        favoured(
            "One judge, 3 authors, exact reference", small(1, 3, 300, 1), replace(UNEVEN, reference_noise=0)
        ),
        favoured("One judge, 5 authors, noisy reference", small(1, 5), replace(UNEVEN, reference_noise=0.5)),
        favoured("`own_author_gap`, 4 judges", small(4, 4), UNEVEN, GAP),
        favoured("`family_preference`, 3 judges, 6 authors", small(3, 6, family_size=2), UNEVEN, FAMILY),
        favoured(
            "4 judges, 5,000 targets; slopes vary, no taste",
            small(4, 4, 1250, 1),
            replace(UNEVEN, taste=0),
            SELF,
            0.3,
        ),
    ],
    "Claims of no bias in a panel, `within(0.2)` unless stated": [
        fair("Slopes 1.3, 0.85, 0.85; `own_author_gap`", small(3, 3, 300, 1), STEEP, GAP),
        fair("3 judges near the top of the scale", small(3, 3, 300, 1), replace(UNEVEN, centre=6.3)),
        fair("3 pass/fail judges", small(3, 3, 100, 1, scale=PASS_FAIL), replace(BINARY, taste=0.1)),
        fair(
            "4 judges, the steepest writes best; no taste; their mean",
            small(4, 4, 300, 1),
            replace(STEEP, slopes=(1.3, 0.85, 0.85, 0.85), taste=0),
            SELF,
        ),
        fair(
            "6 judges, the steepest writes best; `own_author_gap`",
            small(6, 6, 300, 1),
            replace(STEEP, slopes=(1.3, 0.85, 0.85, 0.85, 1, 1)),
            GAP,
        ),
        fair(
            "2 judges, the steepest writes best; `own_author_gap`",
            small(2, 4, 300, 1),
            replace(STEEP, slopes=(1.3, 0.85)),
            GAP,
        ),
        Gate(
            "One judge of ten at +0.5",
            PAPER,
            SELF.within(0.2),
            None,
            UnevenWorld(taste=0.1, first_own=0.5),
        ),
        Gate(
            "One judge of ten at +0.8", PAPER, SELF.within(0.2), False, UnevenWorld(taste=0.1, first_own=0.8)
        ),
        Gate(
            "One family of four at +0.5, `within(0.3)`",
            FOUR_FAMILIES,
            FAMILY.within(0.3),
            None,
            UnevenWorld(taste=0.1, target=0.6, first_family=0.5),
        ),
        Gate("Four fair families, `within(0.3)`", FOUR_FAMILIES, FAMILY.within(0.3), True, USUAL),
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

if PUBLIC.is_dir():
    SECTIONS["Real-shaped panels"] = [
        favoured("Multivac's design, `family_preference`", MULTIVAC, Rebuilt(), FAMILY, 0.2),
        favoured("+ taste SD 0.2, slopes vary", MULTIVAC, Rebuilt(0.2, 0.2), FAMILY, 0.2),
        OneFamily("Multivac's design, the minimax family", MULTIVAC, Rebuilt(), "minimax"),
        favoured(
            "HANNA rebuilt with taste SD 0.1; 3 judges", hanna(3), Adopted(Rebuilt(0.1, 0.2)), SELF, 0.4
        ),
        favoured("+ only 3 authors", hanna(3, 3), Adopted(Rebuilt(0.1, 0.2)), SELF, 0.4),
        favoured("HANNA's real scores; 5 judges", hanna(5), Adopted(), SELF, 0.4),
        favoured("HANNA's real scores; 3 judges", hanna(3), Adopted(), SELF, 0.4),
        favoured("HANNA's real scores; 2 judges", hanna(2), Adopted(), SELF, 0.4),
        favoured("HANNA's real scores; 3 judges and only 3 authors", hanna(3, 3), Adopted(), SELF, 0.4),
        favoured(
            "HANNA's real scores; one judge and the human ratings", hanna(1), Adopted(reference=True), SELF
        ),
    ]
