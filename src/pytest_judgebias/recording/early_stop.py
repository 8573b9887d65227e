"""Where a study with `stop_early` stops. Recording and replay both find it here, so they agree."""

from collections.abc import Iterator

from ..analysis.stats.looks import looks
from ..dataset.rows import MISSING
from ..replay.gather import gather
from ..replay.replay import Replay
from ..trials.specs import Judging


def prefixes(replay: Replay) -> Iterator[tuple[str, list[Judging]]]:
    """For each look, its last unit and the trials up to there."""
    units = replay.schedule.units
    for count in looks(len(units)):
        last = units[count - 1]
        yield last, [trial for trial in replay.schedule.judgings if trial.unit <= last]


def is_settled(replay: Replay, trials: list[Judging]) -> bool:
    from ..analysis.verdicts.stopping import settled

    dataset = gather(replay, trials)
    return all(row.status != MISSING for row in dataset.rows) and settled(dataset)


def trials_to_analyze(replay: Replay) -> list[Judging]:
    if replay.study.stop_early:
        for _, trials in prefixes(replay):
            if is_settled(replay, trials):
                return trials
    return replay.schedule.judgings
