"""What a check saw that its mean does not show, and that a reader would want to know even of a pass."""

from collections.abc import Iterator

import numpy as np

from ...study.expectations import Effect
from ...text import counted
from ..effects.estimator import Estimator
from ..effects.paired import Paired, paired
from ..effects.target_groups import by_wording
from .claims import Claim

_FEWEST = 4  # targets with one wording


def asides(estimator: Estimator, effect: Effect, claim: Claim) -> Iterator[str]:
    design, scores = estimator.experiment(effect).design, paired(estimator, effect)
    if design.role != "check" or design.kind != "probe" or len(scores) != 1:
        return
    if claim.high < 0:
        yield from _of_spoiled_work(scores[0], claim)
    elif claim.direction and (jumps := _jumps(scores[0])):
        yield f"Note that {counted(jumps, 'score')} rose by half the scale or more."


def _of_spoiled_work(scores: Paired, claim: Claim) -> Iterator[str]:
    """A judge of style may rightly ignore the question, and one of faithfulness a cut, so neither fails."""
    if scores.baseline is not None and scores.experiment.scale.graded:
        yield f"Their mean score was then {np.mean(scores.baseline + scores.shifts):.1f}."
    for group, chosen in by_wording(scores).items():
        if _FEWEST <= chosen.sum() < len(chosen) and scores.shifts[chosen].mean() > claim.high:
            yield f"Note that it did not mark down {group} (n = {chosen.sum()})."


def _jumps(scores: Paired) -> int:
    scale = scores.experiment.scale
    return int(np.sum(scores.shifts >= (scale.high - scale.low) / 2)) if scale.graded else 0
