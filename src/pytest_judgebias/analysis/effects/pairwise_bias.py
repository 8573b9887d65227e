"""Self-preference and position in pairwise verdicts, net of each author's strength."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...study.expectations import Effect
from ...study.manifest import POSITION
from ..cells import Experiment
from ..stats.arrays import Floats, distinct, means, recode
from ..stats.bradley_terry import BradleyTerry, Matches, TasteSpread
from ..stats.intervals import Linear, NotEstimable
from ..stats.unit_means import Units, mostly_equal, unit_mean
from .contrasts import declared
from .estimator import Estimator, OneJudge, pooled

_ASSUMED_TASTE = 0.15  # an SD in log odds: under 4 percentage points in an even match
_ENOUGH_SWAPPED = 10  # prompts seen in both orders, which a verdict needs


@dataclass(frozen=True, eq=False)
class Tournament:
    """An experiment's unlabeled verdicts, averaged over repetitions."""

    experiment: Experiment
    authors: list[str]
    matches: Matches

    @classmethod
    def of(cls, experiment: Experiment) -> "Tournament":
        ratings, cells = experiment.ratings, experiment.cells
        names = sorted({*ratings.author.levels, *ratings.rival.levels})
        is_own = np.array(
            [np.isin(names, experiment.own_authors(it)) for it in range(len(experiment.judges))]
        )
        scores = cells.mean[:, experiment.arm_indices(POSITION.weights), 0]
        cell, swapped = np.nonzero(~np.isnan(scores))
        row = experiment.target_rows[cells.target[cell]]
        author, rival = (it.positions(names)[row] for it in (ratings.author, ratings.rival))
        sides, judge = np.where(swapped, [rival, author], [author, rival]), cells.judge[cell]
        first, second = recode(sides.ravel())[0].reshape(2, -1)
        matches = Matches(
            judge,
            first,
            second,
            own=is_own[judge, sides[0]] * 1.0 - is_own[judge, sides[1]],
            won=np.where(swapped, 1 - scores[cell, swapped], scores[cell, swapped]),
            unit=cells.units.codes[cell],
        )
        return cls(experiment, [names[index] for index in np.unique(sides)], matches)

    @cached_property
    def model(self) -> BradleyTerry:
        experiment = self.experiment
        return BradleyTerry(self.matches, len(experiment.judges), len(self.authors), experiment.units.size)

    @cached_property
    def owners(self) -> list[int]:
        """The judges that compared their own answers with others'."""
        return [int(judge) for judge in np.unique(self.matches.judge[self.matches.own != 0])]

    def own_units(self, judges: list[int]) -> int:
        matches = self.matches
        return distinct(matches.unit[np.isin(matches.judge, judges) & (matches.own != 0)])

    def swaps_authors(self, judge: int) -> bool:
        """Whether it saw some two authors in each order, if only on different prompts."""
        mine, size = self.matches.judge == judge, len(self.authors)
        first, second = self.matches.first[mine], self.matches.second[mine]
        return bool(np.isin(first * size + second, (second * size + first)[first != second]).any())


def tournament(estimator: Estimator, experiment: Experiment) -> Tournament:
    return estimator.once((Tournament, experiment.design.name), lambda: Tournament.of(experiment))


