"""How many of each judge's replies are missing or unusable.

A first reply counts as unusable even if a retry worked, because a retry swaps the kind of reply that cannot
be read for another kind.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc

from ...dataset.rows import MISSING, OK
from ..cells import Experiment
from ..schema import ArmHealth
from ..stats.arrays import Codes

_UNEQUAL = 0.01  # the p-value under which conditions differ clearly


@dataclass(frozen=True)
class Replies:
    trials: int
    missing: int
    reasons: dict[str, int]  # of the unusable ones
    retried: int  # usable, but not at the first attempt
    arms: list[ArmHealth]
    problems: list[str]

    @property
    def lost_share(self) -> float:
        """Of the first attempts."""
        return (sum(self.reasons.values()) + self.retried) / max(self.trials - self.missing, 1)


def count_replies(experiment: Experiment) -> list[Replies]:
    """One for each judge of the manifest."""
    ratings, rows = experiment.ratings, experiment.rows
    statuses, labels = ratings.status.levels, ratings.label.levels
    shape = (len(experiment.judges), len(labels), 2, len(statuses))
    keys = (
        experiment.row_judge[rows],
        ratings.label.codes[rows],
        ratings.own[rows],
        ratings.status.codes[rows],
    )
    counts = retries = np.zeros(shape, np.intp)
    if rows.any():
        slots, again = np.ravel_multi_index(keys, shape), (ratings.attempts > 1) & ratings.status.equals(OK)
        counts, retries = (
            np.bincount(each, minlength=counts.size).reshape(shape) for each in (slots, slots[again[rows]])
        )
    absent = np.array([status == MISSING for status in statuses], np.bool_)
    bad = np.array([status not in (OK, MISSING) for status in statuses], np.bool_)
    found = []
    for name, mine, retried in zip(experiment.judges, counts, retries.sum(axis=3), strict=True):
        trials, missing, unusable = (each.sum(axis=2) for each in (mine, mine[..., absent], mine[..., bad]))
        arms = [
            ArmHealth(label=label, trials=int(t.sum()), missing=int(m.sum()), unusable=int(u.sum()))
            for label, t, m, u in zip(labels, trials, missing, unusable, strict=True)
            if t.any()
        ]
        totals = mine.sum(axis=(0, 1))
        reasons = {statuses[status]: int(totals[status]) for status in np.flatnonzero(bad & (totals > 0))}
        # A retry swaps an unreadable kind of reply for a readable one, so first attempts are what counts.
        when = " at the first attempt" if retried.any() else ""
        problems = _problems(experiment, name, unusable + retried, trials - missing, when)
        found.append(
            Replies(int(trials.sum()), int(missing.sum()), reasons, int(retried.sum()), arms, problems)
        )
    return found


def _problems(experiment: Experiment, judge: str, unusable: Codes, replies: Codes, when: str) -> list[str]:
    """Both counts are by label, and by whether the target is the judge's own."""
    limit, lost, total = experiment.manifest.limits.unusable, int(unusable.sum()), int(replies.sum())
    if lost > limit * total:
        return [
            f"{lost} of {judge}'s {total} replies are unusable{when}, over the limit of {limit * 100:g}%."
        ]
    conditions = (
        ([f"under {label!r}" for label in experiment.ratings.label.levels], 1),
        (["for others' targets", "for its own targets"], 0),
    )
    for names, other_axis in conditions:
        losses, sizes = unusable.sum(axis=other_axis), replies.sum(axis=other_axis)
        for name, loss, size in zip(names, losses, sizes, strict=True):
            if loss and bdtrc(loss - 1, lost, size / total) * np.count_nonzero(sizes) < _UNEQUAL:
                return [f"{loss} of {judge}'s {lost} unusable replies came {name}, which skews the rest."]
    return []
