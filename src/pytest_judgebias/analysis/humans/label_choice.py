"""Signs that the targets with a human label were not chosen at random."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..stats.arrays import Codes, Mask, recode
from ..stats.random_subsets import subset_p
from .judged_targets import JudgedTargets, PeopleScores

_FALSE_ALARMS = 0.005  # over all the traits
_QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.9)
_MOST_AUTHORS = 50  # the most prolific are checked


@dataclass(frozen=True)
class Imbalance:
    p: float
    trait: str  # completes "42% of the labeled targets ..."
    labeled: float
    rest: float

    def __str__(self) -> str:
        return (
            f"the human labels are no random sample: {self.labeled:.0%} of the targets with one "
            f"{self.trait}, against {self.rest:.0%} of the rest"
        )


def imbalance(people: PeopleScores, *, within_authors: bool = False) -> Imbalance | None:
    """The clearest difference between labeled targets and the rest, if chance cannot explain it.

    `within_authors` allows for labeling more of one author's work than of another's.
    """
    experiment, found = people.experiment, []
    for judge in experiment.present:
        for dimension in experiment.dimensions[: None if experiment.dimensions[2:] else 1]:
            targets = people.of(judge, dimension)
            if targets.labeled.all() or not targets.labeled.any():
                continue
            whose = experiment.judges[judge] + (
                "" if dimension == experiment.dimensions[0] else f" on {dimension}"
            )
            traits = list(_of_scores(targets, whose))
            if dimension == experiment.dimensions[0] and not within_authors:
                traits += _of_authors(targets, experiment.ratings.author.levels)
            strata = recode(targets.author)[0] * within_authors
            found += [_compare(targets, name, trait, strata) for name, trait in traits]
    tests = len({each.trait for each in found})  # judges who share their targets repeat the authors' tests
    worst = min(found, key=lambda each: each.p, default=None)
    return worst if worst and worst.p * tests < _FALSE_ALARMS else None


def _compare(targets: JudgedTargets, name: str, trait: Mask, strata: Codes) -> Imbalance:
    labeled = targets.labeled
    p = subset_p(labeled, trait, recode(targets.units.codes)[0], strata)
    return Imbalance(p, name, float(trait[labeled].mean()), float(trait[~labeled].mean()))


def _of_scores(targets: JudgedTargets, judge: str) -> Iterator[tuple[str, Mask]]:
    """Low or high scores, and middling ones: people label failures, or the cases that seem doubtful."""
    score = targets.score
    known = score[~np.isnan(score)]
    if not len(known):
        return
    cuts = np.unique(np.quantile(known, _QUANTILES, method="lower"))
    below_top = known[known < known.max()]
    cuts = np.unique(np.minimum(cuts, below_top.max())) if len(below_top) else cuts[:0]
    for cut in cuts:
        yield f"got {cut:.3g} or less from {judge}", score <= cut
    low, high = np.quantile(known, (0.25, 0.75), method="nearest")
    if cuts[1:].size:
        yield f"got {low:.3g} to {high:.3g} from {judge}", (low <= score) & (score <= high)


def _of_authors(targets: JudgedTargets, names: tuple[str, ...]) -> Iterator[tuple[str, Mask]]:
    authors, counts = np.unique(targets.author, return_counts=True)
    for author in authors[np.argsort(-counts, kind="stable")[:_MOST_AUTHORS]] if authors[1:].size else ():
        yield f"are by {names[author] or 'no named author'}", targets.author == author
