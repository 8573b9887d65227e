"""Least squares with two factors absorbed, so that neither needs a column for each level."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .arrays import Codes, Floats, recode, sums

_RANK_TOLERANCE = 1e-10  # of the largest eigenvalue


@dataclass(frozen=True)
class ColumnSpace:
    """What a design can and cannot tell apart."""

    basis: Floats  # columns × rank; `basis @ basis.T` inverts the cross-products
    unseen: Floats  # columns × the rest

    @classmethod
    def of(cls, cross_products: Floats) -> ColumnSpace:
        values, vectors = np.linalg.eigh(cross_products)
        kept = values > _RANK_TOLERANCE * values.max(initial=1.0)
        return cls(vectors[:, kept] / np.sqrt(values[kept]), vectors[:, ~kept])

    @property
    def rank(self) -> int:
        return int(self.basis.shape[1])

    def identifies(self, weights: Floats) -> bool:
        """Whether the data fix this weighted sum of the leading coefficients."""
        return bool(np.linalg.norm(weights @ self.unseen[: len(weights)]) < 1e-6)


class TwoWay:
    """The additive model `value ~ few + many`. Only the first factor needs a square matrix."""

    def __init__(self, few: Codes, many: Codes, weights: Floats) -> None:
        (self._few, self._rows), (self._many, self._columns) = recode(few), recode(many)
        self._weights = weights[:, None]
        table = sums(weights, self._few * self._columns + self._many, self._rows * self._columns)
        table = table.reshape(self._rows, self._columns)
        self._totals = table.sum(axis=0)[:, None]
        self._space = ColumnSpace.of(np.diag(table.sum(axis=1)) - table @ (table.T / self._totals))
        self.rank = self._columns + self._space.rank

    def effects(self, values: Floats) -> tuple[Floats, Floats]:
        """Each row's two fitted effects, for each column of `values`."""
        totals = sums((values - self._level_means(values)) * self._weights, self._few, self._rows)
        first = (self._space.basis @ (self._space.basis.T @ totals))[self._few]
        return first, self._level_means(values - first)

    def residuals(self, values: Floats) -> Floats:
        first, second = self.effects(values)
        return values - first - second

    def _level_means(self, values: Floats) -> Floats:
        level_means: Floats = sums(values * self._weights, self._many, self._columns) / self._totals
        return level_means[self._many]


@dataclass(frozen=True)
class Regression:
    space: ColumnSpace
    coefficients: Floats
    columns: Floats  # with the factors absorbed, and weighted
    residuals: Floats  # weighted
    df: int

    @classmethod
    def fit(cls, values: Floats, columns: Floats, few: Codes, many: Codes, weights: Floats) -> Regression:
        """`values ~ columns + few + many`."""
        factors = TwoWay(few, many, weights)
        absorbed = factors.residuals(np.column_stack([values, columns]))
        return cls.weighted(absorbed[:, 0], absorbed[:, 1:], weights, factors.rank)

    @classmethod
    def weighted(cls, values: Floats, columns: Floats, weights: Floats, absorbed: int = 0) -> Regression:
        """`values ~ columns`, after other terms have used up `absorbed` degrees of freedom."""
        response, design = values * np.sqrt(weights), columns * np.sqrt(weights)[:, None]
        space = ColumnSpace.of(design.T @ design)
        coefficients = space.basis @ (space.basis.T @ (design.T @ response))
        df = len(values) - absorbed - space.rank
        return cls(space, coefficients, design, response - design @ coefficients, df)

    @property
    def variance(self) -> float:
        return float(self.residuals @ self.residuals) / max(self.df, 1)

    def identifies(self, column: int) -> bool:
        return self.space.identifies(np.eye(column + 1)[column])
