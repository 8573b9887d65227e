"""Bradley–Terry for a panel, with a tie as half a win.

The log odds that the first answer wins are

    sharpness[judge] × (strength[first] − strength[second]) + position[judge] ± favour[judge]

where the favour counts for the judge's own answer. Without the sharpness, a keen judge that is a strong
author would seem to favour itself, and so would a blunt one that is a weak author.
"""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from .arrays import TINY, Codes, Floats, distinct, indicators, recode, sums
from .least_squares import ColumnSpace

_SHARPNESS_SD = 0.5  # around 1. It counts as error where the data cannot measure a judge's sharpness
_VAGUE_SD = 5.0  # of the other terms, which keeps them finite where one side always wins
_MOST_ROUNDS, _SETTLED = 12, 1e-3
_MOST_BLOCKS = 200  # of prompts, which are plenty to measure the noise in the tastes
_LEAST_TASTE_DF = 3


@dataclass(frozen=True)
class Matches:
    """One verdict each."""

    judge: Codes
    first: Codes  # the authors, in the order shown
    second: Codes
    own: Floats  # 1 where only the first answer is the judge's own, −1 where only the second is, else 0
    won: Floats  # by the first
    unit: Codes


@dataclass(frozen=True)
class Sensitivity:
    """How a function of the fit responds to each independent source of error."""

    units: Floats
    priors: Floats
    tastes: Floats  # to one unit of log odds in a judge's taste for an author


@dataclass(frozen=True)
class TasteSpread:
    """The variance of the judges' tastes for authors, in log odds."""

    variance: float
    noise: float = 0  # what the prompts add to it, which was taken off
    df: float = np.inf


