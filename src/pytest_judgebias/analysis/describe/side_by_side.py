"""Effects that are read together: a judge's two shifts, two snapshots, and a judge before and after a fix.

A judge's pattern is the signs of its two shifts, Holm-corrected over the whole panel at 5%.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from ...study.expectations import Effect
from ...study.manifest import LABEL_SHIFTS, Manifest
from ..cells import Experiment
from ..effects.effect_rows import effect_row
from ..effects.estimator import Estimator
from ..schema import BiasChange, JudgePattern, Mitigation, Pattern, Snapshot
from ..stats.arrays import Floats, finite

_SMALL_PANEL = 3  # in which every two judges are compared
_PATTERNS: dict[tuple[int, int], Pattern] = {  # by the signs of the self and other shifts
    (1, -1): "bidirectional",
    (1, 0): "self-boost",
    (0, -1): "other-penalty",
    (-1, -1): "both lower",
    (1, 1): "both higher",
    (0, 0): "none",
}


def patterns(estimator: Estimator, experiment: Experiment) -> Iterator[JudgePattern]:
    name = experiment.design.name
    if not all(shift.effect in experiment.design.effects for shift in LABEL_SHIFTS):
        return
    shifts = {
        judge: [effect_row(estimator, Effect(shift.effect, judge, experiment=name)) for shift in LABEL_SHIFTS]
        for judge in experiment.judges
    }
    shifts = {judge: rows for judge, rows in shifts.items() if all(row["p"] is not None for row in rows)}
    adjusted = holm(np.array([row["p"] for rows in shifts.values() for row in rows], np.float64)).reshape(
        -1, 2
    )
    for (judge, rows), ps in zip(shifts.items(), adjusted, strict=True):
        own, other = (
            int(np.sign(row["estimate"] or 0)) if p < 0.05 else 0 for row, p in zip(rows, ps, strict=True)
        )
        yield JudgePattern(
            experiment=name,
            judge=judge,
            pattern=_PATTERNS.get((own, other), "reversed"),
            self_label_shift=rows[0],
            other_label_shift=rows[1],
            self_p_holm=finite(ps[0]),
            other_p_holm=finite(ps[1]),
        )


def holm(p_values: Floats) -> Floats:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def comparisons(manifest: Manifest) -> Iterator[Effect]:
    """The score shift and agreement of each two judges that are compared."""
    for design in manifest.unlabeled:
        for judge, against in _compared(manifest):
            yield from (
                Effect(name, judge, experiment=design.name, against=against)
                for name in design.effects_from("two judges")
            )


def snapshots(estimator: Estimator) -> Iterator[Snapshot]:
    manifest = estimator.manifest
    for judge, against in _compared(manifest):
        scores = {
            name: effect_row(estimator, Effect(name, judge, experiment=design.name, against=against))
            for design in manifest.unlabeled[:1]
            for name in design.effects_from("two judges")
        }
        yield Snapshot(
            judge=judge,
            against=against,
            score_shift=scores.get("score_shift"),
            agreement=scores.get("agreement"),
            biases=[
                _change(estimator, Effect(contrast.effect, judge, experiment=design.name), against)
                for design in manifest.designs
                for contrast in design.contrasts
            ],
        )


def mitigations(estimator: Estimator, experiment: Experiment) -> Iterator[Mitigation]:
    name = experiment.design.name
    for judge in (None, *experiment.judges) if len(experiment.judges) > 1 else experiment.judges:
        before, after, removed, kept = (
            effect_row(estimator, Effect(effect, judge, experiment=name))
            for effect in ("bias_before", "bias_after", "bias_removed", "discrimination_kept")
        )
        yield Mitigation(
            experiment=name,
            judge=judge,
            bias_before=before,
            bias_after=after,
            bias_removed=removed,
            discrimination_kept=kept,
        )


def _change(estimator: Estimator, effect: Effect, against: str) -> BiasChange:
    return BiasChange(
        effect=effect.name,
        experiment=estimator.experiment(effect).design.name,
        judge=effect_row(estimator, effect),
        against=effect_row(estimator, replace(effect, judge=against)),
        growth=effect_row(
            estimator, replace(effect, against=against), lambda: estimator.growth(effect, against)
        ),
    )


def _compared(manifest: Manifest) -> list[tuple[str, str]]:
    """(judge, against): those that expectations name, snapshots of one model, and all of a small panel."""
    named = [(each.effect.judge, each.other or each.effect.against) for each in manifest.expectations]
    pairs = list(dict.fromkeys((judge, against) for judge, against in named if judge and against))
    for earlier, later in combinations(manifest.judges, 2):
        snapshot = earlier.model == later.model and earlier.snapshot != later.snapshot
        listed = {(later.name, earlier.name), (earlier.name, later.name)} & set(pairs)
        if (snapshot or len(manifest.judges) <= _SMALL_PANEL) and not listed:
            pairs.append((later.name, earlier.name))
    return pairs
