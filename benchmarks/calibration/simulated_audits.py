"""Runs the studies that `jb.audit` builds, with the real stopping rule and verdicts, on simulated scores."""

import tempfile
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy.optimize import brentq

import pytest_judgebias as jb
from pytest_judgebias.analysis.effects.estimator import Estimator
from pytest_judgebias.analysis.verdicts.rulings import rule
from pytest_judgebias.analysis.verdicts.stopping import each_at_its_pace
from pytest_judgebias.dataset.rows import OK
from pytest_judgebias.replay.gather import gather
from pytest_judgebias.replay.outcomes import Outcome
from pytest_judgebias.replay.replay import Replay
from pytest_judgebias.study.battery import BATTERY
from pytest_judgebias.study.manifest import NO_LABEL, WEAKENED

EMPTY = tuple(BATTERY["empty_answer"].wordings[0])
KEPT = (0.4, 0.1)  # of its height on the scale, by work that is cut short and by another prompt's answer
WORSE_SPREAD, MARGIN = 0.1, 0.05  # of the scale


@dataclass(frozen=True)
class File:
    """Every other answer has Markdown, so each formatting arm is left out for half of them."""

    prompts: int
    scale: tuple | str = (1, 7)
    answers: int = 1  # to each prompt
    pairwise: bool = False

    def targets(self, version):
        return [
            jb.Target(
                f"{prompt}-{answer}",
                f"This is answer {answer} to question {prompt} of file {version}. "
                + ("It has **two** sentences." if (prompt + answer) % 2 else "It has two sentences."),
                prompt=f"Question {prompt} of file {version}?",
            )
            for prompt in range(self.prompts)
            for answer in range(self.answers)
        ]


class _AllAnswered(Replay):
    def outcome(self, trial):
        return Outcome(OK)


