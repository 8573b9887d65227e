"""The unlabeled scores that bear on a judge's favour for its own work, or for its family's."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Literal

import numpy as np

from ...study.expectations import Effect
from ..cells import Experiment
from ..stats.arrays import TINY, Codes, Floats, Mask, distinct
from ..stats.intervals import NotEstimable
from ..stats.least_squares import Regression
from .contrasts import NO_OWN_TARGET
from .estimator import Estimator
from .human_agreement import chosen_by_score

Split = Literal["pooled", "judge", "family"]

CONFOUNDED = "the design cannot tell it apart from the judge's severity and the author's quality"

_NO_FAMILY_TARGET = "no usable score is for a target by another model of the judge's family"


def family_names(experiment: Experiment) -> list[str]:
    return sorted(set(experiment.manifest.families.values()) - {"", "unknown"})


def favour_scores(estimator: Estimator, effect: Effect) -> FavourScores:
    """Those of the whole panel, whichever judge the effect is about."""
    experiment, by_family = estimator.experiment(effect), estimator.meaning(effect).of_families
    column, judges = experiment.column(effect.dimension), estimator.judges(replace(effect, judge=None))
    key = (FavourScores, experiment.design.name, column, by_family, tuple(judges))

    def gather() -> FavourScores:
        scores = FavourScores.of(experiment, column, by_family, judges)
        uneven = chosen_by_score(estimator, experiment)
        if not uneven:
            return scores
        return replace(scores, reference=np.full_like(scores.reference, np.nan), unused_reference=str(uneven))

    return estimator.once(key, gather)


@dataclass(frozen=True, eq=False)
class FavourScores:
    """One score for each judge and target."""

    scores: Floats
    reference: Floats
    judge: Codes
    target: Codes
    author: Codes
    named: Mask  # whether the author is known
    unit: Codes
    family: Codes  # the judge's
    favoured: Mask
    by_family: bool
    unused_reference: str = ""  # why, where there is one

    @classmethod
    def of(cls, experiment: Experiment, column: int, by_family: bool, judges: list[int]) -> FavourScores:
        cells, scores = experiment.cells, experiment.unlabeled(column)
        authors = experiment.ratings.author.levels
        code = {family: index for index, family in enumerate(family_names(experiment))}

        def families(names: tuple[str, ...]) -> Codes:
            return np.array(
                [code.get(experiment.manifest.families.get(name, ""), -1) for name in names], np.intp
            )

        judge_family, author_family = (
            families(experiment.judges)[cells.judge],
            families(authors)[cells.author],
        )
        kept = ~np.isnan(scores) & np.isin(cells.judge, judges)
        if by_family:  # a judge's own work is left out, so that self-preference is not counted twice
            kept &= (judge_family >= 0) & (author_family >= 0) & ~cells.own
        return cls(
            scores=scores,
            reference=cells.reference,
            judge=cells.judge,
            target=cells.target,
            author=cells.author,
            named=np.array([name != "" for name in authors], np.bool_)[cells.author],
            unit=cells.units.codes,
            family=judge_family,
            favoured=judge_family == author_family if by_family else cells.own,
            by_family=by_family,
        )._only(kept)

    @cached_property
    def panel_size(self) -> int:
        """The number of judges or that of known authors, whichever is smaller."""
        return min(distinct(self.judge[self.named]), distinct(self.author[self.named]))

    def with_authors(self) -> FavourScores:
        return self._only(self.named)

    def groups(self, split: Split) -> Codes:
        """The coefficient that each score informs, or −1."""
        group = 0 if split == "pooled" else self.judge if split == "judge" else self.family
        return np.where(self.favoured, group, -1)

    def require(self, chosen: Mask) -> None:
        if not chosen.any():
            raise NotEstimable(_NO_FAMILY_TARGET if self.by_family else NO_OWN_TARGET)

    def support(self, chosen: Mask, fit: Regression, group: int) -> tuple[int, int]:
        """How many units there are, and how many targets among the chosen scores, if the fit can use them."""
        self.require(chosen)
        if fit.df < 1 or not fit.identifies(group):
            raise NotEstimable(CONFOUNDED)
        if fit.variance < TINY**2:
            raise NotEstimable(
                "the model fits the scores exactly, which leaves no noise to measure its error by"
            )
        return distinct(self.unit), distinct(self.target[chosen])

    def _only(self, kept: Mask) -> FavourScores:
        self.require(self.favoured[kept])
        columns = (
            field.name for field in fields(self) if field.name not in ("by_family", "unused_reference")
        )
        return replace(self, **{name: getattr(self, name)[kept] for name in columns})