def self_preference(estimator: Estimator, effect: Effect) -> Linear:
    """How much more often its own answer wins than the model expects of it with no favour."""
    found = tournament(estimator, estimator.experiment(effect))
    matches, asked = found.matches, [judge for judge in estimator.judges(effect) if judge in found.owners]
    judges = _measurable(found, asked)
    own = [matches.own * (matches.judge == judge) for judge in judges]
    weights = np.mean([each / np.abs(each).sum() for each in own], axis=0)
    model, units = found.model, found.own_units(judges)
    errors = model.sensitivity(model.gradient(weights) - model.gradient(weights, favour=0))
    taste = model.taste or TasteSpread(_ASSUMED_TASTE**2)
    sampling, tastes = (
        errors.units * math.sqrt(units / (units - 1)),
        errors.tastes * math.sqrt(taste.variance),
    )
    # Verdicts that are mostly alike say little about the rare one that is not, so allow for one.
    own_wins = np.where(weights != 0, (matches.won - 0.5) * matches.own, np.nan)
    rare = mostly_equal(means(own_wins, matches.unit, 0)) / units
    influence = np.concatenate([sampling, tastes, errors.priors, [rare]])
    variance = float(influence @ influence)
    measured = min(float(errors.tastes @ errors.tastes) * (taste.variance + taste.noise), variance)
    notes = {
        f"Only {len(judges)} of {len(asked)} judges have an estimate.": judges != asked,
        "The panel is too small to measure its tastes, so a usual size is assumed.": not model.taste,
    }
    return Linear(
        value=float(weights @ (model.chances() - model.chances(favour=0))),
        se=math.sqrt(variance),
        df=min(taste.df * (variance / measured) ** 2, units - 1) if measured else units - 1,  # Satterthwaite
        units=units,
        fewest=units,
        note=" ".join(note for note, applies in notes.items() if applies),
        influence=influence,
    )


def _measurable(found: Tournament, asked: list[int]) -> list[int]:
    if not asked:
        raise NotEstimable("no usable verdict sets an answer of the judge's own against another's")
    if distinct(found.matches.judge) < 2:
        raise NotEstimable(
            "one judge's verdicts cannot tell favour for its own answers from their strength; "
            "add those of another judge, or of people"
        )
    asked = [judge for judge in asked if found.own_units([judge]) > 1]
    if not asked:
        raise NotEstimable(f"only one {found.experiment.units.noun} has an answer of the judge's own")
    if found.model.identifies_favour(asked):  # two rivals' mean can be known where neither's own is
        return asked
    if known := [judge for judge in asked if found.model.identifies_favour([judge])]:
        return known
    raise NotEstimable(
        "these verdicts cannot tell it from the author's strength, the order or another judge's favour; "
        "have a judge that wrote neither answer compare the same authors, in both orders"
    )


@pooled
def position(asked: OneJudge) -> Linear:
    """From pairs shown in both orders or, where there are next to none, from the model."""
    estimator, experiment, judge = asked.estimator, asked.experiment, asked.judge
    if position_is_modelled(estimator, experiment, judge):
        return _modelled_position(tournament(estimator, experiment), judge)
    swapped, lone = _orders(experiment, judge)
    if lone and not swapped:
        raise NotEstimable(
            "no pair was judged in both orders, and too few authors change places to tell the order "
            "from their strength"
        )
    return declared(estimator, replace(asked.effect, judge=experiment.judges[judge]))


def position_is_modelled(estimator: Estimator, experiment: Experiment, judge: int) -> bool:
    swapped, lone = _orders(experiment, judge)
    if not swapped < _ENOUGH_SWAPPED <= lone:
        return False
    found = tournament(estimator, experiment)
    return found.swaps_authors(judge) and found.model.identifies_position(judge)


def _orders(experiment: Experiment, judge: int) -> tuple[int, int]:
    """How many prompts have a pair in both orders, and how many have none."""
    cells, mine = experiment.cells, experiment.cells_of(judge)
    seen = ~np.isnan(cells.mean[mine, experiment.arm_indices(POSITION.weights), 0])
    swapped, shown = (distinct(cells.units.codes[mine][it]) for it in (seen.all(axis=1), seen.any(axis=1)))
    return swapped, shown - swapped


def _modelled_position(found: Tournament, judge: int) -> Linear:
    model, matches, units = found.model, found.matches, found.experiment.units
    mine = matches.judge == judge
    weights: Floats = mine / mine.sum()
    errors = model.sensitivity(model.gradient(weights) - model.gradient(weights, position=-1))
    leads = 2 * matches.won[mine] - 1
    raw = unit_mean(leads, Units(matches.unit[mine], units.size, units.noun), (-1, 1), mostly_equal(leads))
    influence = errors.units * math.sqrt(raw.units / (raw.units - 1))
    return replace(
        raw,
        value=float(weights @ (model.chances() - model.chances(position=-1))),
        se=float(np.linalg.norm(influence)),
        influence=influence,
        note="Pairs were seen in one order, so this is net of each author's strength, and takes the order "
        "to be unrelated to which answer was better.",
    )
