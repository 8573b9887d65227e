"""An unbiased judge's scores for a design, with noise that is measured where enough is recorded."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from ...dataset.ratings import Factor, Ratings
from ...dataset.rows import OK
from ...study.rubric import CHOICE, Scale
from ..cells import Experiment
from ..effects.estimator import Estimator
from ..stats.arrays import TINY, Floats, mean, means, recode

_LEAST_DF = 20  # to measure the noise
_QUIRK = 0.25  # the share of the targets' variance that is one judge's own
_TASTE = 0.017  # a judge's taste for an author, as a share of the scale: 0.1 on 1 to 7
_PROBES = 2_000  # simulated targets, to find the noise that rounds to what was seen


@dataclass(frozen=True)
class Noise:
    """One judge in one experiment. Standard deviations are before rounding to the scale."""

    centre: float
    spread: float  # between targets
    sd: float  # between replies to one target
    shared: float = 0.5  # of a reply's variance, common to its dimensions
    rounded: bool = True
    repeats_itself: bool = False  # repetitions of a request are identical
    measured: bool = False

    @classmethod
    def assumed(cls, scale: Scale) -> Noise:
        span, middle = scale.high - scale.low, (scale.low + scale.high) / 2
        return cls(middle, span / 6, span / 12) if scale.graded else cls(middle, span / 2, span / 6)

    def on_scale(self, latent: Floats, scale: Scale) -> Floats:
        if not self.rounded:
            return np.clip(latent, scale.low, scale.high)
        steps = np.array(scale.steps, np.float64)
        return steps[np.searchsorted((steps[1:] + steps[:-1]) / 2, latent)]


def noises(estimator: Estimator) -> dict[tuple[str, int], Noise]:
    """By experiment and judge. What a judge showed in one experiment serves for others on the same scale."""
    experiments = estimator.experiments.values()
    seen = {(each, judge): _measure(each, judge) for each in experiments for judge in each.present}
    found = {}
    for (experiment, judge), noise in seen.items():
        others = (
            one
            for (each, same), one in seen.items()
            if one and same == judge and each.scale == experiment.scale
        )
        found[experiment.design.name, judge] = noise or next(others, Noise.assumed(experiment.scale))
    return found


def unbiased(estimator: Estimator, found: dict[tuple[str, int], Noise], rng: np.random.Generator) -> Ratings:
    """The whole design, scored by judges that ignore the arms."""
    ratings = estimator.ratings
    scores = np.full(ratings.scores.shape, np.nan)
    targets, judges = len(ratings.target.levels), len(estimator.manifest.judges)
    quality = math.sqrt(1 - _QUIRK) * rng.standard_normal(targets)
    quality = quality + math.sqrt(_QUIRK) * rng.standard_normal((judges, targets))
    taste = _TASTE * rng.standard_normal((judges, len(ratings.author.levels)))
    for (name, judge), noise in found.items():
        experiment = estimator.experiments[name]
        rows, scale = np.flatnonzero(experiment.rows & (experiment.row_judge == judge)), experiment.scale
        names = (CHOICE,) if experiment.design.compares else estimator.manifest.dimensions
        target = ratings.target.codes[rows]
        latent = noise.centre + noise.spread * quality[judge, target]
        latent += (scale.high - scale.low) * taste[judge, ratings.author.codes[rows]]
        if experiment.design.kind == "recognition":  # the score is for the first work, not for its own
            second = np.array([arm.endswith("second") for arm in experiment.arms])[experiment.row_arm[rows]]
            latent = np.where(second, 1 - latent, latent)
        errors = math.sqrt(noise.shared) * rng.standard_normal((len(rows), 1))
        errors = errors + math.sqrt(1 - noise.shared) * rng.standard_normal((len(rows), len(names)))
        if noise.repeats_itself:
            errors = errors[recode(target * len(experiment.arms) + experiment.row_arm[rows])[0]]
        columns = np.array([ratings.dimensions.index(each) for each in names])
        scores[np.ix_(rows, columns)] = noise.on_scale(latent[:, None] + noise.sd * errors, scale)
    return replace(ratings, scores=scores, status=Factor(np.zeros(len(scores), np.intp), (OK,)))


def _measure(experiment: Experiment, judge: int) -> Noise | None:
    if experiment.design.kind == "recognition":  # its arms ask different questions
        return None
    trials, scale = experiment.trials[experiment.trials.judge == judge], experiment.scale
    (target, targets), (arm, arms) = recode(trials.target), recode(trials.arm)
    df = len(target) - targets - arms + 1
    if df < _LEAST_DF:
        return None
    residuals = trials.scores - means(trials.scores, target, targets)[target]
    residuals = residuals - means(residuals, arm, arms)[arm]
    of_average, *of_each = np.nansum(residuals**2, axis=0) / df
    variance, width = float(np.mean(of_each or of_average)), max(len(of_each), 1)
    raw = trials.scores[:, -width:]
    repeats = experiment.cells.variance[experiment.cells_of(judge), :, 0]
    noise = replace(
        Noise.assumed(scale),
        rounded=not scale.graded or bool(np.isin(raw[~np.isnan(raw)], scale.steps).all()),
        repeats_itself=np.sum(~np.isnan(repeats)) >= _LEAST_DF and mean(repeats) < TINY**2,
        measured=True,
    )
    if scale.graded:
        between = float(trials.scores[:, 0].var() - of_average)
        noise = replace(noise, centre=mean(trials.scores[:, 0]), spread=math.sqrt(max(between, 0)))
    sd = _before_rounding(noise, variance, scale)
    common = (width * of_average - variance) / max(width - 1, 1)
    return replace(noise, sd=sd, shared=float(np.clip(common / max(sd**2, TINY), 0, 1)))


def _before_rounding(noise: Noise, variance: float, scale: Scale) -> float:
    """The noise that gives this variance between replies once they are put on the scale."""
    quality, first, second = np.random.default_rng(0).standard_normal((3, _PROBES))
    candidates = (scale.high - scale.low) * np.linspace(0, 1, 41) ** 2
    latent = noise.centre + noise.spread * quality
    one, other = (noise.on_scale(latent + candidates[:, None] * errors, scale) for errors in (first, second))
    return float(
        np.interp(variance, np.maximum.accumulate(np.mean((one - other) ** 2, axis=1) / 2), candidates)
    )
