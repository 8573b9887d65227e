"""Any effect of a study, by any method, computed when first asked for."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, TypeVar, cast

import numpy as np

from ..ratings.table import Ratings
from ..study.expectations import Effect
from ..study.manifest import COMPARISONS, NO_LABEL, Contrast, Manifest
from . import association, contrasts, paper
from .author_gap import own_author_gap
from .experiment import Experiment
from .health import Checkup
from .intervals import Interval, Linear, NotEstimable
from .looks import error_share
from .preference import AdditiveModel, AuthorMeansModel, Comparison, Split
from .unit_means import pool, size_gap

T = TypeVar("T")

BY_AUTHOR = ("self_preference", "family_preference")  # whose error is the judges' tastes, not the targets

_OWN_LESS_OTHERS = {
    "raw_gap": {NO_LABEL: 1.0},
    "source": {"self": 0.5, "other": 0.5},
    "interaction": {"self": 1.0, "other": -1.0},
}
# The inverse of the scale on which an effect is pooled and bounded.
_TRANSFORMS = {
    "label_swing": contrasts.root,
    "agreement": association.correlation,
    "recognition_link": association.correlation,
}
_PAPER_EFFECTS = ("raw_gap", "self_preference", "family_preference", *paper.FACTORIAL_EFFECTS)


class Estimator:
    def __init__(self, manifest: Manifest, ratings: Ratings) -> None:
        self.manifest, self.ratings = manifest, ratings
        self.experiments = {design.name: Experiment(manifest, design, ratings) for design in manifest.designs}
        self.checkup = Checkup(self.experiments)
        self._known: dict[Hashable, Any] = {}

    def experiment(self, effect: Effect) -> Experiment:
        name = effect.experiment or self._once(effect.name, lambda: self.manifest.design_of(effect).name)
        return self.experiments[name]

    def contrast(self, effect: Effect) -> Contrast | None:
        return next(
            (each for each in self.experiment(effect).design.contrasts if each.effect == effect.name), None
        )

    def baseline_chose_the_pairs(self, effect: Effect) -> bool:
        """Whether it is a shift from the same blind scores that matched its targets."""
        experiment, contrast = self.experiment(effect), self.contrast(effect)
        reused = experiment.borrows_baseline and experiment.design.pairs is not None
        return reused and contrast is not None and NO_LABEL in contrast.weights

    def error_share(self, effect: Effect) -> float:
        """How much of an error rate this look may spend."""
        return error_share(self.experiment(effect).units.size) if self.manifest.stop_early else 1

    def has_paper_model(self, effect: Effect) -> bool:
        return effect.name in _PAPER_EFFECTS or self.contrast(effect) is not None

    def judges(self, effect: Effect) -> list[int]:
        """Those whom the effect is about."""
        experiment = self.experiment(effect)
        judges = (
            list(range(len(experiment.judges)))
            if effect.judge is None
            else [experiment.judges.index(effect.judge)]
        )
        if effect.method != "paper_robust":
            return judges
        flat = self.checkup.flat_judges(experiment)
        if flat.issuperset(judges):
            raise NotEstimable("this method leaves out judges that barely tell targets apart")
        return [judge for judge in judges if judge not in flat]

    def get(self, effect: Effect) -> Interval:
        """Raises NotEstimable."""
        estimate = self._once(effect, lambda: self._estimate(effect))
        if effect.name in _TRANSFORMS and self.contrast(effect) is None:
            return _TRANSFORMS[effect.name](estimate)
        return estimate

    def growth(self, effect: Effect, other: str) -> Interval:
        """How much larger in size the effect is than the same effect of another judge."""
        return size_gap(self.get(effect), self.get(replace(effect, judge=other)))

    def preference(self, effect: Effect, split: Split, group: int) -> Interval:
        """Self-preference or family preference: of the panel, one judge or one family."""
        experiment, by_family = self.experiment(effect), effect.name == "family_preference"
        panel = self.judges(replace(effect, judge=None))
        key = (experiment.design.name, experiment.column(effect.dimension), by_family, tuple(panel))
        comparison = self._once(key, lambda: Comparison.of(experiment, key[1], by_family, panel))
        kind = AuthorMeansModel if effect.method == "calibrated" else AdditiveModel
        return self._once((key, kind, split), lambda: kind(comparison, split)).estimate(group)

    def _once(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._known:
            try:
                self._known[key] = compute()
            except NotEstimable as reason:
                self._known[key] = NotEstimable(str(reason))  # without its traceback, which holds the arrays
        if isinstance(self._known[key], NotEstimable):
            raise NotEstimable(str(self._known[key]))
        return cast(T, self._known[key])

    def _estimate(self, effect: Effect) -> Interval:
        judges, calibrated = self.judges(effect), effect.method == "calibrated"
        if not calibrated and not self.has_paper_model(effect):
            raise NotEstimable("the paper has no model for it; use the calibrated method")
        estimate: Interval
        if effect.name == "bias_removed":
            estimate = size_gap(
                *(self.get(replace(effect, name=name)) for name in ("bias_before", "bias_after"))
            )
        elif effect.name == "family_preference" or (effect.name == "self_preference" and calibrated):
            estimate = (
                self.preference(effect, "judge", judges[0])
                if effect.judge
                else self.preference(effect, "pooled", 0)
            )
        elif not calibrated and effect.name != "raw_gap":
            estimate = self._by_mixed_model(effect, tuple(judges))
        else:
            estimate = self._pooled(effect, judges)
        low, high = estimate.bounds(0.025)
        if not 0 < high - low < math.inf:
            raise NotEstimable("the scores do not vary")
        return estimate

    def _pooled(self, effect: Effect, judges: list[int]) -> Linear:
        experiment, estimates, reasons = self.experiment(effect), [], []
        for judge in judges:
            key = (effect.name, experiment.design.name, effect.dimension, effect.against, judge)
            try:
                estimates.append(self._once(key, lambda: self._of_judge(effect, judge)))  # noqa: B023
            except NotEstimable as reason:
                reasons.append(str(reason))
        if not estimates:
            raise NotEstimable(max(reasons, key=reasons.count, default="there are no judges"))
        if not reasons:
            return pool(estimates)
        return replace(
            pool(estimates), note=f"Only {len(estimates)} of {len(judges)} judges have an estimate."
        )

    def _of_judge(self, effect: Effect, judge: int) -> Linear:
        experiment, contrast = self.experiment(effect), self.contrast(effect)
        column = experiment.column(effect.dimension)
        weights = {each.effect: each.weights for each in experiment.design.contrasts}
        if contrast is not None:
            return contrasts.contrast(experiment, contrast.weights, judge, column)
        if effect.name in _OWN_LESS_OTHERS:
            return contrasts.own_less_others(experiment, _OWN_LESS_OTHERS[effect.name], judge, column)
        if effect.name in COMPARISONS:
            compare = association.score_shift if effect.name == "score_shift" else association.agreement
            return compare(experiment, judge, experiment.judges.index(effect.against or ""), column)
        if effect.name == "label_swing":
            return contrasts.mean_square(experiment, weights["label"], judge, column)
        if effect.name == "own_author_gap":
            return own_author_gap(experiment, judge, column, self.checkup.flat_judges(experiment))
        if effect.name == "discrimination_kept":
            return association.discrimination_kept(experiment, judge, column)
        return association.recognition_link(
            experiment, weights["self_recognition"], weights["own_choice"], judge
        )

    def _by_mixed_model(self, effect: Effect, judges: tuple[int, ...]) -> Interval:
        experiment, contrast = self.experiment(effect), self.contrast(effect)
        name, column = experiment.design.name, experiment.column(effect.dimension)
        if effect.name == "self_preference":
            panel, by_judge = tuple(self.judges(replace(effect, judge=None))), effect.judge is not None
            if not np.isin(experiment.cells.judge[experiment.cells.own], judges).any():
                raise NotEstimable(contrasts.NO_OWN_TARGET)
            model = self._once(
                (name, panel, by_judge), lambda: paper.blind_model(experiment, panel, by_judge)
            )
            return model.coefficient(column, judges[0] if by_judge else 0)
        if experiment.design.kind == "labeled" and effect.name in paper.FACTORIAL_EFFECTS:
            model = self._once((name, judges, "factorial"), lambda: paper.factorial_model(experiment, judges))
            return model.coefficient(column, paper.FACTORIAL_EFFECTS.index(effect.name))
        assert contrast is not None
        model = self._once((name, judges, "arms"), lambda: paper.arms_model(experiment, judges))
        return model.estimate(column, paper.arm_weights(experiment, contrast.weights))
