"""Ratings as they stand, and as they would be without a bias that was estimated from them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ...study.expectations import Effect
from ..cells import Experiment
from ..effects.estimator import Estimator
from ..effects.favour_scores import favour_scores
from ..effects.length_bias import doublings
from ..effects.pairwise_bias import tournament
from ..stats.arrays import TINY, Floats, Mask, mean, means
from ..stats.intervals import NotEstimable
from .cue_impact import lowest_pass
from .impact_schema import Flips, Standing
from .standings import standings


@dataclass(frozen=True)
class Removal:
    """Of some effects on one dimension of one experiment, for one judge or for all."""

    estimator: Estimator
    effects: Sequence[Effect]

    @property
    def experiment(self) -> Experiment:
        return self.estimator.experiment(self.effects[0])

    @property
    def judges(self) -> list[int]:
        return self.estimator.judges(self.effects[0])

    def size(self, effect: Effect, judge: int) -> float:
        """The judge's own estimate. Of rivals only the mean may be known, which then serves for each."""
        each = [self._value(replace(effect, judge=name)) for name in self.experiment.judges]
        pooled = all(value is None for value in each)
        return (self._value(replace(effect, judge=None)) if pooled else each[judge]) or 0

    def _value(self, effect: Effect) -> float | None:
        with suppress(NotEstimable):
            return self.estimator.get(effect).value
        return None


class FromScores(Removal):
    def ranking(self) -> list[Standing]:
        (scores, bias, chosen), names = self._scores(), self.experiment.ratings.author.levels
        author = self.experiment.cells.author[chosen]
        raw, fair = (means(each, author, len(names)) for each in (scores, scores - bias))
        return standings(names, raw, np.clip(fair, self.experiment.scale.low, self.experiment.scale.high))

    def flips(self) -> Flips | None:
        """A bias under one step still carries some scores over the mark, so each stands for a range."""
        (scores, bias, _), mark = self._scores(), lowest_pass(self.experiment, self.judges[0])
        if mark is None:
            return None
        scale, passes = self.experiment.scale, scores >= mark
        if scale.graded:
            # The scores that the judge gives on either side of the mark, which are no more than a step off.
            above = min(scores[passes].min(initial=scale.high), mark + self.experiment.step)
            below = scores[~passes].max(initial=above - self.experiment.step)
            chance = np.clip((scores - bias - below) / max(above - below, TINY), 0, 1)
            up, down = np.sum(1 - chance[passes]), np.sum(chance[~passes])
        else:  # the bias is itself a change in the pass rate
            up, down = (
                min(
                    bias[bias * sign > 0].sum() * sign / (scale.high - scale.low), side[bias * sign > 0].sum()
                )
                for sign, side in ((1, passes), (-1, ~passes))
            )
        return Flips(decisions=len(scores), up=round(up), down=round(down), estimated=True)

    def _scores(self) -> tuple[Floats, Floats, Mask]:
        """The unlabeled scores, the bias in each, and which cells they are."""
        experiment, cells = self.experiment, self.experiment.cells
        scores = experiment.unlabeled(experiment.column(self.effects[0].dimension))
        chosen = np.isin(cells.judge, self.judges) & ~np.isnan(scores)
        bias = np.zeros(len(scores))
        for effect in self.effects:
            sizes = np.zeros(len(experiment.judges))
            sizes[self.judges] = [self.size(effect, judge) for judge in self.judges]
            bias += sizes[cells.judge] * self._dose(effect)
        return scores[chosen], bias[chosen], chosen

    def _dose(self, effect: Effect) -> Floats:
        """How much of the bias each cell has. Length counts from that of the typical work."""
        cells = self.experiment.cells
        if effect.name == "length_bias":
            length = doublings(self.experiment)
            return np.nan_to_num(length[cells.target] - mean(length))
        scores, size = favour_scores(self.estimator, effect), len(self.experiment.ratings.target.levels)
        favoured = (scores.judge * size + scores.target)[scores.favoured]
        return np.isin(cells.judge * size + cells.target, favoured) * 1.0


class FromVerdicts(Removal):
    def ranking(self) -> list[Standing]:
        found, (won, bias, chosen) = tournament(self.estimator, self.experiment), self._wins()
        author = np.append(found.matches.first[chosen], found.matches.second[chosen])
        raw, fair = (means(np.append(it, 1 - it), author, len(found.authors)) for it in (won, won - bias))
        return standings(found.authors, raw, np.clip(fair, 0, 1))

    def round_robin(self) -> list[Standing]:
        """The panel's ranking, also net of whom each author happened to meet, where the data allow."""
        found, ranking = tournament(self.estimator, self.experiment), self.ranking()
        if (rates := found.model.round_robin()) is None:
            return ranking
        raw = {row["author"]: row["score"] for row in ranking}
        return standings(found.authors, np.array([raw.get(name, np.nan) for name in found.authors]), rates)

    def flips(self) -> Flips:
        (_, bias, chosen), matches = self._wins(), tournament(self.estimator, self.experiment).matches
        if self.effects[0].name == "self_preference":
            bias = (bias * matches.own[chosen])[matches.own[chosen] != 0]
        net = round(float(bias.sum()))
        return Flips(decisions=len(bias), up=max(net, 0), down=max(-net, 0), estimated=True)

    def _wins(self) -> tuple[Floats, Floats, Mask]:
        """The first answer's wins, the bias in each, and which verdicts they are."""
        found = tournament(self.estimator, self.experiment)
        kept = {name: np.ones(len(self.experiment.judges)) for name in ("position", "self_preference")}
        for effect in self.effects:
            kept[effect.name][[judge for judge in self.judges if self.size(effect, judge)]] = 0
        bias = found.model.chances() - found.model.chances(kept["position"], kept["self_preference"])
        chosen = np.isin(found.matches.judge, self.judges)
        return found.matches.won[chosen], bias[chosen], chosen


def removal(estimator: Estimator, effects: Sequence[Effect]) -> FromScores | FromVerdicts:
    return (FromVerdicts if estimator.experiment(effects[0]).design.compares else FromScores)(
        estimator, effects
    )
