"""Scenarios for agreement with human labels, and for the scores that they correct."""

from dataclasses import dataclass, replace

import numpy as np
from measure import LEAST_COVERAGE, MOST_ERRORS, Gate
from support.human_panels import Raters, doubtful, failures, half_failures, whole_prompts
from support.panels import PASS_FAIL, Layout, blind

import pytest_judgebias as jb
from pytest_judgebias.analysis.effects.estimator import Estimator
from pytest_judgebias.analysis.effects.human_agreement import people_of, uneven_labels
from pytest_judgebias.analysis.humans.corrections import corrections
from pytest_judgebias.study.rubric import Scale

AGREEMENT = jb.effect("human_agreement")
FIVE_POINTS = Scale(1, 5)
MOST_REFUSALS = 0.01
LEAST_DETECTION = 0.95

GRADED = Raters()
BALANCED = Raters(mean=0.5, noise=0.3, rater_noise=0.1)
RARE_FAILURES = replace(BALANCED, mean=2.1)  # 5% fail
NEARLY_PERFECT = replace(BALANCED, noise=0.05, rater_noise=0)
CROWDED = Raters(mean=5.2, noise=0.4, unseen=0.03)


def layout(targets, scale=FIVE_POINTS, answers=1, authors=1):
    prompt_of = (lambda target: target // answers) if answers > 1 else None
    return Layout((blind(1),), targets=targets, authors=authors, scale=scale, prompt_of=prompt_of)


@dataclass(frozen=True)
class Floor:
    """A gate whose floor is the true kappa, so that a pass and a failure are both errors."""

    name: str
    layout: Layout
    world: Raters
    least_passes: float = 0  # of a floor that is 0.2 lower

    HEADINGS = ("true kappa", "false alarms", "coverage", "wrong passes", "power", "declined")

    def measure(self, panels, rng):
        truth = self.world.kappa(self.layout)
        on_it, below = (
            Gate("", self.layout, AGREEMENT.at_least(floor), None, self.world, known).measure(panels, rng)
            for floor, known in ((truth, truth), (truth - 0.2, None))
        )
        return {
            "true kappa": f"{truth:.2f}",
            "false alarms": on_it["fail"],
            "coverage": on_it["coverage"],
            "wrong passes": on_it["pass"],
            "power": below["pass"],
            "declined": on_it["declined"],
        }

    def met(self, found):
        errors = max(found["false alarms"], found["wrong passes"])
        return (
            errors <= MOST_ERRORS
            and found["coverage"] >= LEAST_COVERAGE
            and found["power"] >= self.least_passes
        )


@dataclass(frozen=True)
class Correcting:
    """The corrected mean of all, of the first author, and that author's lead over the second."""

    name: str
    layout: Layout
    world: Raters
    is_random: bool = True

    HEADINGS = ("refused", "coverage", "one author", "difference", "raw error", "mean error")

    def measure(self, panels, rng):
        scores, humans, first = self.world.population(self.layout)
        truths = humans.mean(), humans[first].mean(), humans[first].mean() - humans[~first].mean()
        given = [found for _ in range(panels) if (found := self._estimates(rng))]
        figures = dict.fromkeys(self.HEADINGS) | {"refused": 1 - len(given) / panels}
        if self.is_random:
            for heading, truth, estimates in zip(
                self.HEADINGS[1:], truths, zip(*given, strict=True), strict=False
            ):
                low, high = np.array([each.bounds(0.025) for each in estimates]).T
                figures[heading] = float(np.mean((low <= truth) & (truth <= high)))
            figures["raw error"] = f"{scores.mean() - truths[0]:+z.3f}"
            figures["mean error"] = f"{np.mean([each[0].value for each in given]) - truths[0]:+z.3f}"
        return figures

    def met(self, found):
        if not self.is_random:
            return found["refused"] >= LEAST_DETECTION
        covered = min(found["coverage"], found["one author"], found["difference"])
        return found["refused"] <= MOST_REFUSALS and covered >= LEAST_COVERAGE

    def _estimates(self, rng):
        estimator = Estimator(self.layout.manifest, self.world.ratings(self.layout, rng))
        experiment = estimator.experiments["blind"]
        if uneven_labels(estimator, experiment):
            return None
        estimate = next(corrections(people_of(estimator, experiment), 0, "average")).estimate
        return estimate(None), estimate("j0"), estimate("j0").minus(estimate("j1"))


def correcting(name, world, labels, scale=FIVE_POINTS, answers=1, *, is_random=True, **changes):
    biased = replace(world, **{"labels": labels, "lead": 0.3, "leniency": 0.5, "favour": -0.5, **changes})
    return Correcting(f"{name}, {labels} labels", layout(1000, scale, answers, 2), biased, is_random)


SECTIONS = {
    "Agreement with humans": [
        Floor("1 to 5, 15 labels", layout(15), GRADED),
        Floor("1 to 5, 100 labels", layout(100), GRADED, 0.8),
        Floor("1 to 5, 100 labels of 400", layout(400), replace(GRADED, labels=100), 0.8),
        Floor(
            "1 to 5, weighted and lenient, 3 raters, 60",
            layout(60),
            replace(GRADED, weighted=True, leniency=0.5, raters=3),
        ),
        Floor(
            "1 to 5, 20 prompts of 5 alike answers", layout(100, answers=5), replace(GRADED, by_prompt=0.7)
        ),
        Floor(
            "1 to 5, 3% of faults unseen, 100", layout(100), replace(GRADED, mean=3.5, noise=0.3, unseen=0.03)
        ),
        Floor("1 to 5, crowded top, 3% of faults unseen, 60", layout(60), CROWDED),
        Floor(
            "1 to 5, no better than chance, 50", layout(50), replace(GRADED, spread=0, noise=1, rater_noise=1)
        ),
        Floor("Pass/fail, 20 labels", layout(20, PASS_FAIL), BALANCED),
        Floor("Pass/fail, 200 labels", layout(200, PASS_FAIL), BALANCED, 0.8),
        Floor("Pass/fail, 5% fail, 60", layout(60, PASS_FAIL), RARE_FAILURES),
        Floor("Pass/fail, 5% fail, 300", layout(300, PASS_FAIL), RARE_FAILURES),
        Floor("Pass/fail, nearly perfect, 40", layout(40, PASS_FAIL), NEARLY_PERFECT),
        Floor(
            "Pass/fail, 20 prompts that go as one",
            layout(100, PASS_FAIL, 5),
            replace(BALANCED, by_prompt=1, rater_noise=0),
        ),
    ],
    "Corrected scores": [
        correcting("1 to 5", GRADED, 30),
        correcting("1 to 5", GRADED, 100),
        correcting("1 to 5, a useless judge", GRADED, 100, noise=9),
        correcting("1 to 5, 10 alike answers a prompt", GRADED, 150, answers=10, by_prompt=0.7),
        correcting("1 to 5, whole prompts", GRADED, 150, answers=10, by_prompt=0.7, chosen=whole_prompts),
        correcting("1 to 5, crowded top", CROWDED, 100),
        correcting("Pass/fail", BALANCED, 100, PASS_FAIL),
        correcting("Pass/fail, 5% fail", RARE_FAILURES, 100, PASS_FAIL),
        correcting(
            "Only the judge's failures, pass/fail", BALANCED, 20, PASS_FAIL, is_random=False, chosen=failures
        ),
        correcting("Only the lowest scores", GRADED, 10, is_random=False, chosen=failures),
        correcting("Only middling scores", GRADED, 30, is_random=False, chosen=doubtful),
        correcting("Half are the lowest scores", GRADED, 60, is_random=False, chosen=half_failures),
    ],
}
