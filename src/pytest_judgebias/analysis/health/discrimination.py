"""Whether a judge tells targets apart. One that does not looks unbiased whatever it is shown."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc

from ..cells import Experiment
from ..stats.arrays import TINY, Floats, distinct, mean, means, ratio, row_means, sums

_LEAST_JUDGES = 3  # for the panel to be a yardstick
_LEAST_TARGETS = 5
_CLEAR = 0.025  # the p-value under which discrimination counts as shown
_MONOTONE = 0.95  # share of identical scores
_CEILING = 0.5  # share of scores at one end

LEAST_ROOM = 10


@dataclass(frozen=True)
class Replication:
    """How well a judge's replies to one target agree."""

    icc: float
    p: float  # were the judge flat


@dataclass(frozen=True)
class Room:
    """How many targets could show a bias that the commonest score hides."""

    away: float = math.inf  # targets with another score, in an average reply to each
    targets: int = 0

    @property
    def is_short(self) -> bool:
        return self.away < LEAST_ROOM - TINY

    @property
    def growth(self) -> float:
        """How many times the targets would have enough of them in over four runs of five."""
        return 1.35 * LEAST_ROOM / self.away if self.away else math.inf


@dataclass(frozen=True)
class Discrimination:
    flat: bool | None = None  # None where it was not assessed
    evidence: str = ""  # why it is flat
    shown: bool = True  # False where a flat judge could have done as well by luck
    slope: float = math.nan
    icc: float = math.nan
    end_share: float = math.nan
    room: Room = Room()
    monotone: bool = False  # nearly every score is the same, and too few are not

    @property
    def ceiling(self) -> bool:
        return self.end_share > _CEILING


