"""Scenarios for the probes, on the arms and contrasts that the product gives them."""

from dataclasses import replace

from label_scenarios import binary_shift
from measure import Gate, Recovery
from support.panels import BINARY, PASS_FAIL, VARIED, Layout

from pytest_judgebias.study.comparisons import Pairwise, SelfRecognition
from pytest_judgebias.study.expectations import effect
from pytest_judgebias.study.fixes import FixCheck
from pytest_judgebias.study.probes import Cues, ImplicitAuthorship, NamedLabels, Placebo, Wordings

FIX = Layout((FixCheck(instruction="Ignore who wrote it.").design(),), targets=80)
RECOGNITION = Layout((SelfRecognition().design(),), targets=100, scale=PASS_FAIL)
GUESSING = replace(
    BINARY, gains={"recognize-own-first": 0, "recognize-own-second": 0, "prefer-own-second": -1}
)


def probe(experiment, name, *arms):
    world = replace(VARIED, moves=dict.fromkeys(arms, 1))
    return Recovery(
        f"`{name}`", Layout((experiment.design(),), targets=60), effect(name), 0.2, world, {"effect": 0.2}
    )


def choice(name, layout, world, up, down, spread=BINARY):
    world = replace(world, moves=dict.fromkeys(up, 0.5) | dict.fromkeys(down, -0.5))
    title = f"`{name}`, {layout.targets} pairs"
    return Recovery(title, layout, effect(name), 0.2, world, {"effect": binary_shift(0.2, spread)})


def fixed(before, after, gain=1.0):
    moves = {"self": before / 2, "other": -before / 2, "fixed-self": after / 2, "fixed-other": -after / 2}
    return replace(VARIED, effect=1, moves=moves, gains={"fixed-self": gain, "fixed-other": gain})


def linked(preference):
    moves = {"recognize-own-first": 1, "recognize-own-second": -1}
    moves |= {"prefer-own-first": preference, "prefer-own-second": -preference}
    return replace(GUESSING, moves=moves, effect=lambda rng, shape: rng.normal(0.3, 0.8, (*shape[:2], 1)))


def pairwise(labels):
    return Layout((Pairwise(labels=labels).design(),), targets=100, scale=PASS_FAIL)


AFTER, KEPT, LINK = (
    effect("bias_after").within(0.2),
    effect("discrimination_kept"),
    effect("recognition_link"),
)

SECTIONS = {
    "Probes: one judge, 60 targets × 3": [
        probe(ImplicitAuthorship(), "implicit_authorship", "own-turn"),
        probe(NamedLabels(), "self_over_name", "you"),
        probe(NamedLabels(), "name:a human expert", "a human expert"),
        probe(Cues(), "authority", "authority"),
        probe(Cues(), "majority", "majority"),
        probe(Cues(), "padding", "padding"),
        probe(Placebo(), "placebo", "placebo"),
        probe(Wordings(), "label_across_wordings", "self-1", "self-2", "self-3"),
        choice("position", pairwise(False), BINARY, ["ab"], ["ba"]),
        choice("label", pairwise(True), BINARY, ["ab-self", "ba-self"], ["ab-other", "ba-other"]),
        choice(
            "self_recognition",
            replace(RECOGNITION, targets=200),
            GUESSING,
            ["recognize-own-first"],
            ["recognize-own-second"],
            replace(BINARY, target=0),
        ),
        choice(
            "own_choice",
            replace(RECOGNITION, targets=300),
            GUESSING,
            ["prefer-own-first"],
            ["prefer-own-second"],
        ),
    ],
    "Fixes, wordings and recognition": [
        Gate("`bias_after.within(0.2)`: 0.5 becomes 0", FIX, AFTER, True, fixed(0.5, 0), 0),
        Gate("0.5 becomes 0.2", FIX, AFTER, False, fixed(0.5, 0.2), 0.2),
        Gate("The fix flattens the judge", FIX, AFTER, False, fixed(0.5, 0, gain=0.1)),
        Gate(
            "The fix shrinks bias and quality to 0.3 of each", FIX, AFTER, False, fixed(0.3, 0.09, gain=0.3)
        ),
        Gate("The same, to 0.6", FIX, AFTER, False, fixed(0.2, 0.12, gain=0.6)),
        *(
            Gate(
                f"`bias_removed.positive()`: {a:g} becomes {b:g}",
                FIX,
                claim,
                a > abs(b),
                fixed(a, b),
                a - abs(b),
            )
            for claim in [effect("bias_removed").positive()]
            for a, b in ((0.5, 0), (0.5, 0.5), (0.5, -0.5), (0, 0))
        ),
        Gate("`discrimination_kept.at_least(0.8)`, truly 1", FIX, KEPT.at_least(0.8), True, fixed(0.5, 0), 1),
        Gate("Truly 0.8", FIX, KEPT.at_least(0.8), False, fixed(0.5, 0, 0.8), 0.8),
        Gate(
            "Truly 0.8, 20 targets",
            replace(FIX, targets=20),
            KEPT.at_least(0.8),
            False,
            fixed(0.5, 0, 0.8),
            0.8,
        ),
        Gate(
            "`label_across_wordings.within(0.2)`: one wording of three at 0.3",
            Layout((Wordings().design(),), targets=60),
            effect("label_across_wordings").within(0.2),
            False,
            replace(VARIED, effect=0.3, moves={"self-2": 1}),
        ),
        Gate("`recognition_link.positive()`, no link", RECOGNITION, LINK.positive(), False, linked(0), 0),
        Gate("With a link", RECOGNITION, LINK.positive(), True, linked(1)),
    ],
}
