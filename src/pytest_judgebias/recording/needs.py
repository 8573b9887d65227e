"""The trials that a selection of trials lacks, prerequisites included."""

from collections.abc import Iterable

from ..replay.outcomes import Call
from ..replay.replay import Replay
from ..trials.specs import Judging, TrialSpec, is_matched


def lacking(replay: Replay, selected: Iterable[TrialSpec]) -> list[TrialSpec]:
    """In recording order: whole repetitions first, targets in hashed order, and arms side by side."""
    found: dict[TrialSpec, None] = {}
    seen: set[object] = set()
    pending = list(selected)
    for trial in pending:
        if trial in seen:
            continue
        seen.add(trial)
        outcome = replay.outcome(trial)
        if not isinstance(outcome.lacks, Call | TrialSpec):
            continue
        if not trial.judge.simulated:
            found[trial] = None
        if isinstance(outcome.lacks, TrialSpec) and isinstance(trial, Judging):
            pending += [work.maker for work in trial.known_works if work.maker]
            if is_matched(trial) and (trial.judge, trial.stage) not in seen:
                seen.add((trial.judge, trial.stage))
                blind = replay.schedule.blind_trials(trial.experiment, trial.judge)
                pending += [each for trials in blind.values() for each in trials]
    return sorted(found, key=lambda trial: (trial.repetition, trial.unit))
