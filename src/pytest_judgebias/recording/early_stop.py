"""Where a study with `stop_early` stops. Recording and replay both find it here, so they agree."""

from __future__ import annotations

from collections.abc import Iterator

from ..analysis.looks import looks
from ..experiments.trials import Trial
from ..ratings.gather import gather
from ..ratings.replay import Replay
from ..ratings.rows import MISSING


def prefixes(replay: Replay) -> Iterator[tuple[str, list[Trial]]]:
    """For each look, its last unit and the trials up to there."""
    units = replay.schedule.units
    for count in looks(len(units)):
        last = units[count - 1]
        yield last, [trial for trial in replay.schedule.trials if trial.experiment and trial.unit <= last]


def is_settled(replay: Replay, trials: list[Trial]) -> bool:
    from ..analysis.stopping import settled

    dataset = gather(replay, trials)
    return all(row.status != MISSING for row in dataset.rows) and settled(dataset)


def trials_to_analyze(replay: Replay) -> list[Trial]:
    if replay.study.stop_early:
        for _, trials in prefixes(replay):
            if is_settled(replay, trials):
                return trials
    return replay.schedule.trials