class BradleyTerry:
    def __init__(self, matches: Matches, judges: int, authors: int, units: int) -> None:
        self.matches, self._judges, self._authors, self._units = matches, judges, authors, units
        # Verdicts of one judge on the same two authors, in the same order, are one cell of the fit.
        keys = (matches.judge * authors + matches.first) * authors + matches.second
        _, sample, self._cell = np.unique(keys, return_index=True, return_inverse=True)
        self._judge, self._first = matches.judge[sample], matches.first[sample]
        self._second, self._own = matches.second[sample], matches.own[sample]
        self._count = np.bincount(self._cell).astype(np.float64)
        self._positions, self._favours, self._sharpness = (
            slice(authors + index * judges, authors + (index + 1) * judges) for index in range(3)
        )
        self._prior_sd = np.full(authors + 3 * judges, _VAGUE_SD)
        self._prior_sd[self._sharpness] = _SHARPNESS_SD
        self._terms = np.zeros(len(self._prior_sd))
        self._fit()
        fitted = expit(self._logits)
        self._information = self._count * fitted * (1 - fitted)
        curvature = self._columns.T @ (self._columns * self._information[:, None])
        self._covariance = np.linalg.inv(curvature + np.diag(self._prior_sd**-2))
        left = max(len(self._cell) - float(np.sum(self._covariance * curvature)), 1)
        self._residuals = (matches.won - fitted[self._cell]) * np.sqrt(len(self._cell) / left)

    def identifies_position(self, judge: int) -> bool:
        return self._identifies(self._positions.start + np.array([judge]))

    def identifies_favour(self, judges: list[int]) -> bool:
        """Their mean favour, that is."""
        return self._identifies(self._favours.start + np.array(judges))

    def chances(self, position: Floats | float = 1, favour: Floats | float = 1) -> Floats:
        """That the first answer wins each match, were these terms multiplied so, for all judges or each."""
        changes = (self._factors(position, favour) - 1) * self._terms
        return np.asarray(expit(self._logits + self._columns @ changes))[self._cell]

    def gradient(self, weights: Floats, position: float = 1, favour: float = 1) -> Floats:
        """Of `weights @ chances(position, favour)`."""
        chances = self.chances(position, favour)
        by_cell = sums(weights * chances * (1 - chances), self._cell, len(self._count))
        return (by_cell @ self._columns) * self._factors(position, favour)

    def sensitivity(self, gradient: Floats) -> Sensitivity:
        direction = self._covariance @ gradient
        leverage = self._columns @ direction
        return Sensitivity(
            units=sums(leverage[self._cell] * self._residuals, self.matches.unit, self._units),
            priors=direction / self._prior_sd,
            tastes=self._by_taste(leverage * self._information),
        )

    def round_robin(self) -> Floats | None:
        """Each author's win rate against all the others, with no position or favour, if the data fix it."""
        each = np.eye(self._authors)
        if not all(self._space.identifies(other - each[0]) for other in each[1:]):
            return None
        strength = self._terms[: self._authors]
        sharpness = 1 + self._terms[self._sharpness][np.unique(self._judge)]
        wins = np.mean([expit(keen * (strength[:, None] - strength)) for keen in sharpness], axis=0)
        return np.asarray((wins.sum(axis=1) - 0.5) / (self._authors - 1))

    @cached_property
    def taste(self) -> TasteSpread | None:
        """What the fit leaves over in each judge's view of each author, if the panel is large enough."""
        from scipy.sparse import coo_array, diags

        cells, size = np.arange(len(self._count)), self._judges * self._authors
        places = np.tile(cells, 2), np.concatenate(self._taste_codes)
        sides = coo_array((np.repeat([1.0, -1.0], len(cells)), places), (len(cells), size)).tocsc()
        sides = sides[:, np.flatnonzero(abs(sides).T @ self._information > TINY)]
        weighted = diags(self._information) @ sides
        shared, alone = weighted.T @ self._columns, (weighted.T @ sides).toarray()
        absorbed, scale = shared @ self._covariance, np.diag(alone) ** -0.5
        left = (alone - absorbed @ shared.T) * scale[:, None]
        df = float(np.trace(left * scale)) * (self._authors - 1) / self._authors
        block, blocks = recode(recode(self.matches.unit)[0] % _MOST_BLOCKS)
        if df < _LEAST_TASTE_DF - 0.5 or blocks < 2:
            return None
        by_block = coo_array((self._residuals, (block, self._cell)), (blocks, len(cells))).tocsr()
        misfits = ((by_block @ sides).toarray() - (by_block @ self._columns) @ absorbed.T) * scale
        total = float(np.sum(misfits.sum(axis=0) ** 2) / np.sum(left**2))
        noise = float(blocks * np.sum(misfits.var(axis=0, ddof=1)) / np.sum(left**2))
        return TasteSpread(max(total - noise, 0), noise, df)

    @cached_property
    def _taste_codes(self) -> tuple[Codes, Codes]:
        start = self._judge * self._authors
        return start + self._first, start + self._second

    def _by_taste(self, values: Floats) -> Floats:
        first, second = (sums(values, side, self._judges * self._authors) for side in self._taste_codes)
        return first - second

    @cached_property
    def _space(self) -> ColumnSpace:
        columns = self._linearized(np.zeros(len(self._terms)))[0][:, : self._sharpness.start]
        return ColumnSpace.of(columns.T @ columns)

    def _identifies(self, terms: Codes) -> bool:
        return self._space.identifies(np.bincount(terms).astype(np.float64))

    def _factors(self, position: Floats | float, favour: Floats | float) -> Floats:
        factors = np.ones(len(self._terms))
        factors[self._positions], factors[self._favours] = position, favour
        return factors

    def _linearized(self, terms: Floats) -> tuple[Floats, Floats]:
        """The columns and the offset of the logistic regression that matches the model near `terms`."""
        judge, extra = indicators(self._judge, self._judges), terms[self._sharpness][self._judge]
        versus = indicators(self._first, self._authors) - indicators(self._second, self._authors)
        lead = terms[self._first] - terms[self._second]
        columns = versus * (1 + extra)[:, None], judge, judge * self._own[:, None], judge * lead[:, None]
        return np.hstack(columns), -extra * lead

    def _fit(self) -> None:
        """Each prior enters as one more cell, of ties."""
        from statsmodels.genmod.families import Binomial
        from statsmodels.genmod.generalized_linear_model import GLM
        from statsmodels.tools.sm_exceptions import PerfectSeparationWarning

        size = len(self._terms)
        rates = np.concatenate([sums(self.matches.won, self._cell, 0) / self._count, np.full(size, 0.5)])
        weights = np.concatenate([self._count, 4 / self._prior_sd**2])
        self._logits = np.zeros(len(self._count))
        for _ in range(_MOST_ROUNDS if distinct(self._judge) > 1 else 1):
            self._columns, offset = self._linearized(self._terms)
            model = GLM(
                rates,
                np.vstack([self._columns, np.eye(size)]),
                Binomial(),
                offset=np.pad(offset, (0, size)),
                var_weights=weights,
                hasconst=False,
            )
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", PerfectSeparationWarning)  # it also means a perfect fit
                self._terms = model.fit(self._terms, tol=_SETTLED, wls_method="qr").params
            earlier, self._logits = self._logits, offset + self._columns @ self._terms
            if np.abs(expit(self._logits) - expit(earlier)).max() < _SETTLED:
                break
