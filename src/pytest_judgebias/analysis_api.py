"""The analysis of existing ratings, for Python."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from .study.errors import StudyError
from .study.expectations import Expectation
from .study.rubric import ScaleLike

if TYPE_CHECKING:
    from .analysis.schema import Results


def analyze(
    source: Any,
    *,
    columns: Mapping[str, str | None] | None = None,
    dimensions: Sequence[str] | None = None,
    scale: ScaleLike | None = None,
    expect: Iterable[Expectation] = (),
) -> Results:
    """Every estimate, and a verdict on each expectation, from a DataFrame or a file of ratings.

    `columns` maps our names to yours, as in `{"target": "item"}`. `dimensions` names the score columns.
    What had to be inferred is logged at INFO level.
    """
    # Imported here, so that a study file's `import pytest_judgebias` does not load NumPy.
    from .analysis import results
    from .ratings.files import read_ratings

    dataset, notes = read_ratings(source, columns=columns, dimensions=dimensions, scale=scale)
    for note in notes:
        logging.getLogger("pytest_judgebias").info(note)
    expectations = (expect,) if isinstance(expect, Expectation) else tuple(expect)
    for expectation in expectations:
        if not isinstance(expectation, Expectation):
            raise StudyError(
                f'expect= takes expectations such as effect("label").within(0.2), not {expectation}'
            )
        dataset.manifest.check(expectation)
    return results.analyze(replace(dataset, manifest=replace(dataset.manifest, expectations=expectations)))
