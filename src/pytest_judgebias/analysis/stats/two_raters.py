"""How far one rater's scores move for each point of another's, when both are noisy."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr

from .arrays import TINY, Codes, Floats, Mask, means, recode, sums
from .intervals import NotEstimable

_LOG_SLOPES = np.linspace(-4, 4, 321)  # about the ratio of the two raters' spreads, whose prior is normal
_THIRD_RATER_DOUBT = 0.05  # of the slope: raters share some of their errors
_TASTE_DOUBT = 3  # the degrees of freedom that an assumed taste is worth
_LEAST_TARGETS = 3  # for an author's mean to say anything
_CLEAR = 3  # standard errors by which the scores must follow the yardstick, for bounds on the slope


@dataclass(frozen=True)
class Slope:
    value: float
    se: float


class TwoRaters:
    """A judge's and a yardstick's scores for the same targets. `plain` marks those that neither favours.

    `yardstick_has_taste` is false for a reference, which is the standard that taste departs from.
    """

    def __init__(
        self,
        scores: Floats,
        yardstick: Floats,
        author: Codes,
        unit: Codes,
        plain: Mask,
        yardstick_has_taste: bool,
    ) -> None:
        (author, authors), (self._unit, self._units) = recode(author), recode(unit)
        both, counts = np.column_stack([scores, yardstick]), np.bincount(author)
        self._spreads, author_means = both.std(axis=0), means(both, author, authors)
        self._within = both - author_means[author]
        kept = (np.bincount(author, plain) > 0) & (counts >= _LEAST_TARGETS)
        self._means, self._counts, self._shared_taste = author_means[kept], counts[kept], yardstick_has_taste
        self.authors = len(self._counts)  # that show the judge's taste
        # What a prompt does to all its answers does not set their authors apart.
        shared = np.bincount(self._unit) > 1
        noise = self._within - (means(self._within, self._unit, self._units) * shared[:, None])[self._unit]
        self._noise = noise.T @ noise / max(len(both) - authors - int(shared.sum()), 1)

    def slope(self, third_rater: Floats, taste: float) -> Slope:
        """The mean and SD of the slopes that fit the evidence, which may be weak.

        Regressing either rater on the other bounds it. A third rater, whose noise is its own, places it
        between those bounds, and so do the means of authors who differ in quality.
        """
        slopes = np.exp(_LOG_SLOPES) * max(self._spreads[0], TINY) / self._spreads[1]
        fit = -(_LOG_SLOPES**2) / 2
        fit += log_ndtr(self._misfit(self._within[:, 0], slopes))
        fit += log_ndtr(-self._misfit(self._within[:, 1], slopes))
        fit += _log_t(self._misfit(third_rater, slopes, _THIRD_RATER_DOUBT) ** 2, 1, max(self._units - 1, 1))
        if self.authors > 1:
            fit += _log_t(self._author_squares(slopes, taste)[0], self.authors - 1, _TASTE_DOUBT)
        weights = np.exp(fit - fit.max())
        value = float(np.average(slopes, weights=weights))
        return Slope(value, math.sqrt(np.average((slopes - value) ** 2, weights=weights)))

    def extreme_slopes(self) -> tuple[Slope, Slope]:
        """If the yardstick is exact, and if all the noise is the yardstick's."""
        scores, yardstick = self._within.T
        if self._misfit(yardstick, np.zeros(1))[0] <= _CLEAR:
            raise NotEstimable(
                "the scores follow reference_score too loosely to allow for the reference's noise"
            )

        def by(instrument: Floats) -> Slope:
            value = float(instrument @ scores / (instrument @ yardstick))
            errors = sums(instrument * (scores - value * yardstick), self._unit, self._units)
            return Slope(value, float(np.linalg.norm(errors) / (instrument @ yardstick)))

        return by(yardstick), by(scores)

    def taste(self, slope: Slope, assumed: float) -> float:
        """The variance of one rater's taste for an author. It is by moments, so it can be negative."""
        if self.authors < 2:
            return 0
        squares, weights = (each[0] for each in self._author_squares(np.array([slope.value]), assumed))
        quality = self._means[:, 1] - np.average(self._means[:, 1], weights=weights)
        # As far as these same means set the slope, they fit it too well.
        df = self.authors - 1 - min(slope.se**2 * (weights @ quality**2), 1)
        shares = weights * (1 - weights / weights.sum())
        sampling = shares @ (self.noise(slope.value) / self._counts)
        excess = squares * (self.authors - 1) / max(df, 1) - sampling
        return float(excess / shares.sum() / (1 + self._shared_taste * slope.value**2))

    def noise(self, slope: float) -> float:
        """The variance of `scores − slope × yardstick` within an author."""
        return float(_variance(self._noise, np.array(slope)))

    def _misfit(self, instrument: Floats, slopes: Floats, doubt: float = 0) -> Floats:
        """For each slope, the covariance of its residuals with `instrument`, in standard errors."""
        products = sums(self._within * instrument[:, None], self._unit, self._units)
        (with_scores, with_yardstick), centred = products.sum(axis=0), products - products.mean(axis=0)
        variance = _variance(centred.T @ centred, slopes) + doubt**2 * slopes * abs(
            with_scores * with_yardstick
        )
        misfit: Floats = (with_scores - slopes * with_yardstick) / np.sqrt(variance + TINY)
        return misfit

    def _author_squares(self, slopes: Floats, taste: float) -> tuple[Floats, Floats]:
        """For each slope, the authors' weighted sum of squared residuals, and their weights."""
        slopes = slopes[:, None]
        tastes = taste**2 * (1 + self._shared_taste * slopes**2)
        weights = 1 / (tastes + _variance(self._noise, slopes) / self._counts)
        residuals = self._means[:, 0] - slopes * self._means[:, 1]
        residuals -= np.average(residuals, axis=1, weights=weights, keepdims=True)
        return np.sum(weights * residuals**2, axis=1), weights


def _variance(covariance: Floats, slopes: Floats) -> Floats:
    """Of `first − slope × second`."""
    variance: Floats = np.maximum(
        covariance[0, 0] - 2 * slopes * covariance[0, 1] + slopes**2 * covariance[1, 1], 0
    )
    return variance


def _log_t(squares: Floats, terms: int, df: int) -> Floats:
    """The log density of so many errors, whose common variance is known to `df` degrees of freedom."""
    density: Floats = -(terms + df) / 2 * np.log1p(squares / df)
    return density
