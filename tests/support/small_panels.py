"""Simulated panels whose first judge, or first family, is unlike the rest."""

from dataclasses import dataclass

import numpy as np

from .panels import World


@dataclass(frozen=True)
class UnevenWorld(World):
    slopes: tuple[float, ...] = ()  # each judge's
    first_lead: float = 0  # the first author's, in quality
    first_own: float = 0
    first_family: float = 0

    def _worth(self, layout, rng):
        quality, worth = super()._worth(layout, rng)
        writer, slopes = np.arange(layout.targets) % layout.authors, np.array(self.slopes or [1])[:, None]
        lead = self.first_lead * (writer == 0)
        worth += (slopes - 1) * quality + slopes * lead
        worth[0] += self.first_own * (writer == 0)
        worth[: layout.family_size] += self.first_family * (writer < layout.family_size)
        return quality + lead, worth


STEEP_AND_BEST = UnevenWorld(author=0.2, target=0.6, slopes=(1.3, 0.85, 0.85), first_lead=1)