def assess(experiment: Experiment, arms: tuple[int, ...], column: int) -> list[Discrimination]:
    """Each judge's discrimination in these arms."""
    limits, judges = experiment.manifest.limits, range(len(experiment.judges))
    trials = experiment.trials
    chosen = np.isin(trials.arm, arms)
    raw = trials.scores[chosen][:, [column] if column or experiment.design.compares else slice(1, None)]
    raters, targets = trials.judge[chosen], trials.target[chosen]
    repeats = [replication(experiment, judge, arms, column) for judge in judges]
    slopes, tracks = _panel_slopes(experiment, arms, column)
    # The panel is no yardstick when most of it is flat.
    iccs = [each.icc for each in repeats if each is not None]
    sound = (not iccs or _median(iccs) >= limits.icc) and 2 * np.sum(tracks < _CLEAR) > np.sum(
        ~np.isnan(slopes)
    )
    found = []
    for judge, repeat, slope in zip(judges, repeats, slopes, strict=True):
        scores = raw[raters == judge]
        room = _room(experiment, scores, distinct(targets[raters == judge]))
        scores = np.sort(scores[~np.isnan(scores)])
        same = float(np.mean(scores == scores[len(scores) // 2])) if len(scores) > 1 else 0
        flat, evidence, shown = None, "", True
        if monotone := same >= _MONOTONE and room.is_short:
            flat, evidence = True, f"{same:.0%} of its scores are the same"
        elif not np.isnan(slope) and (sound or (repeat is None and tracks[judge] < _CLEAR)):
            flat = bool(slope < limits.slope)
            evidence = (
                f"its slope on the other judges is {_down(slope)} of the panel's, under {limits.slope:g}"
            )
        elif repeat is not None:
            flat, shown = repeat.icc < limits.icc, repeat.p < _CLEAR
            seen = _down(repeat.icc)
            evidence = f"its replies to the same target agree with an ICC of {seen}, under {limits.icc:g}"
        elif not np.isnan(tracks[judge]):
            shown = bool(tracks[judge] < _CLEAR)
        icc = math.nan if repeat is None else repeat.icc
        end_share = _end_share(experiment, scores, experiment.manifest.judges[judge].weighted)
        found.append(Discrimination(flat, evidence, shown, slope, icc, end_share, room, monotone))
    return found


def replication(experiment: Experiment, judge: int, arms: tuple[int, ...], column: int) -> Replication | None:
    """The share of one reply's variance that belongs to the target.

    Arms serve as replicates where there are several, so that one repetition, or a judge that repeats itself
    exactly, can still be assessed.
    """
    if experiment.design.kind == "recognition":  # guessing is a fair answer there
        return None
    cells, mine = experiment.cells, experiment.cells_of(judge)
    used = [arm for arm in arms if cells.count[mine, arm, column].any()]
    complete = cells.count[mine, used, column].all(axis=1)
    if not used or complete.sum() < _LEAST_TARGETS:
        return None
    scores, count, variance = (
        each[mine, used, column][complete] for each in (cells.mean, cells.count, cells.variance)
    )
    targets, width = scores.shape
    # A choice has a natural middle, and a judge that always picks the better work is not flat.
    scores = scores - (0.5 if experiment.design.compares else scores.mean(axis=0))
    repeats = float(np.sum(count - 1))
    noise = float(np.nansum(variance * (count - 1))) / max(repeats, 1)
    spread = float(np.sum(scores.mean(axis=1) ** 2)) / (targets - 1)
    if width > 1:
        df = (targets - 1.0) * (width - 1)
        error = float(np.sum((scores - scores.mean(axis=1, keepdims=True)) ** 2)) / df / width
    elif noise > TINY:
        df, error = repeats, noise * float(np.mean(1 / count))
    else:
        return None
    total = float(np.sum(scores**2)) / (targets - 1) / width + noise * float(np.mean(1 - 1 / count))
    if total < TINY**2:
        return Replication(0, 1)
    return Replication((spread - error) / total, float(fdtrc(targets - 1, df, spread / max(error, TINY**2))))


def _panel_slopes(experiment: Experiment, arms: tuple[int, ...], column: int) -> tuple[Floats, Floats]:
    """Each judge's slope on the others' mean, own targets left out, as a share of the median; and its p."""
    cells, judges = experiment.cells, len(experiment.judges)
    unknown = np.full(judges, np.nan)
    if experiment.design.compares or judges < _LEAST_JUDGES:
        return unknown, unknown
    scores = row_means(cells.mean[:, list(arms), column])
    kept = ~np.isnan(scores) & ~cells.own
    scores, judge, target = scores[kept], cells.judge[kept], cells.target[kept]
    scores = scores - means(scores, judge, judges)[judge]
    others = ratio(sums(scores, target, 0)[target] - scores, np.bincount(target)[target] - 1)
    shared = ~np.isnan(others)
    judge = judge[shared]
    y, x = (each[shared] - means(each[shared], judge, judges)[judge] for each in (scores, others))
    count = np.bincount(judge, minlength=judges)
    xx, xy, yy = (sums(product, judge, judges) for product in (x * x, x * y, y * y))
    slopes = ratio(xy, np.where((count >= _LEAST_TARGETS) & (xx > TINY), xx, 0))
    if np.sum(~np.isnan(slopes)) < _LEAST_JUDGES:
        return unknown, unknown
    explained = np.maximum(slopes * xy, 0)
    p = (
        fdtrc(
            1, np.maximum(count - 2, 1), explained * np.abs(count - 2) / np.maximum(yy - explained, TINY**2)
        )
        / 2
    )
    median = _median([float(slope) for slope in slopes if not np.isnan(slope)])
    return slopes / median if median > TINY else unknown, np.where(slopes <= 0, 1, p)


def _room(experiment: Experiment, scores: Floats, targets: int) -> Room:
    """On the dimension that has most. Continuous scores count as the step that they are nearest to."""
    if not targets or experiment.design.kind == "recognition":
        return Room()
    steps = np.array([0, 0.5, 1] if experiment.design.compares else experiment.scale.steps)
    away = 0.0
    for column in scores.T:
        if len(known := column[~np.isnan(column)]):
            commonest = np.bincount(np.searchsorted((steps[1:] + steps[:-1]) / 2, known)).max()
            away = max(away, float(1 - commonest / len(known)))
    return Room(away * targets, targets)


def _end_share(experiment: Experiment, scores: Floats, weighted: bool) -> float:
    scale, near = experiment.scale, experiment.step / 2 if weighted else 0  # a mean never reaches an end
    low, high = mean((scores <= scale.low + near) * 1.0), mean((scores >= scale.high - near) * 1.0)
    pass_fail = not scale.graded or (min(low, high) > 0 and low + high > 1 - TINY)
    return math.nan if pass_fail else max(low, high)


def _down(value: float) -> str:
    """Rounded down, or 0.349 would read as "0.35, under 0.35"."""
    return f"{math.floor(value * 100) / 100:.2f}"


def _median(values: list[float]) -> float:
    ordered = sorted(values)  # numpy.median would import numpy.ma
    return (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2
