"""Prediction-powered means: the mean of a few true values, sharpened by predictions of all of them.

The estimate is the labeled mean of (truth − λ × prediction), plus λ × the mean of the other predictions.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from .arrays import TINY, Codes, Floats, recode, sums
from .intervals import Bounds, Interval, NotEstimable, critical, skew_shift
from .unit_means import Units, clear_skew

LEAST_LABELED = 3

_MOST_LOSS = 1.03  # in width against the labels alone, beyond which the predictions are left out
_SHOW_SPREAD = 8  # labels away from the commonest; beyond so many, the allowance for an unseen one fades


@dataclass(frozen=True, kw_only=True, eq=False)
class PoweredMean(Interval):
    unit: Codes
    influence: Floats  # each of those units' part of the error
    labels: int
    residual_variance: float  # of one label, given its prediction
    limits: Bounds  # that the true value lies in
    nudges: Bounds  # how far down and up one more label of an unseen kind would move it
    skew: float

    def bounds(self, alpha: float, growth: float = 1) -> Bounds:
        t = critical(self.df, alpha)
        below, above = (nudge + t * math.hypot(self.se, nudge) for nudge in self.nudges)
        tail = self.se * skew_shift(self.skew, self.df + 1, alpha)
        below, above = max(below, t * self.se - tail), max(above, t * self.se + tail)
        low, high = np.clip([self.value - below, self.value + above], *self.limits)
        return float(low), float(high)

    def minus(self, other: PoweredMean) -> PoweredMean:
        """Errors that the two share through their units cancel."""
        unit, position = np.unique(np.concatenate([self.unit, other.unit]), return_inverse=True)
        influence = sums(np.concatenate([self.influence, -other.influence]), position, len(unit))
        ours, theirs = (max(each.se, TINY) ** 2 for each in (self, other))
        return replace(
            self,
            value=self.value - other.value,
            se=float(np.linalg.norm(influence)),
            df=min((ours + theirs) ** 2 / (ours**2 / self.df + theirs**2 / other.df), len(unit) - 1),
            unit=unit,
            influence=influence,
            labels=self.labels + other.labels,
            skew=0,
            limits=(self.limits[0] - other.limits[1], self.limits[1] - other.limits[0]),
            nudges=(max(self.nudges[0], other.nudges[1]), max(self.nudges[1], other.nudges[0])),
        )


def best_slope(truth: Floats, predictions: Floats) -> float:
    """Of the truth, which is NaN where unlabeled, on the predictions."""
    labeled = ~np.isnan(truth)
    if labeled.sum() < 2 or np.ptp(predictions) < TINY:
        return 0
    return float(np.cov(truth[labeled], predictions[labeled], ddof=0)[0, 1] / predictions.var(ddof=1))


def powered_mean(
    truth: Floats, predictions: Floats, units: Units, limits: Bounds, slope: float | None = None
) -> PoweredMean:
    """With no `slope`, it is fitted here, at the price of one degree of freedom."""
    labeled = ~np.isnan(truth)
    if len(np.unique(units.codes[labeled])) < LEAST_LABELED:
        raise NotEstimable(f"it takes human labels on {LEAST_LABELED} {units.noun}s")
    alone = _at(0, truth, predictions, units, limits, fitted=False)
    weight = (best_slope(truth, predictions) if slope is None else slope) * (1 - labeled.mean())
    if weight <= 0:
        return alone
    powered = _at(min(weight, 1), truth, predictions, units, limits, fitted=slope is None)
    return powered if _width(powered) <= _MOST_LOSS * _width(alone) else alone


def _at(
    weight: float, truth: Floats, predictions: Floats, units: Units, limits: Bounds, *, fitted: bool
) -> PoweredMean:
    labeled, (unit, position) = ~np.isnan(truth), np.unique(units.codes, return_inverse=True)
    residuals, others = (truth - weight * predictions)[labeled], weight * predictions[~labeled]
    sizes = np.bincount(recode(position[labeled])[0])
    effective = float(sizes.sum() ** 2 / (sizes @ sizes))  # units, allowing for their unequal sizes
    df = max(effective - 1 - fitted, 1)
    errors = np.zeros(len(truth))
    errors[labeled] = (residuals - residuals.mean()) / len(residuals) * math.sqrt(max(effective, 2) / df)
    value = float(residuals.mean())
    if len(others):
        errors[~labeled], value = (others - others.mean()) / len(others), value + float(others.mean())
    influence, value = sums(errors, position, len(unit)), float(np.clip(value, *limits))
    slope = weight / (1 - labeled.mean()) if weight else 0
    return PoweredMean(
        value=value,
        se=float(np.linalg.norm(influence)),
        df=df,
        units=len(sizes),
        fewest=len(sizes),
        unit=unit,
        influence=influence,
        labels=len(residuals),
        residual_variance=float((truth - slope * predictions)[labeled].var(ddof=1)),
        limits=limits,
        nudges=_nudges(truth[labeled], residuals, value, limits, effective),
        skew=clear_skew(influence, effective),
    )


def _nudges(labels: Floats, residuals: Floats, value: float, limits: Bounds, units: float) -> Bounds:
    """Labels that are nearly all alike, or nearly all as predicted, hide the rare one that is neither."""
    varied = min(_uncommon(labels), _uncommon(residuals))
    share = min(_SHOW_SPREAD / max(varied, 1), 1) ** 2 / (units + 1)
    below, above = value - limits[0], limits[1] - value
    if math.isinf(below):  # on an unknown scale
        below = above = float(np.ptp(labels))
    if 2 * varied > len(labels):  # they show their spread, so an unseen one lies not far beyond it
        below, above = (min(room, float(np.ptp(labels)) / 2) for room in (below, above))
        share /= 2
    return below * share, above * share


def _uncommon(values: Floats) -> int:
    """How many differ from the commonest."""
    return len(values) - int(np.unique(values.round(9), return_counts=True)[1].max())


def _width(mean: PoweredMean) -> float:
    low, high = mean.bounds(0.025)
    return high - low
