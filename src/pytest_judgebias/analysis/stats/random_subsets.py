"""Whether a subset looks like a random one, of single items or of whole units."""

import numpy as np
from scipy.special import betainc

from .arrays import TINY, Codes, Floats, Mask, means, sums


def subset_p(chosen: Mask, trait: Mask, unit: Codes, stratum: Codes) -> float:
    """The two-sided chance of a count so uneven, of a trait among those chosen at random in each stratum."""
    if 2 * chosen.sum() > len(chosen):
        chosen = ~chosen
    if not chosen.any():
        return 1
    expected = means(trait * 1.0, stratum, int(stratum.max()) + 1)[stratum]
    share, seen = float(expected[chosen].mean()), float(trait[chosen].mean())
    if not TINY < share < 1 - TINY:
        return 1
    spread = (1 - chosen.mean()) * _design_effect(chosen, trait - expected, unit)
    return _binomial_p(seen, share, float(chosen.sum() / spread))


def _binomial_p(seen: float, share: float, trials: float) -> float:
    """The trials need not be whole."""
    hits, misses = seen * trials, (1 - seen) * trials
    at_least = betainc(hits, misses + 1, share) if hits else 1
    at_most = betainc(misses, hits + 1, 1 - share) if misses else 1
    return float(min(2 * min(at_least, at_most), 1))


def _design_effect(chosen: Mask, deviations: Floats, unit: Codes) -> float:
    """How much choosing items of one unit together, where they are alike, adds to the count's variance."""
    size = int(unit.max()) + 1
    counts, picks = np.bincount(unit), np.bincount(unit, chosen, size)
    mates = float(picks @ (counts - 1))
    if not mates or not deviations.any():
        return 1
    together = (picks @ (picks - 1) / mates - chosen.mean()) / (1 - chosen.mean())
    totals = sums(deviations, unit, size)
    return float(max(1 + max(together, 0) * (totals @ totals / (deviations @ deviations) - 1), 1))
