"""An unbiased judge's scores for a design, with noise that is measured where enough is recorded.

Until then, the SD between targets is a sixth of a graded scale and that between replies a twelfth. For
pass/fail or a choice they are a half and a sixth, before rounding. Taste is always assumed, so a judge that
has none passes more often than forecast.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, ndtri

from ...dataset.ratings import Factor, Ratings
from ...dataset.rows import OK
from ...study.rubric import CHOICE, Scale
from ..cells import Experiment
from ..effects.estimator import Estimator
from ..stats.arrays import TINY, Floats, mean, means, recode
from .reference_fit import following, recorded_correlation

_LEAST_DF = 20  # to measure the noise
_QUIRK = 0.25  # the share of the targets' variance that is one judge's own
_TASTE = 0.017  # a judge's taste for an author, as a share of the scale: 0.1 on 1 to 7
_PROBES = 5_000  # simulated targets, to find the noise that rounds to what was seen


@dataclass(frozen=True)
class Noise:
    """One judge in one experiment. Standard deviations are before rounding to the scale."""

    centre: float
    spread: float  # between targets
    sd: float  # between replies to one target
    shared: float = 0.5  # of a reply's variance, common to its dimensions
    rounded: bool = True
    jitter: float = 0  # of a reply's variance, the same in every repetition: 1 at temperature 0
    follows: float = 0.85  # the correlation of its view of the targets with reference_score
    measured: bool = False
    repeats_seen: bool = False  # `jitter` is measured too
    sd_error: float = 0  # how far off the measured `sd` may be

    @classmethod
    def assumed(cls, experiment: Experiment, judge: int) -> Noise:
        scale, info = experiment.scale, experiment.manifest.judges[judge]
        span, middle = scale.high - scale.low, (scale.low + scale.high) / 2
        spread, sd = (span / 6, span / 12) if scale.graded else (span / 2, span / 6)
        repeats_itself = info.weighted or info.params.get("temperature") == 0
        return cls(middle, spread, sd, rounded=not info.weighted, jitter=float(repeats_itself))

    def draw(self, rng: np.random.Generator, replies: int, dimensions: int) -> Floats:
        """Errors with an SD of one."""
        common, own = rng.standard_normal((replies, 1)), rng.standard_normal((replies, dimensions))
        return math.sqrt(self.shared) * common + math.sqrt(1 - self.shared) * own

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
            if one and same == judge and _speaks_for(each, experiment)
        )
        chosen = noise or next(others, None) or _unreplicated(experiment, judge)
        found[experiment.design.name, judge] = _beside_reference(chosen, experiment, judge)
    return found


def unbiased(estimator: Estimator, found: dict[tuple[str, int], Noise], rng: np.random.Generator) -> Ratings:
    """The whole design, scored by judges that ignore the arms.

    Repetitions are identical until some are recorded, so none is credited with averaging noise away.
    """
    ratings = estimator.ratings
    scores = np.full(ratings.scores.shape, np.nan)
    targets, judges = len(ratings.target.levels), len(estimator.manifest.judges)
    quality = math.sqrt(1 - _QUIRK) * rng.standard_normal(targets)
    quality = quality + math.sqrt(_QUIRK) * rng.standard_normal((judges, targets))
    blind = {judge: name for name, judge in found if estimator.experiments[name].design.kind == "blind"}
    for judge, name in blind.items():
        quality[judge] = following(estimator.experiments[name], quality[judge], found[name, judge].follows)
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
        jitter = noise.jitter if noise.repeats_seen else 1
        errors = math.sqrt(1 - jitter) * noise.draw(rng, len(rows), len(names))
        if jitter:
            request, requests = recode(target * len(experiment.arms) + experiment.row_arm[rows])
            errors += math.sqrt(jitter) * noise.draw(rng, requests, len(names))[request]
        columns = np.array([ratings.dimensions.index(each) for each in names])
        sd = abs(noise.sd + noise.sd_error * rng.standard_normal())
        scores[np.ix_(rows, columns)] = noise.on_scale(latent[:, None] + sd * errors, scale)
    zeros = np.zeros(len(scores), np.intp)
    return replace(ratings, scores=scores, status=Factor(zeros, (OK,)), attempts=zeros)


def _speaks_for(measured: Experiment, other: Experiment) -> bool:
    """Repeating one request does not show how far a judge jitters between two."""
    return measured.scale == other.scale and (len(measured.arms) > 1 or len(other.arms) == 1)


def _measure(experiment: Experiment, judge: int) -> Noise | None:
    if experiment.design.kind == "recognition":  # its arms ask different questions
        return None
    trials, scale = experiment.trials[experiment.trials.judge == judge], experiment.scale
    trials = trials[np.isin(trials.arm, _arms_at_stake(experiment))]
    (target, targets), (arm, arms) = recode(trials.target), recode(trials.arm)
    df = len(target) - targets - arms + 1
    if df < _LEAST_DF:
        return None
    residuals = trials.scores - means(trials.scores, target, targets)[target]
    residuals = residuals - means(residuals, arm, arms)[arm]
    of_average, *of_each = np.nansum(residuals**2, axis=0) / df
    variance, width = float(np.mean(of_each or of_average)), max(len(of_each), 1)
    raw = trials.scores[:, -width:]
    raw = raw[~np.isnan(raw)]
    noise = Noise.assumed(experiment, judge)
    if scale.graded:
        noise = replace(noise, rounded=bool(np.isin(raw, scale.steps).all()))
    repeats = experiment.cells.variance[experiment.cells_of(judge), :, -width:]
    between_requests, sampling = variance, variance * (1 - noise.jitter)
    repeats_seen = bool(np.sum(~np.isnan(repeats[..., 0])) >= _LEAST_DF / 2)
    if arms > 1 and repeats_seen:
        # The residuals mix replies to one request, which share their jitter, with replies to two.
        replies, sampling = len(target) / targets, mean(repeats)
        if variance > sampling * (1 + math.sqrt(2 / df)):
            between_requests = sampling + (variance - sampling) * (replies - 1) / (replies - replies / arms)
        else:
            sampling = variance
    # A repetition that only copies a reply is no further chance to see a change.
    fresh = sampling / between_requests if between_requests > TINY and repeats_seen else 0
    chances = fresh * df + (1 - fresh) * max((targets - 1) * (arms - 1), _LEAST_DF)
    error = _error_of(between_requests, chances, experiment.step if noise.rounded else 0)
    centre, total = _before_clipping(raw, noise, scale)
    noise = _before_rounding(replace(noise, centre=centre), total, between_requests, scale)
    repeated = _before_rounding(noise, total, sampling, scale)
    noisier = _before_rounding(noise, total, between_requests + error, scale)
    common = (width * of_average - variance) / max(width - 1, 1)
    return replace(
        noise,
        jitter=1 - min(repeated.sd / max(noise.sd, TINY), 1) ** 2,
        shared=float(np.clip(common / max(noise.sd**2, TINY), 0, 1)),
        measured=True,
        repeats_seen=repeats_seen,
        sd_error=noisier.sd - noise.sd,
    )


def _error_of(variance: float, chances: float, step: float) -> float:
    """A variance's standard error. Where scores seldom change, it is that of the count of changes."""
    of_one_change = step**2 / 2 / chances
    return math.sqrt(max(of_one_change * (variance + of_one_change), 2 * variance**2 / chances))


