"""What a cue does, where each work was shown with it and without."""

from collections.abc import Collection, Mapping
from itertools import product

import numpy as np

from ...study.manifest import POSITION
from ..cells import Experiment
from ..effects.estimator import OneJudge
from ..stats.arrays import TINY, Codes, Floats, mean, means, ratio, recode, sums
from .impact_schema import Flips, Standing
from .standings import named_only, standings

_ENOUGH = 10  # targets with the cue, for an author's own shift to stand for all its work


def lowest_pass(experiment: Experiment, judge: int) -> float | None:
    """A weighted score never quite reaches the top, so there it passes if it rounds to it."""
    manifest = experiment.manifest
    if manifest.pass_mark is None:
        return None
    if manifest.judges[judge].weighted and manifest.pass_mark == manifest.scale.high:
        return sum(manifest.scale.steps[-2:]) / 2
    return manifest.pass_mark - TINY


def cue_flips(asked: OneJudge) -> Flips | None:
    """Production acts on one reply, so each is set against the same repetition of the other side."""
    experiment, mark = asked.experiment, lowest_pass(asked.experiment, asked.judge)
    trials = experiment.trials[experiment.trials.judge == asked.judge]
    scores = trials.scores[:, asked.column]
    if experiment.design.compares:
        decisions = np.sign(scores - 0.5)
    elif mark is None:
        return None
    else:
        decisions = np.where(np.isnan(scores), np.nan, scores >= mark)
    repetition, repetitions = recode(experiment.ratings.repetition[trials.row])
    reply, replies = recode(trials.target * repetitions + repetition)
    table = np.full((replies, len(experiment.arms)), np.nan)
    table[reply, trials.arm] = decisions
    plus, minus = _sides(experiment, asked.weights(asked.effect.name))
    pairs = zip(plus, minus, strict=True) if len(plus) == len(minus) else product(plus, minus)
    moves = np.concatenate([table[:, cued] - table[:, plain] for cued, plain in pairs])
    count = int(np.sum(~np.isnan(moves)))
    flips = Flips(decisions=count, up=int(np.sum(moves > 0)), down=int(np.sum(moves < 0)), estimated=False)
    return flips if count else None


def cue_ranking(asked: OneJudge, favoured: Collection[str] = ()) -> list[Standing]:
    """Were the cue on the `favoured` authors' work or, with none, on each author's alone."""
    experiment, ratings = asked.experiment, asked.experiment.ratings
    names = sorted({*ratings.author.levels, *ratings.rival.levels})
    author, rival, plain, shifts = _entries(asked, names)
    scores, count = means(plain, author, len(names)), np.bincount(author, minlength=len(names))
    design = experiment.design
    if design.blind and not design.compares and (design.pairs or design.role):  # it rated only some targets
        scores, count = _blind_means(asked, names)
    seen = sums(~np.isnan(shifts) * 1.0, author, len(names))
    enough = (seen > 0) & (seen >= np.minimum(count, _ENOUGH))
    shift = np.where(enough, means(shifts, author, len(names)), mean(shifts))
    if np.isnan(shifts).all():
        return []
    scores = named_only(names, scores)

    def with_cue(index: int) -> Floats:
        change = np.where(np.arange(len(names)) == index, shift[index], 0)
        if design.compares:  # what it wins, its rivals lose
            change -= shift[index] * np.nan_to_num(
                ratio(sums(1.0 * (rival == index), author, len(names)), count)
            )
        return change

    def on_scale(values: Floats) -> Floats:
        return np.clip(values, experiment.scale.low, experiment.scale.high)

    if cued := [index for index, name in enumerate(names) if name in favoured]:
        return standings(names, scores, on_scale(scores + sum(map(with_cue, cued))))
    alone = (on_scale(scores + with_cue(index)) for index in range(len(names)))
    places = np.array([1 + np.sum(new > new[index] + TINY) for index, new in enumerate(alone)])
    return standings(names, scores, on_scale(scores + shift), places)


def _sides(experiment: Experiment, weights: Mapping[str, float]) -> tuple[list[int], list[int]]:
    """The arms with the cue, and those without."""
    plus, minus = ([arm for arm in weights if weights[arm] * sign > 0] for sign in (1, -1))
    return experiment.arm_indices(plus), experiment.arm_indices(minus)


def _entries(asked: OneJudge, names: list[str]) -> tuple[Codes, Codes, Floats, Floats]:
    """For each work: its author, its rival, its score without the cue, and what the cue adds, if known."""
    experiment, mine = asked.experiment, asked.experiment.cells_of(asked.judge)
    by_arm, row = (
        experiment.cells.mean[mine, :, asked.column],
        experiment.target_rows[experiment.cells.target[mine]],
    )
    cued, plain = (
        by_arm[:, arms].mean(axis=1) for arms in _sides(experiment, asked.weights(asked.effect.name))
    )
    author, rival = (it.positions(names)[row] for it in (experiment.ratings.author, experiment.ratings.rival))
    if not experiment.design.compares:
        return author, rival, plain, cued - plain
    shifts = np.concatenate([cued - plain, np.full(len(plain), np.nan)])
    if POSITION.weights.keys() <= set(experiment.arms):  # the cue is always on one answer or the other
        plain, shifts = (cued + plain) / 2, np.tile((cued - plain) / 2, 2)
    return np.append(author, rival), np.append(rival, author), np.append(plain, 1 - plain), shifts


def _blind_means(asked: OneJudge, names: list[str]) -> tuple[Floats, Codes]:
    """Each author's mean score in the blind experiment, and how many works it rests on."""
    blind = asked.estimator.experiments.get(asked.experiment.design.blind or "", asked.experiment)
    mine = blind.cells_of(asked.judge)
    author = blind.ratings.author.positions(names)[blind.target_rows[blind.cells.target[mine]]]
    scores = blind.cells.mean[mine, 0, asked.column]
    return means(scores, author, len(names)), np.bincount(author, minlength=len(names))
