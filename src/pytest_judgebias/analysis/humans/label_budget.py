"""How many human labels it takes to know a corrected mean to a wanted precision."""

import math
from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..stats.arrays import TINY, mean, recode, sums
from ..stats.intervals import NotEstimable, critical
from .corrections import Correction

_ENOUGH_TO_MEASURE = 20  # labels; with fewer, their spread is assumed
_FEWEST = 10


@dataclass(frozen=True)
class LabelBudget:
    """With n labels, the variance is `residual × (1/n − 1/targets) + floor`."""

    targets: int
    residual: float
    floor: float  # with every target labeled, since the targets are a sample too
    measured: bool

    def precision(self, labels: int, alpha: float = 0.025) -> float:
        variance = self.residual * (1 / labels - 1 / self.targets) + self.floor
        return critical(max(labels - 2, 1), alpha) * math.sqrt(variance)

    def labels(self, precision: float, alpha: float = 0.025) -> int | None:
        """None where labeling every target would not do."""
        counts = range(min(_FEWEST, self.targets), self.targets + 1)
        first = bisect_left(counts, True, key=lambda count: self.precision(count, alpha) <= precision)
        return counts[first] if first < len(counts) else None


def budget(correction: Correction, author: str | None, *, trust_labels: bool) -> LabelBudget:
    places = correction.groups[author]
    truth, size = correction.truth[places], len(places)
    labels = truth[~np.isnan(truth)]
    if trust_labels and len(labels) >= _ENOUGH_TO_MEASURE and np.ptp(labels) > TINY:
        with suppress(NotEstimable):
            found = correction.estimate(author)
            floor = found.se**2 - found.residual_variance * (1 / len(labels) - 1 / size)
            return LabelBudget(
                size, found.residual_variance, max(floor, float(labels.var(ddof=1)) / size), True
            )
    # Cautiously: the judge is no help, and people use the scale widely.
    (low, high), predictions = correction.limits, correction.predictions[places]
    deviations = np.nan_to_num(predictions - mean(predictions))
    span = high - low if math.isfinite(high) else float(np.ptp(deviations))
    spread = max(float(deviations.var()), (span / (2 if span == 1 else 4)) ** 2)
    by_unit = sums(deviations, *recode(correction.targets.units.codes[places]))
    clustering = max(float(by_unit @ by_unit) / max(float(deviations @ deviations), TINY), 1)
    return LabelBudget(size, spread, spread * clustering / size, False)
