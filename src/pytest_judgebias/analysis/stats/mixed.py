"""REML for a linear model with one random intercept.

Such a model needs only cross-products, gathered by group size, and a search over one variance ratio.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .arrays import TINY, Codes, Floats, Mask, recode, sums
from .intervals import NotEstimable
from .least_squares import ColumnSpace

_LOG_RATIOS = np.linspace(-16, 16, 17)  # of the intercepts' variance to the residual one
_ZOOM = np.linspace(-1, 1, 9)
_ZOOMS = 3
_NO_NOISE = "the mixed model does not converge, because the scores leave no residual noise"


@dataclass(frozen=True)
class Term:
    """Columns of a design in which each row has one value, so that they need never be written out."""

    columns: Codes
    values: Floats
    width: int

    @classmethod
    def factor(cls, codes: Codes) -> Term:
        columns, width = recode(codes)
        return cls(columns, np.ones(len(codes)), width)

    @classmethod
    def covariate(cls, values: Floats) -> Term:
        return cls(np.zeros(len(values), np.intp), values, 1)

    def __getitem__(self, rows: Mask) -> Term:
        return Term(self.columns[rows], self.values[rows], self.width)


def _cross(first: Term, second: Term) -> Floats:
    places = first.columns * second.width + second.columns
    return sums(first.values * second.values, places, first.width * second.width).reshape(first.width, -1)


@dataclass(frozen=True)
class _Solution:
    coefficients: Floats
    covariances: Floats  # one step below the optimum, at it, and one above
    curvature: float  # of the deviance, over those steps


class RandomIntercept:
    """`response ~ terms + (1 | group)`, for each column of `responses`. The terms must span a constant."""

    def __init__(self, terms: Sequence[Term], responses: Floats, groups: Codes) -> None:
        groups, self.groups = recode(groups)
        responses = responses - responses.mean(axis=0)
        by_terms = np.block([[_cross(first, second) for second in terms] for first in terms])
        self._space = space = ColumnSpace.of(by_terms)
        self._df = len(groups) - space.rank
        by_responses = [sums(responses * term.values[:, None], term.columns, term.width) for term in terms]
        mixed = space.basis.T @ np.vstack(by_responses)
        cross_products = np.block([[np.eye(space.rank), mixed], [mixed.T, responses.T @ responses]])
        members, sizes = Term.factor(groups), np.bincount(groups)
        totals = np.hstack([_cross(members, term) for term in terms]) @ space.basis
        totals = np.hstack([totals, sums(responses, groups, self.groups)])
        self._sizes, self._counts = np.unique(sizes, return_counts=True)
        self._between = np.array([totals[sizes == n].T @ totals[sizes == n] / n for n in self._sizes])
        self._within = cross_products - self._between.sum(axis=0)
        self._solutions: dict[int, _Solution] = {}

    def estimate(self, response: int, weights: Floats) -> tuple[float, float, float]:
        """A weighted sum of the leading coefficients, its standard error, and Satterthwaite's df."""
        if self._df < 1 or not self._space.identifies(weights):
            raise NotEstimable("the design cannot tell it apart from the model's other terms")
        if response not in self._solutions:
            try:
                self._solutions[response] = self._solve(response)
            except np.linalg.LinAlgError:
                raise NotEstimable(_NO_NOISE) from None
        solution = self._solutions[response]
        direction = weights @ self._space.basis[: len(weights)]
        below, variance, above = solution.covariances @ direction @ direction
        df = float(self._df)
        if solution.curvature > TINY:
            df = 1 / (1 / df + (math.log(above / below) / 2) ** 2 / solution.curvature)
        return float(direction @ solution.coefficients), math.sqrt(variance), df

    def _solve(self, response: int) -> _Solution:
        rank = self._space.rank
        kept = np.append(np.arange(rank), rank + response)
        within, between = self._within[np.ix_(kept, kept)], self._between[:, kept][:, :, kept]

        def profile(log_ratios: Floats) -> tuple[Floats, Floats]:
            inflation = 1 + np.exp(log_ratios)[:, None] * self._sizes
            products = (1 / inflation) @ between.reshape(len(self._sizes), -1)
            factors = np.linalg.cholesky(within + products.reshape(-1, rank + 1, rank + 1))
            logs = 2 * np.log(np.diagonal(factors, axis1=1, axis2=2))
            return np.log(inflation) @ self._counts + logs[:, :-1].sum(axis=1) + self._df * logs[
                :, -1
            ], factors

        deviance = profile(_LOG_RATIOS)[0]
        best, step = float(_LOG_RATIOS[np.argmin(deviance)]), float(_LOG_RATIOS[1] - _LOG_RATIOS[0])
        if np.ptp(deviance) < 1e-4:  # one row in each group: every ratio gives the same fit
            best = float(_LOG_RATIOS[0])
        elif best == _LOG_RATIOS[-1] and deviance[-2] - deviance[-1] > 1e-2:
            raise NotEstimable(_NO_NOISE)
        for _ in range(_ZOOMS):
            deviance = profile(best + step * _ZOOM)[0]
            at = int(np.clip(np.argmin(deviance), 1, len(_ZOOM) - 2))
            best, step = best + step * _ZOOM[at], step * (_ZOOM[1] - _ZOOM[0])
        below, middle, above = deviance[at - 1 : at + 2]
        curvature = float(below - 2 * middle + above)
        if curvature > TINY:
            best += step * float(np.clip((below - above) / (2 * curvature), -1, 1))
        factors = profile(best + step * np.array([-1.0, 0, 1]))[1]
        noise = factors[:, -1, -1] ** 2 / self._df
        if noise[1] < 1e-12 * max(within[-1, -1] + between[:, -1, -1].sum(), TINY):
            raise NotEstimable(_NO_NOISE)
        inverses = np.linalg.inv(factors[:, :-1, :-1])
        covariances = inverses.transpose(0, 2, 1) @ inverses * noise[:, None, None]
        return _Solution(inverses[1].T @ factors[1, -1, :-1], covariances, curvature)
