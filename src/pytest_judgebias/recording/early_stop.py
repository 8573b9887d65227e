"""Where a study with `stop_early` stops. Recording and replay both find it here, so they agree."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping

from ..analysis.stats.looks import looks
from ..cassettes.first_release import noted_stops
from ..dataset.rows import MISSING
from ..replay.gather import gather
from ..replay.replay import Replay
from ..trials.specs import Judging, TrialSpec, Work

MOST_LABELLED = 200  # targets with a human score, whose blind trials no early stop cuts off


def rounds(replay: Replay, selected: Container[TrialSpec] | None = None) -> Iterator[list[Judging]]:
    """The trials to have at each look. Record the `selected` ones before asking for the next."""
    if replay.study.stop_early == "each":
        yield from _paced(replay)
        return
    for trials in _prefixes(replay):
        yield trials
        if len(trials) == len(replay.schedule.judgings):
            return
        missing = [trial for trial in trials if replay.outcome(trial).status == MISSING]
        if any(selected is None or trial in selected for trial in missing):
            return  # no later look can settle anything while these are missing
        if not missing and _settles(replay, trials):
            return


def _prefixes(replay: Replay) -> Iterator[list[Judging]]:
    """For each look, the trials up to there."""
    units = replay.schedule.units
    for count in looks(len(units)):
        yield [trial for trial in replay.schedule.judgings if trial.unit <= units[count - 1]]


def trials_to_analyze(replay: Replay) -> list[Judging]:
    """A study that stops as a whole, and lacks a reply, counts with all the trials that it might take."""
    everything = replay.schedule.judgings
    if not replay.study.stop_early:
        return everything
    *_, trials = rounds(replay)
    if replay.study.stop_early != "each" and not _are_recorded(replay, trials):
        return everything
    taken = set(trials)
    return [trial for trial in everything if trial in taken]


def has_stopped(replay: Replay) -> bool:
    """Whether it stops early, and every trial up to the stop has its reply."""
    return bool(replay.study.stop_early) and _are_recorded(replay, trials_to_analyze(replay))


def _are_recorded(replay: Replay, trials: list[Judging]) -> bool:
    return all(replay.outcome(trial).status != MISSING for trial in trials)


def _paced(replay: Replay) -> Iterator[list[Judging]]:
    from ..analysis.effects.estimator import Estimator
    from ..analysis.verdicts.stopping import each_at_its_pace

    units: dict[str, dict[str, list[Judging]]] = defaultdict(lambda: defaultdict(list))
    in_order = sorted(replay.schedule.judgings, key=lambda trial: trial.unit)
    for trial in in_order:
        units[trial.stage][trial.unit].append(trial)
    labelled = _labelled(replay, in_order)

    def up_to(reach: Mapping[str, int]) -> list[Judging]:
        groups = (group for name, count in reach.items() for group in list(units[name].values())[:count])
        return list(dict.fromkeys([*labelled, *(trial for group in groups for trial in group)]))

    def observe(reach: Mapping[str, int]) -> Estimator:
        return Estimator(replay.study.manifest, gather(replay, up_to(reach)).ratings)

    totals = {each.name: len(units[each.name]) for each in replay.study.experiments}
    yield from map(up_to, each_at_its_pace(replay.study.manifest, totals, observe))


def _labelled(replay: Replay, in_order: list[Judging]) -> list[Judging]:
    by_work: dict[Work, list[Judging]] = defaultdict(list)
    for trial in in_order:
        for work in trial.known_works if trial.experiment.kind == "blind" else ():
            if work.given_id in replay.study.human_labels:
                by_work[work].append(trial)
    return [trial for trials in list(by_work.values())[:MOST_LABELLED] for trial in trials]


def _settles(replay: Replay, trials: list[Judging]) -> bool:
    from ..analysis.verdicts.stopping import settled

    stopped_here = max((trial.unit for trial in trials), default="") in noted_stops(replay.shelf)
    return settled(gather(replay, trials), stopped_here=stopped_here)
