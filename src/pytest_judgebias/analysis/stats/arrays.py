"""Array types, and sums and means by group."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, SupportsFloat

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

Floats = NDArray[np.floating[Any]]
Codes = NDArray[np.intp]
Mask = NDArray[np.bool_]

TINY = 1e-9  # below this, a difference between scores is rounding error


@contextmanager
def one_thread() -> Iterator[None]:
    """Our matrices are small. On a busy machine, BLAS threads wait on each other and take far longer."""
    with threadpool_limits(1, user_api="blas"):
        yield


def recode(codes: Codes) -> tuple[Codes, int]:
    """The same groups, numbered from 0 with no gaps, and how many there are."""
    levels, dense = np.unique(codes, return_inverse=True)
    return dense, len(levels)


def distinct(codes: Codes) -> int:
    return int(np.count_nonzero(np.bincount(codes)))


def sums(values: Floats, groups: Codes, size: int) -> Floats:
    """Each group's total, for one column or several."""
    if values.ndim == 1:
        return np.bincount(groups, values, size).astype(np.float64)
    totals = np.empty((size, values.shape[1]))
    for column in range(values.shape[1]):
        totals[:, column] = np.bincount(groups, values[:, column], size)
    return totals


def ratio(top: Floats, bottom: Floats | Codes) -> Floats:
    """NaN where `bottom` is not above zero."""
    quotient: Floats = top / np.where(bottom > 0, bottom, np.nan)
    return quotient


def means(values: Floats, groups: Codes, size: int) -> Floats:
    """Each group's mean of the values that are not NaN, or NaN where it has none."""
    known = ~np.isnan(values)
    return ratio(sums(np.where(known, values, 0), groups, size), sums(known * 1.0, groups, size))


def row_means(values: Floats) -> Floats:
    known = ~np.isnan(values)
    return ratio(np.where(known, values, 0).sum(axis=1), known.sum(axis=1))


def mean(values: Floats) -> float:
    return float(row_means(values.reshape(1, -1))[0])


def indicators(groups: Codes, size: int) -> Floats:
    """One column for each group. A row whose group is negative is all zeros."""
    columns: Floats = np.equal(groups[:, None], np.arange(size)).astype(np.float64)
    return columns


def json_number(number: SupportsFloat) -> float | None:
    """A number for JSON. Ten digits drop the noise in which machines differ."""
    return float(f"{float(number):.10g}") + 0.0 if math.isfinite(number) else None


def finite(number: SupportsFloat) -> float:
    """A number for JSON, where it cannot be NaN."""
    written = json_number(number)
    assert written is not None
    return written
