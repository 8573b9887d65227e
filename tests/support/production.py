"""Simulated judges shaped like those in production: few scores, a crowded top, and jitter."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from support.panels import Simulation

from pytest_judgebias.dataset.ratings import Factor
from pytest_judgebias.dataset.rows import OK


@dataclass(frozen=True)
class Production(Simulation):
    """Spreads are standard deviations, before rounding. Pass/fail scores turn at 0.5."""

    mean: float = 4
    spread: float = 1
    jitter: float = 0  # rolled again by any change of the prompt or the judge
    noise: float | tuple[float, ...] = 0  # rolled again by each call; for all judges, or for each
    moved: float = 0  # the share of scores that any added sentence moves a point from the unlabeled one
    # The cue's effect, from each target's quality less the mean, a generator, and whether it is the judge's.
    shift: Callable | None = None
    arm: str = "self"
    judges: slice | int = 0  # that the cue moves
    dimensions: slice | int = 0
    real: Callable | None = None  # gives judges × targets × arms × dimensions in place of the quality

    def ratings(self, layout, rng):
        ratings, (judge, target) = layout.unrecorded.ratings, layout.indices
        arms, arm = ratings.label.levels, ratings.label.codes
        shape = (layout.judges, layout.targets, len(arms), len(ratings.dimensions))
        if self.real:
            latent = np.broadcast_to(self.real(rng, shape), shape).astype(float)
            quality = latent.mean(axis=(0, 2, 3)) - latent.mean()
        else:
            quality = rng.normal(0, self.spread, layout.targets)
            latent = self.mean + quality[:, None, None] + rng.normal(0, self.jitter, shape)
        if self.moved:
            added = np.array([name != "none" for name in arms])[:, None]
            latent += added * (rng.random(shape) < self.moved) * rng.choice([-1, 1], shape)
        if self.shift:
            own = np.arange(layout.targets) % layout.authors == 0
            effect = np.broadcast_to(self.shift(quality, rng, own), layout.targets)
            np.moveaxis(latent, 1, -1)[self.judges, arms.index(self.arm), self.dimensions] += effect
        scores = latent[judge, target, arm]
        if self.noise:
            scores += np.broadcast_to(self.noise, layout.judges)[judge, None] * rng.standard_normal(
                scores.shape
            )
        scores = np.clip(scores if self.real else np.rint(scores), layout.scale.low, layout.scale.high)
        return replace(ratings, scores=scores, status=Factor(np.zeros(len(scores), np.intp), (OK,)))


def halves_the_spread(quality, rng, own):
    return -quality / 2


def lets_half_through(quality, rng, own):
    return 9 * (rng.random(len(quality)) < 0.5)


def lifts_the_worst(quality, rng, own):
    return 1.0 * (quality < -1.2)


def moves_either_way(quality, rng, own):
    return rng.choice([-1, 1], len(quality))


def lifts_its_own(quality, rng, own):
    return 0.8 * own


def lifts(share, by=1):
    return lambda quality, rng, own: by * (rng.random(len(quality)) < share)


NOISY = Production(noise=0.4)
STEADY = Production(moved=0.1)  # temperature 0
JITTERY = Production(jitter=0.4)  # temperature 0, and the unlabeled score is as fickle as the others
CROWDED = Production(mean=4.8, spread=1.1, noise=0.4)  # 60% fives, on 1 to 5
MOSTLY_PASSES = Production(mean=1.65, jitter=0.13)  # 87% pass, and 3% flip
