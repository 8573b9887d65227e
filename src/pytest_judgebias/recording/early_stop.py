"""Where a study with `stop_early` stops. Recording and replay both find it here, so they agree."""

from collections.abc import Iterator

from ..analysis.stats.looks import looks
from ..cassettes.first_release import noted_stops
from ..dataset.dataset import Dataset
from ..dataset.rows import MISSING
from ..replay.gather import gather
from ..replay.replay import Replay
from ..trials.specs import Judging


def prefixes(replay: Replay) -> Iterator[list[Judging]]:
    """For each look, the trials up to there."""
    units = replay.schedule.units
    for count in looks(len(units)):
        yield [trial for trial in replay.schedule.judgings if trial.unit <= units[count - 1]]


def is_settled(replay: Replay, trials: list[Judging]) -> bool:
    dataset = gather(replay, trials)
    return _is_complete(dataset) and _settles(replay, trials, dataset)


def trials_to_analyze(replay: Replay) -> list[Judging]:
    everything = replay.schedule.judgings
    if replay.study.stop_early:
        for trials in prefixes(replay):
            if len(trials) == len(everything) or not _is_complete(dataset := gather(replay, trials)):
                break
            if _settles(replay, trials, dataset):
                return trials
    return everything


def _is_complete(dataset: Dataset) -> bool:
    return all(row.status != MISSING for row in dataset.rows)


def _settles(replay: Replay, trials: list[Judging], dataset: Dataset) -> bool:
    from ..analysis.verdicts.stopping import settled

    stopped_here = max((trial.unit for trial in trials), default="") in noted_stops(replay.shelf)
    return settled(dataset, stopped_here=stopped_here)