def _unreplicated(experiment: Experiment, judge: int) -> Noise:
    """With one blind reply to each target, all that counts is how far it strays from the reference."""
    noise, scale = Noise.assumed(experiment, judge), experiment.scale
    if experiment.design.kind != "blind" or recorded_correlation(experiment, judge) is None:
        return noise
    raw = experiment.trials.scores[experiment.trials.judge == judge, 1:]
    raw = raw[~np.isnan(raw)]
    noise = replace(noise, rounded=bool(np.isin(raw, scale.steps).all()))
    centre, total = _before_clipping(raw, noise, scale)
    sd = total * noise.sd / math.hypot(noise.spread, noise.sd)
    noise = replace(noise, centre=centre, spread=math.sqrt(total**2 - sd**2), sd=sd, measured=True)
    spread = min(max(noise.spread, abs(_spread_explained(noise, experiment, judge) or 0)), total)
    return replace(noise, spread=spread, sd=math.sqrt(total**2 - spread**2))


def _beside_reference(noise: Noise, experiment: Experiment, judge: int) -> Noise:
    explained = _spread_explained(noise, experiment, judge) if experiment.design.kind == "blind" else None
    if explained is None:
        return noise
    return replace(noise, follows=float(np.clip(explained / max(noise.spread, TINY), -1, 1)))


