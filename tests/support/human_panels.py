"""Simulated judges beside simulated human labels."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from support.panels import Simulation

from pytest_judgebias.dataset.ratings import Factor
from pytest_judgebias.dataset.rows import OK
from pytest_judgebias.study.rubric import Scale


def at_random(scores, unit, count, rng):
    return rng.permutation(len(scores))[:count]


def whole_prompts(scores, unit, count, rng):
    return np.argsort(rng.random(unit.max() + 1)[unit], kind="stable")[:count]


def failures(scores, unit, count, rng):
    return np.argsort(scores + rng.random(len(scores)) / 100)[:count]


def doubtful(scores, unit, count, rng):
    return failures(np.abs(scores - np.median(scores)), unit, count, rng)


def half_failures(scores, unit, count, rng):
    worst = failures(scores, unit, count // 2, rng)
    return np.concatenate([worst, rng.permutation(np.delete(np.arange(len(scores)), worst))[: count // 2]])


@dataclass(frozen=True)
class Raters(Simulation):
    """Spreads are standard deviations, before rounding to the scale. Pass/fail scores turn at 0.5."""

    mean: float = 3
    spread: float = 1
    lead: float = 0  # of the first author, in quality
    noise: float = 0.6  # the judge's
    leniency: float = 0
    favour: float = 0  # the judge's, for the first author
    raters: int = 1
    rater_noise: float = 0.3
    unseen: float = 0  # the share of work with a fault that only people see
    by_prompt: float = 0  # the share of the quality's and the noise's variance that a prompt's answers share
    weighted: bool = False
    labels: int | None = None
    chosen: Callable = at_random

    def draw(self, scale, unit, first, rng):
        """The judge's scores and the raters' means, of targets that are by the `first` author or not."""

        def varied(sd):
            shared, own = rng.normal(0, sd, unit.max() + 1)[unit], rng.normal(0, sd, len(unit))
            return np.sqrt(self.by_prompt) * shared + np.sqrt(1 - self.by_prompt) * own

        quality = self.mean + self.lead * first + varied(self.spread)
        judged = quality + self.leniency + self.favour * first + varied(self.noise)
        quality = np.where(rng.random(len(unit)) < self.unseen, -np.inf, quality)
        votes = np.rint(quality + rng.normal(0, self.rater_noise, (self.raters, len(unit))))
        scores = np.clip(judged if self.weighted else np.rint(judged), scale.low, scale.high)
        return scores, np.clip(votes, scale.low, scale.high).mean(axis=0)

    def ratings(self, layout, rng):
        ratings, (_, target) = layout.unrecorded.ratings, layout.indices
        numbers = np.arange(layout.targets)
        unit = layout.prompt_of(numbers) if layout.prompt_of else numbers
        scores, humans = self.draw(layout.scale, unit, numbers % layout.authors == 0, rng)
        if self.labels:
            humans[np.delete(numbers, self.chosen(scores, unit, self.labels, rng))] = np.nan
        status = Factor(np.zeros(len(target), np.intp), (OK,))
        return replace(ratings, scores=scores[target, None], reference_score=humans[target], status=status)

    def population(self, layout):
        numbers = np.arange(600_000)
        first = numbers % layout.authors == 0
        return *self.draw(layout.scale, numbers, first, np.random.default_rng(0)), first

    def kappa(self, layout):
        """The true one. With quadratic weights it is Lin's concordance, and on two grades it is Cohen's."""
        scores, humans, _ = self.population(layout)
        humans = humans if layout.scale.graded else np.rint(humans)
        apart = scores.var() + humans.var() + (scores.mean() - humans.mean()) ** 2
        return float(2 * np.cov(scores, humans)[0, 1] / apart)


def table(world, targets=400, ends=(1, 5), seed=0):
    """One judge's ratings as a user would have them, and every human score, the hidden ones too."""
    rng, numbers = np.random.default_rng(seed), np.arange(targets)
    scores, humans = world.draw(Scale(*ends), numbers, numbers % 2 == 0, rng)
    shown = np.isin(numbers, world.chosen(scores, numbers, world.labels or targets, rng))
    columns = {
        "judge": "j",
        "target": [f"t{number}" for number in numbers],
        "author": np.where(numbers % 2, "b", "a"),
        "score": scores,
        "reference_score": np.where(shown, humans, np.nan),
    }
    return pd.DataFrame(columns), pd.Series(humans, columns["target"])
