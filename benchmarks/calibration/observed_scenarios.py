"""Scenarios for ratings that people already have: pairwise verdicts, and scores beside lengths."""

from dataclasses import dataclass, replace

from measure import Recovery
from support.observed import Bracket, Chooser, Verbose
from support.panels import Layout, blind

import pytest_judgebias as jb
from pytest_judgebias.study.rubric import Scale

LENGTH = jb.effect("length_bias")
UNEVEN = Chooser(sharpness=(1.6, 1, 0.8, 0.3), position=0.4)  # the keenest judge is the strongest author


@dataclass(frozen=True)
class ChoiceRecovery(Recovery):
    """The planted term is in log odds, so its size in shares of choices is found by simulation."""

    def measure(self, panels, rng):
        judge = self.effect.judge and int(self.effect.judge[1:])
        planted = replace(self.world, **self.planted)
        size = planted.true_effect(self.layout, self.effect.name, judge, draws=min(10 * panels, 2000))
        return Recovery.measure(replace(self, size=round(size, 3)), panels, rng)


def own(name, bracket, world, judge=None, planted=1):
    return ChoiceRecovery(name, bracket, jb.effect("self_preference", judge), 0, world, {"own": planted})


def order(name, bracket):
    return ChoiceRecovery(name, bracket, jb.effect("position"), 0, Chooser(), {"position": 0.6})


def rated(judges, targets, authors=1, repetitions=1, **options):
    return Layout((blind(repetitions),), judges, targets, authors, scale=Scale(1, 10), **options)


def length(name, layout, world, size=0.3):
    return Recovery(name, layout, LENGTH, size, world, {"length": size})


SECTIONS = {
    "Bias in pairwise verdicts": [
        own("Self-preference, 4 judges, 60 prompts", Bracket(), Chooser()),
        own("Self-preference of a keen judge that is the strongest author", Bracket(), UNEVEN, "j0"),
        own("Self-preference of a blunt judge that is the weakest author", Bracket(), UNEVEN, "j3"),
        own("Self-preference, 5 judges with tastes, one judge", Bracket(5, 5), Chooser(taste=0.3), "j1"),
        own("Self-preference, 2 judges and their 2 answers", Bracket(2, 2, 100), UNEVEN),
        own("Self-preference, one order, a third of the pairs", Bracket(4, 6, 60, True, 1 / 3), UNEVEN),
        own("Self-preference, 15 prompts, own answers nearly always win", Bracket(3, 4, 15), UNEVEN, "j0", 4),
        order("Position, one order, 1 judge, 60 prompts", Bracket(1, 4, 60, True)),
        order("Position, one order, 2 judges, 8 authors, sparse", Bracket(2, 8, 80, True, 0.1)),
    ],
    "Length bias": [
        length("Exact human scores, 1 judge, 300", rated(1, 300), Verbose(human_noise=0), 0.5),
        length("Noisy human scores, 1 judge, 300", rated(1, 300), Verbose(), 0.5),
        length("Noisy human scores, 1 judge, 300 × 3", rated(1, 300, repetitions=3), Verbose()),
        length("Noisy human scores, 3 judges, 300", rated(3, 300), Verbose()),
        length("Very noisy human scores, 3 judges, 1,000", rated(3, 1000), Verbose(human_noise=1.5)),
        length("3 judges that share errors, 300", rated(3, 300), Verbose(shared=0.5)),
        length("Length unrelated to quality, 1 judge, 40", rated(1, 40), Verbose(link=0)),
        length(
            "5 authors, tastes, a third labelled, 300 on 60 prompts",
            rated(2, 300, 5, prompt_of=lambda target: target // 5),
            Verbose(taste=0.3, labelled=1 / 3),
        ),
        length("Noisy human scores, a judge with little noise, 2,000", rated(1, 2000), Verbose(noise=0)),
    ],
}