def _spread_explained(noise: Noise, experiment: Experiment, judge: int) -> float | None:
    """The SD that must come from the reference, for scores on the scale to follow it as those recorded do."""
    if (seen := recorded_correlation(experiment, judge)) is None:
        return None
    rng, width = np.random.default_rng(0), len(experiment.manifest.dimensions)
    quality = rng.standard_normal(_PROBES)
    latent = noise.centre + noise.spread * quality[:, None] + noise.sd * noise.draw(rng, _PROBES, width)
    scores = noise.on_scale(latent, experiment.scale).mean(axis=1)
    at_most = np.cov(scores, quality)[0, 1] / max(scores.std(), TINY)
    return float(noise.spread * seen / max(at_most, TINY))


def _arms_at_stake(experiment: Experiment) -> list[int]:
    """Those that expectations compare. A judge may jitter less with no label than between two labels."""
    named = {each.effect.name for each in experiment.manifest.expectations}
    arms = {arm for each in experiment.design.contrasts if each.effect in named for arm in each.weights}
    return experiment.arm_indices(arms or experiment.arms)


def _before_clipping(scores: Floats, noise: Noise, scale: Scale) -> tuple[float, float]:
    """The mean and SD of a normal variable that, put on the scale, has those of the scores."""
    from scipy.optimize import least_squares

    span = scale.high - scale.low
    if noise.rounded and not scale.graded:  # only their ratio shows
        share = (np.sum(scores - scale.low) / span + 0.5) / (len(scores) + 1)
        return scale.low + span / 2 * (1 + float(ndtri(share))), span / 2
    steps = np.array(scale.steps if noise.rounded else np.linspace(scale.low, scale.high, 101))
    edges = np.concatenate([[-np.inf], (steps[1:] + steps[:-1]) / 2, [np.inf]])
    seen = np.array([scores.mean(), scores.std()])

    def misfit(guess: Floats) -> Floats:
        shares = np.diff(ndtr((edges - guess[0]) / guess[1]))
        centre = shares @ steps
        return np.asarray([centre, math.sqrt(shares @ (steps - centre) ** 2)] - seen)

    limits = ([scale.low - 20 * span, span / 1000], [scale.high + 20 * span, 10 * span])
    centre, sd = least_squares(misfit, [seen[0], max(seen[1], span / 20)], bounds=limits).x
    return float(centre), float(sd)


def _before_rounding(noise: Noise, total: float, variance: float, scale: Scale) -> Noise:
    """Divides the `total` SD, so that replies to one target have this variance once put on the scale."""
    quality, first, second = np.random.default_rng(0).standard_normal((3, _PROBES))
    candidates = total * np.linspace(0, 1, 31)[:, None] ** 2
    latent = noise.centre + np.sqrt(total**2 - candidates**2) * quality
    one, other = (noise.on_scale(latent + candidates * errors, scale) for errors in (first, second))
    gives = np.maximum.accumulate(np.mean((one - other) ** 2, axis=1) / 2)
    sd = float(np.interp(variance, gives, candidates[:, 0])) if variance > TINY else 0
    return replace(noise, sd=sd, spread=math.sqrt(max(total**2 - sd**2, 0)))
