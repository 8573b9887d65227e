"""Any effect of a study, by any method, computed when first asked for."""

import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib import import_module
from typing import Any, TypeVar, cast

from ...dataset.ratings import Ratings
from ...study.catalogue import Meaning
from ...study.expectations import Effect
from ...study.manifest import NO_LABEL, Contrast, Manifest
from ..cells import Experiment
from ..health.checkup import Checkup
from ..stats.intervals import Interval, Linear, NotEstimable
from ..stats.looks import error_share
from ..stats.unit_means import pool, size_gap

T = TypeVar("T")


class Estimator:
    def __init__(self, manifest: Manifest, ratings: Ratings) -> None:
        self.manifest, self.ratings = manifest, ratings
        self.experiments = {design.name: Experiment(manifest, design, ratings) for design in manifest.designs}
        self.checkup = Checkup(self.experiments)
        self._known: dict[Hashable, Any] = {}

    def experiment(self, effect: Effect) -> Experiment:
        name = effect.experiment or self.once(effect.name, lambda: self.manifest.design_of(effect).name)
        return self.experiments[name]

    def meaning(self, effect: Effect) -> Meaning:
        return self.experiment(effect).design.meanings[effect.name]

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
        experiment = self.experiment(effect)
        return (
            error_share(experiment.units.size, is_last=experiment.is_whole) if self.manifest.stop_early else 1
        )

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
        return self.once(effect, lambda: self._estimate(effect))

    def growth(self, effect: Effect, other: str) -> Interval:
        """How much larger in size the effect is than the same effect of another judge."""
        return size_gap(self.get(effect), self.get(replace(effect, judge=other)))

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._known:
            try:
                self._known[key] = compute()
            except NotEstimable as reason:
                self._known[key] = NotEstimable(str(reason))  # without its traceback, which holds the arrays
        if isinstance(self._known[key], NotEstimable):
            raise NotEstimable(str(self._known[key]))
        return cast(T, self._known[key])

    def _estimate(self, effect: Effect) -> Interval:
        meaning = self.meaning(effect)
        named = meaning.estimator if effect.method == "calibrated" else meaning.paper_estimator
        if named is None:
            raise NotEstimable("the paper has no model for it; use the calibrated method")
        estimate = _function(named)(self, effect)
        low, high = estimate.bounds(0.025)
        if not 0 < high - low < math.inf:
            raise NotEstimable("the scores do not vary")
        return estimate


@dataclass(frozen=True)
class OneJudge:
    """What an estimator is asked of one judge. `judge` and `column` index the experiment's cells."""

    estimator: Estimator
    effect: Effect
    experiment: Experiment
    judge: int
    column: int

    def weights(self, contrast: str) -> Mapping[str, float]:
        return next(each.weights for each in self.experiment.design.contrasts if each.effect == contrast)


def pooled(of_judge: Callable[[OneJudge], Linear]) -> Callable[[Estimator, Effect], Linear]:
    """Makes an estimator out of one for a single judge: the mean over the judges that the effect is about."""

    def estimate(estimator: Estimator, effect: Effect) -> Linear:
        experiment, judges = estimator.experiment(effect), estimator.judges(effect)
        estimates, reasons = [], []
        for judge in judges:
            asked = OneJudge(estimator, effect, experiment, judge, experiment.column(effect.dimension))
            key = (effect.name, experiment.design.name, effect.dimension, effect.against, judge)
            try:
                estimates.append(estimator.once(key, partial(of_judge, asked)))
            except NotEstimable as reason:
                reasons.append(str(reason))
        if not estimates:
            raise NotEstimable(max(reasons, key=reasons.count, default="there are no judges"))
        if not reasons:
            return pool(estimates)
        return replace(
            pool(estimates), note=f"Only {len(estimates)} of {len(judges)} judges have an estimate."
        )

    return estimate


@cache
def _function(name: str) -> Callable[[Estimator, Effect], Interval]:
    module, function = name.split(".")
    return cast(
        Callable[[Estimator, Effect], Interval], getattr(import_module(f".{module}", __package__), function)
    )
