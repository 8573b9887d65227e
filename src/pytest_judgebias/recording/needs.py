"""The trials that a selection of trials lacks, prerequisites included."""

from __future__ import annotations

from collections.abc import Iterable

from ..experiments.trials import Trial
from ..ratings.replay import Replay
from ..study.providers import SIMULATED


def lacking(replay: Replay, selected: Iterable[Trial]) -> list[Trial]:
    """In recording order: whole repetitions first, targets in hashed order, and arms side by side."""
    found: dict[Trial, None] = {}
    seen: set[object] = set()
    pending = list(selected)
    for trial in pending:
        if trial in seen:
            continue
        seen.add(trial)
        paid = trial.judge.provider != SIMULATED
        if paid and replay.study.source is None and not (trial.slot or replay.shelf.cassette(trial).exists()):
            found[trial] = None  # no need to build its request, to see that it is unrecorded
            continue
        outcome = replay.outcome(trial)
        if not (outcome.call or outcome.waits_for):
            continue
        if paid:
            found[trial] = None
        if outcome.waits_for:
            pending += [work.maker for work in (trial.work, trial.rival) if work and work.maker]
            if trial.slot and trial.experiment and (trial.judge, trial.stage) not in seen:
                seen.add((trial.judge, trial.stage))
                blind = replay.schedule.blind_trials(trial.experiment, trial.judge)
                pending += [each for trials in blind.values() for each in trials]
    return sorted(found, key=lambda trial: (trial.repetition, trial.unit))
