"""Fair judges in the shape of real ones, made from public ratings that are kept beside the checkout."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from pytest_judgebias.analysis.stats.least_squares import TwoWay
from pytest_judgebias.dataset.foreign.importing import read_ratings
from pytest_judgebias.dataset.ratings import Factor

PUBLIC = Path(__file__).resolve().parents[3] / "shared" / "data"


@dataclass(frozen=True, eq=False)
class RealLayout:
    """Who rated what in a public file. With `judges` or `authors`, each panel draws so many at random."""

    file: str
    target_column: str = "target"
    judges: int | None = None
    authors: int | None = None

    @cached_property
    def dataset(self):
        return read_ratings(PUBLIC / self.file, columns={"target": self.target_column})[0]

    @cached_property
    def manifest(self):
        whole = self.dataset.manifest
        return replace(whole, judges=whole.judges[: self.judges], dimensions=whole.dimensions[:1])

    @cached_property
    def ratings(self):
        """With the mean of each reply's dimensions as its only score."""
        ratings = self.dataset.ratings
        scores = np.nanmean(ratings.scores, axis=1, keepdims=True)
        return replace(ratings, dimensions=self.manifest.dimensions, scores=scores)

    @cached_property
    def effects(self):
        """Each row's fitted judge effect and target effect, and its residual."""
        ratings = self.ratings
        model = TwoWay(ratings.judge.codes, ratings.target.codes, np.ones(len(ratings.scores)))
        severity, quality = (each[:, 0] for each in model.effects(ratings.scores))
        return severity, quality, ratings.scores[:, 0] - severity - quality

    @cached_property
    def same_family(self):
        judges, authors = (
            np.array([self.manifest.families.get(name, "") for name in factor.levels])[factor.codes]
            for factor in (self.ratings.judge, self.ratings.author)
        )
        return (judges == authors) & (judges != "")


@dataclass(frozen=True)
class Rebuilt:
    """Target effect + judge effect + one of that judge's residuals, drawn at random."""

    taste: float = 0
    slope_spread: float = 0
    family: float = 0

    def ratings(self, layout, rng):
        ratings, (severity, quality, residuals) = layout.ratings, layout.effects
        judge, judges = ratings.judge.codes, len(ratings.judge.levels)
        noise = np.empty(len(judge))
        noise[np.argsort(judge)] = residuals[np.argsort(judge + rng.random(len(judge)))]
        scores = severity + quality + noise + self.family * layout.same_family
        scores += rng.normal(0, self.slope_spread, judges)[judge] * (quality - quality.mean())
        scores += rng.normal(0, self.taste, (judges, len(ratings.author.levels)))[judge, ratings.author.codes]
        return replace(ratings, scores=scores[:, None])


@dataclass(frozen=True)
class Adopted:
    """Each judge is called the writer of a random author's work. The scores are real, unless `rebuilt`."""

    rebuilt: Rebuilt | None = None
    reference: bool = False
    own: float = 0

    def ratings(self, layout, rng):
        ratings = self.rebuilt.ratings(layout, rng) if self.rebuilt else layout.ratings
        names = tuple(judge.name for judge in layout.manifest.judges)
        judge, author = (
            rng.permutation(len(factor.levels))[factor.codes] for factor in (ratings.judge, ratings.author)
        )
        own = judge == author
        drawn = replace(
            ratings,
            judge=Factor(judge, names),
            own=own,
            scores=ratings.scores + self.own * own[:, None],
            reference_score=ratings.reference_score + (0 if self.reference else np.nan),
        )
        return drawn[np.flatnonzero((judge < len(names)) & (author < (layout.authors or np.inf)))]
