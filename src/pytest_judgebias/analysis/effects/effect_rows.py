"""The table of effects."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...study.expectations import METHODS, Effect
from ...study.manifest import Manifest
from ..cells import Experiment
from ..schema import EffectRow
from ..stats.arrays import finite
from ..stats.intervals import Interval, NotEstimable
from .estimator import Estimator
from .favour_scores import family_names
from .human_agreement import has_labels
from .preference import favour
from .regressions import reported_regressions

_ALPHA = 0.025


def effect_row(
    estimator: Estimator, effect: Effect, compute: Callable[[], Interval] | None = None
) -> EffectRow:
    row = EffectRow(
        effect=effect.name,
        method=effect.method,
        experiment=estimator.experiment(effect).design.name,
        judge=effect.judge,
        dimension=effect.dimension,
        estimate=None,
        se=None,
        df=None,
        ci_low=None,
        ci_high=None,
        p=None,
        n=0,
    )
    if effect.against is not None:
        row["against"] = effect.against
    try:
        estimate = compute() if compute else estimator.get(effect)
    except NotEstimable as reason:
        row["reason"] = f"{str(reason)[0].upper()}{str(reason)[1:]}."
        return row
    share = estimator.error_share(effect)
    low, high = estimate.bounds(_ALPHA * share)
    row["estimate"], row["se"], row["df"] = (
        finite(round(n, 12)) for n in (estimate.value, estimate.se, estimate.df)
    )
    row["ci_low"], row["ci_high"], row["p"] = finite(low), finite(high), finite(min(estimate.p() / share, 1))
    row["n"] = int(estimate.units)
    if note := " ".join(filter(None, (estimate.note, _caution(estimator, effect)))):
        row["note"] = note
    return row


def effect_rows(estimator: Estimator, effects: Sequence[Effect]) -> list[EffectRow]:
    """Each effect once, and for the pooled contrasts how much the judges differ."""
    placed = (replace(effect, experiment=estimator.experiment(effect).design.name) for effect in effects)
    rows = {effect: effect_row(estimator, effect) for effect in dict.fromkeys(placed)}
    for effect, row in rows.items():
        if effect.judge is None and effect.method == "calibrated" and estimator.contrast(effect) is not None:
            each = [rows.get(replace(effect, judge=judge.name)) for judge in estimator.manifest.judges]
            known = np.array([(one["estimate"], one["se"]) for one in each if one and one["se"] is not None])
            if len(known) > 1:
                row["judge_sd"] = finite(
                    math.sqrt(max(known[:, 0].var(ddof=1) - np.mean(known[:, 1] ** 2), 0))
                )
    return list(rows.values())


def study_effects(estimator: Estimator, everything: bool) -> Iterator[Effect]:
    """Each experiment's effects: calibrated and on the average, or by every method on every dimension."""
    for name, experiment in estimator.experiments.items():
        regressions = reported_regressions(estimator, experiment, everything)
        for effect in (
            *_unlabeled_effects(experiment),
            *experiment.design.effects,
            *regressions,
        ):
            by_paper = everything and experiment.design.meanings[effect].paper_estimator
            for method in METHODS if by_paper else METHODS[:1]:
                for dimension in experiment.dimensions[: None if everything else 1]:
                    for judge in (None, *experiment.judges):
                        yield Effect(effect, judge, dimension, method, name)


def expected_effects(manifest: Manifest) -> Iterator[Effect]:
    for expectation in manifest.expectations:
        yield expectation.effect
        if expectation.other is not None:
            yield replace(expectation.effect, judge=expectation.other)


def family_rows(estimator: Estimator) -> list[EffectRow]:
    """Each family's preference for its own kind."""
    rows = []
    for effect in study_effects(estimator, everything=True):
        if estimator.meaning(effect).of_families and effect.judge is None:
            for index, family in enumerate(family_names(estimator.experiment(effect))):
                row = effect_row(estimator, effect, partial(favour, estimator, effect, index))
                row["family"] = family
                rows.append(row)
    return rows


def _unlabeled_effects(experiment: Experiment) -> list[str]:
    manifest, design = experiment.manifest, experiment.design
    if design not in manifest.unlabeled:
        return []
    names = design.effects_from("panel") + (design.effects_from("humans") if has_labels(experiment) else ())
    names = tuple(name for name in names if not design.meanings[name].is_regression)
    return [name for name in names if manifest.families or not design.meanings[name].of_families]


def _caution(estimator: Estimator, effect: Effect) -> str:
    matched = estimator.experiment(effect).design.pairs is not None
    if estimator.meaning(effect).includes_quality and not matched:
        return "Descriptive: it includes any real difference in quality."
    if estimator.baseline_chose_the_pairs(effect):
        return "The baseline is the blind scores that chose the pairs, which regress to the mean."
    return ""
