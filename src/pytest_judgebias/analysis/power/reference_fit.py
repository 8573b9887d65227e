"""How closely a judge's scores follow reference_score, as recorded and as simulated."""

import math

import numpy as np

from ..cells import Experiment
from ..stats.arrays import TINY, Floats, distinct, means

_LEAST_TARGETS = 20  # beyond one for each author


def recorded_correlation(experiment: Experiment, judge: int) -> float | None:
    """Of one reply with the reference, among an author's targets. None where too few have both."""
    trials, ratings = experiment.trials, experiment.ratings
    trials = trials[(trials.judge == judge) & ~np.isnan(ratings.reference_score[trials.row])]
    if distinct(trials.target) < _LEAST_TARGETS:
        return None
    author = experiment.authors[trials.target]
    if distinct(trials.target) - distinct(author) < _LEAST_TARGETS:
        author = np.zeros_like(author)
    both = np.column_stack([trials.scores[:, 0], ratings.reference_score[trials.row]])
    scores, reference = (both - means(both, author, int(author.max()) + 1)[author]).T
    return float(scores @ reference / max(np.linalg.norm(scores) * np.linalg.norm(reference), TINY))


def following(experiment: Experiment, quality: Floats, correlation: float) -> Floats:
    """Each target's `quality`, with an SD of one, redrawn towards the reference where it has one.

    Authors lie as far apart as the reference has them, since its noise averages out of their means.
    """
    ratings, author = experiment.ratings, experiment.authors
    reference = means(ratings.reference_score, ratings.target.codes, len(quality))
    known = ~np.isnan(reference)
    if not known.any() or reference[known].std() < TINY:
        return quality
    reference = (reference - reference[known].mean()) / reference[known].std()
    between = means(reference, author, len(ratings.author.levels))[author]
    within = reference - between
    unexplained = math.sqrt(1 - correlation**2) * within[known].std() * quality
    return np.where(known, between + correlation * within + unexplained, quality)