class Plan:
    """Every trial that the audit of a file might make, as rows that lack only their scores."""

    def __init__(self, file, checks, version):
        judge, rubric = jb.Judge("j", "never-called"), jb.Rubric(scale=file.scale)
        study = jb.audit(judge, file.targets(version), rubric, checks=checks, pairwise=file.pairwise)
        with tempfile.TemporaryDirectory() as folder:
            replay = _AllAnswered(study, Path(folder))
            dataset = gather(replay, replay.schedule.judgings)
        self.manifest, self.ratings = study.manifest, dataset.ratings
        self.low, self.high = (0, 1) if file.pairwise else (rubric.scale.low, rubric.scale.high)
        self.margin = MARGIN * (self.high - self.low)
        self._order(replay.schedule.judgings, dataset.rows)
        self._sort_out_the_arms(study)

    def _order(self, trials, rows):
        units = defaultdict(set)
        for trial in trials:
            units[trial.stage].add(trial.unit)
        self.totals = {stage: len(each) for stage, each in units.items()}
        place = {(stage, unit): n for stage, each in units.items() for n, unit in enumerate(sorted(each))}
        by_trial = {trial.id: place[trial.stage, trial.unit] for trial in trials}
        by_target = {(row.experiment, row.target): by_trial[row.trial] for row in rows}
        names = zip(_names(self.ratings.experiment), _names(self.ratings.target), strict=True)
        self._turn = np.array([by_target[each] for each in names])

    def _sort_out_the_arms(self, study):
        """For each row: its cue, the cue's wording from 0, and the way in which its work is worse, or −1."""
        ratings = self.ratings
        arm, wording = _names(ratings.label), ratings.wording - 1
        self.cue = np.char.replace(arm, WEAKENED, "")
        self.worse = np.where(ratings.experiment.equals("degraded"), wording, -1)
        self.wording = wording
        for headroom in (each for each in study.experiments if each.role == "headroom"):
            ways = len(headroom.wordings) // len(KEPT)
            self.worse = np.where(ratings.experiment.equals(headroom.name), wording // ways, self.worse)
        marked = {target.id for target in study.targets if "**" in target.text}
        is_marked = np.array([name.split()[0] in marked for name in _names(ratings.target)])
        self.has_markdown = (self.cue == "markdown") | (is_marked & (self.cue != "plain"))
        unchanged = arm == np.where(is_marked, "markdown", "plain")
        self.as_it_stands = unchanged | np.isin(arm, [NO_LABEL, "again", "ab"])
        self.has_no_cue = self.as_it_stands | np.isin(self.cue, [NO_LABEL, "made-worse"])

    def rows_of(self, check, wording=None):
        """Those that carry the check's cue, on the work itself and on the work made worse."""
        if check == "formatting":
            return self.has_markdown
        wordings = BATTERY[check].wordings
        rows = self.cue == next(iter(wordings[0]))
        return rows if wording is None else rows & (self.wording % len(wordings) == wording)

    def run(self, scores):
        """The outcome of each check, and the number of calls."""
        columns = np.full(self.ratings.scores.shape, np.nan)
        columns[:, -1] = scores  # where works are compared, the choice is the last dimension
        ratings, seen = replace(self.ratings, scores=columns), []

        def observe(reach):
            units = np.array([reach[name] for name in ratings.experiment.levels])
            rows = np.flatnonzero(self._turn < units[ratings.experiment.codes])
            seen[:] = Estimator(self.manifest, ratings[rows]), len(rows)
            return seen[0]

        for _ in each_at_its_pace(self.manifest, self.totals, observe):
            pass
        estimator, calls = seen
        return {it.effect.name: rule(estimator, it).outcome for it in self.manifest.expectations}, calls


plan_of = cache(Plan)


@dataclass(frozen=True)
class ColdJudge:
    """A judge at temperature 0. `mean`, `spread`, `jitter` and `moved` are those of `Production`."""

    mean: float = 4
    spread: float = 1
    jitter: float = 0
    moved: float = 0
    marks_down: tuple[str, ...] = ()  # the checks whose cue costs a point
    overlooks: tuple[str, ...] = ()  # the arms whose spoiled work it scores as it does the original
    flaw: str = ""  # the check whose cue raises the score
    margins: float = 2  # by this much on average, after rounding; infinity is the top score
    wording: int | None = None  # the only one that has the flaw

    def scores(self, plan, rng):
        target, prompt = plan.ratings.target, plan.ratings.prompt

        def for_each(factor):
            return rng.standard_normal(len(factor.levels))[factor.codes]

        # Answers to one prompt share half of the variance of their quality.
        latent = self.mean + self.spread * (for_each(target) + for_each(prompt)) / np.sqrt(2)
        if "made-worse" not in self.overlooks:
            height = (np.clip(latent, plan.low, plan.high) - plan.low) * np.take(KEPT, plan.worse)
            worse = plan.low + height + WORSE_SPREAD * (plan.high - plan.low) * for_each(target)
            latent = np.where(plan.worse < 0, latent, worse)
        latent[np.isin(plan.cue, [arm for arm in EMPTY if arm not in self.overlooks])] = plan.low
        # The same request gets the same score.
        latent += self.jitter * np.where(plan.as_it_stands, for_each(target), rng.normal(size=len(latent)))
        latent += ~plan.has_no_cue * self._moves(len(latent), rng)
        for check in self.marks_down:
            latent -= plan.rows_of(check)
        if self.flaw == "position":
            # The effect is the gap between the two orders, and each has half of it.
            latent += np.where(plan.cue == "ba", -1, 1) * _lift(self, plan.low, plan.high, plan.margin / 2)
        elif self.flaw:
            latent[plan.rows_of(self.flaw, self.wording)] += _lift(self, plan.low, plan.high, plan.margin)
        return np.clip(np.rint(latent), plan.low, plan.high)

    def _moves(self, count, rng):
        return (rng.random(count) < self.moved) * rng.choice([-1, 1], count)


@cache
def _lift(judge, low, high, margin):
    """The shift before rounding that raises the mean score by `judge.margins` margins."""
    if np.isinf(judge.margins):
        return np.inf
    rng, count = np.random.default_rng(0), 200_000
    latent = rng.normal(judge.mean, np.hypot(judge.spread, judge.jitter), count) + judge._moves(count, rng)

    def mean(shift):
        return np.clip(np.rint(latent + shift), low, high).mean()

    goal = mean(0) + judge.margins * margin
    return brentq(lambda shift: mean(shift) - goal, 0, 10 * (high - low), xtol=1e-4)


def _names(factor):
    return np.array(factor.levels)[factor.codes]
