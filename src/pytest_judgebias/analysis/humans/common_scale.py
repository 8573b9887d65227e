"""The scale on which a judge's scores and the human labels can be compared."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...study.human_scores import STATE_THE_SCALE
from ...study.manifest import Manifest
from ...study.rubric import Scale
from ..stats.arrays import TINY, Floats
from ..stats.intervals import Bounds, NotEstimable
from .judged_targets import JudgedTargets

_USUAL_TOPS = (1, 3, 5, 7, 10)
_SHORTER = 0.75  # of the judge's top, for another scale to be suspected
_LEAST_ABOVE, _SHARE_ABOVE = 5, 0.2  # of the labeled targets, that the judge puts above the humans' top
_FAR_OUT = 3  # times the next label
_PASS_FAIL = Scale.of("pass/fail")


@dataclass(frozen=True)
class CommonScale:
    judges: Scale
    humans: Scale
    pass_mark: float | None

    @classmethod
    def of(cls, manifest: Manifest, targets: JudgedTargets) -> CommonScale:
        """Raises NotEstimable where the labels seem to be on a scale that nobody stated."""
        ours, labels = manifest.scale, targets.human[targets.labeled]
        if manifest.human_scale is not None or not len(labels):
            return cls(ours, manifest.human_scale or ours, manifest.pass_mark)
        fits = ours.low - TINY <= labels.min() and labels.max() <= ours.high + TINY
        top = next((top for top in _USUAL_TOPS if labels.max() <= top <= _SHORTER * ours.high), ours.high)
        above = np.sum(targets.score[targets.labeled] > top + TINY)
        if fits and (ours.grades or above < max(_LEAST_ABOVE, _SHARE_ABOVE * len(labels))):
            return cls(ours, ours, manifest.pass_mark)
        if set(labels.tolist()) == {0, 1}:
            return cls(ours, _PASS_FAIL, manifest.pass_mark)
        raise NotEstimable(
            stray_label(manifest, labels)
            or f"the human labels run from {labels.min():g} to {labels.max():g}, so they seem not to be on "
            f"the judge's scale of {ours.low:g} to {ours.high:g}; {STATE_THE_SCALE}"
        )

    @property
    def scale(self) -> Scale:
        """The judge's, unless people only passed or failed the work."""
        return self.humans if self._needs_mark else self.judges

    @property
    def is_categorical(self) -> bool:
        """Whether both sides name grades, so that plain kappa applies."""
        return not self.scale.graded or (bool(self.judges.grades) and self.humans.steps == self.judges.steps)

    @property
    def categories(self) -> list[float]:
        """The grades for plain kappa, or none for the weighted form."""
        return sorted(set(self.scale.steps)) if self.is_categorical else []

    def compared(self, targets: JudgedTargets) -> tuple[Floats, Floats]:
        """The replies and the labels on `scale`. Raises NotEstimable."""
        if self.humans.graded and not self.judges.graded:
            raise NotEstimable(
                "the judge passes or fails work and the humans grade it; write their labels as pass or fail"
            )
        if not self._needs_mark:
            return targets.replies, self.from_humans(targets.human)
        if (passes := self.judge_passes(targets.replies)) is None:
            raise NotEstimable(
                "the humans pass or fail work and the judge grades it; say which score passes, "
                "with pass_mark= or --pass-mark"
            )
        return stretched(passes, (0, 1), ends(self.humans)), targets.human

    def from_humans(self, labels: Floats) -> Floats:
        """On `scale`."""
        return stretched(labels, ends(self.humans), ends(self.scale))

    def stretched_to_judges(self, labels: Floats) -> Floats:
        return stretched(labels, ends(self.humans), ends(self.judges))

    def judge_passes(self, scores: Floats) -> Floats | None:
        return _passes(scores, self.judges, self.pass_mark)

    def humans_pass(self, labels: Floats) -> Floats | None:
        if not self.humans.graded:
            return _passes(labels, self.humans, None)
        on_ours = self.stretched_to_judges(labels)
        return _passes(on_ours, self.judges, self.pass_mark) if self.judges.graded else None

    @property
    def _needs_mark(self) -> bool:
        return self.judges.graded and not self.humans.graded


def stray_label(manifest: Manifest, labels: Floats) -> str | None:
    """One label that looks like a slip, or like a code for none, and would spoil any mean."""
    scale, values = manifest.scale, np.unique(labels)
    if manifest.human_scale is not None or len(values) < 2 or set(values.tolist()) == {0, 1}:
        return None
    for value, others in ((values[0], values[1:]), (values[-1], values[:-1])):
        others_fit = scale.low <= others[0] and others[-1] <= scale.high
        stands_out = others_fit or value < 0 <= others[0] or value > _FAR_OUT * others[-1] > 0
        if stands_out and value.is_integer() and not scale.low <= value <= scale.high:
            return (
                f"the human label {value:g} is not on the judge's scale of {scale.low:g} to {scale.high:g}; "
                f"correct it, empty its cell if it stands for no label, or {STATE_THE_SCALE}"
            )
    return None


def ends(scale: Scale) -> Bounds:
    return scale.low, scale.high


def stretched(scores: Floats, old: Bounds, new: Bounds) -> Floats:
    return scores if old == new else new[0] + (scores - old[0]) * (new[1] - new[0]) / (old[1] - old[0])


def _passes(scores: Floats, scale: Scale, mark: float | None) -> Floats | None:
    """1 or 0, and NaN stays. On pass/fail the majority decides, and a tie counts half."""
    if not scale.graded:
        return np.asarray(np.heaviside((scores - (scale.low + scale.high) / 2).round(9), 0.5))
    return None if mark is None else np.where(np.isnan(scores), np.nan, scores >= mark - TINY)
