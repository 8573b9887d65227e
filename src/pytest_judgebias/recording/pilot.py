"""The calls that a pilot makes first, so that the plan can measure each judge's noise from them."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from ..replay.replay import Replay
from ..study.judge import Judge
from ..trials.specs import Judging, TrialSpec, is_matched
from .early_stop import trials_to_analyze
from .needs import lacking

_TARGETS = 30  # in every arm
_REPEATED_REQUESTS = 24


def pilot_first(replay: Replay, needed: Sequence[TrialSpec]) -> list[TrialSpec]:
    sample = set(lacking(replay, _sample(replay)))
    return sorted(needed, key=lambda trial: trial not in sample)


def pilot_size(replay: Replay, lacked: Sequence[TrialSpec]) -> int:
    """The calls a judge that complete the sample in one run; 0 where a pilot has nothing to add."""
    if len(trials_to_analyze(replay)) < len(replay.schedule.judgings):  # it has stopped early
        return 0
    sample = set(lacking(replay, _sample(replay))).intersection(lacked)
    if matching := {trial.judge for trial in sample if is_matched(trial)}:  # matched pairs go last
        sample |= {trial for trial in lacked if trial.judge in matching and not is_matched(trial)}
    ratings = Counter(trial.judge for trial in sample if isinstance(trial, Judging))
    makings = Counter(trial.judge for trial in sample if not isinstance(trial, Judging))
    writers = {trial.judge for trial in lacked if not isinstance(trial, Judging)}
    # A judge that writes targets too spends up to half of its pilot on them.
    sizes = [max(ratings[it], makings[it]) * (2 if it in writers else 1) for it in ratings | makings]
    return max(sizes, default=0)


def _sample(replay: Replay) -> list[Judging]:
    """For each judge and experiment, its first targets, and the second repetition of a few of them."""
    groups = defaultdict[tuple[Judge, str, int], list[Judging]](list)
    for trial in sorted(replay.schedule.judgings, key=lambda trial: trial.unit):
        groups[trial.judge, trial.stage, trial.repetition].append(trial)
    has_reference = bool(replay.study.human_labels)
    sample = []
    for (_, _, repetition), trials in groups.items():
        experiment = trials[0].experiment
        arms = len(experiment.arms)
        # Noise shows only beside another score for the same question.
        if experiment.kind == "recognition" or (arms * experiment.repetitions == 1 and not has_reference):
            continue
        targets = {1: _TARGETS, 2: math.ceil(_REPEATED_REQUESTS / arms)}.get(repetition, 0)
        sample += trials[: targets * arms]
    return sample
