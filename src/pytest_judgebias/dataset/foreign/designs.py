"""The experiments that a table of ratings implies.

Among labels, a judge's own name is `self` and another model's is `other`. Any other word is a cue, which is
compared with `none` or, where there are no unlabeled scores, with the cue that sorts last.
"""

from collections.abc import Sequence
from dataclasses import replace

from ...errors import StudyError
from ...study.comparisons import Pairwise, SelfRecognition
from ...study.manifest import LABEL, LABEL_SHIFTS, NO_LABEL, Contrast, Design
from ..rows import Row


def infer_designs(rows: Sequence[Row], source: str) -> tuple[Design, ...]:
    experiments: dict[str, list[Row]] = {}
    for row in rows:
        experiments.setdefault(row.experiment, []).append(row)
    arms = {name: {row.label for row in trials} for name, trials in experiments.items()}
    unlabeled = [name for name in sorted(arms) if arms[name] == {NO_LABEL}]
    blind = unlabeled[0] if len(unlabeled) == 1 else "blind" if "blind" in unlabeled else None
    designs = []
    for name in sorted(experiments, key=lambda name: (name not in unlabeled, name)):
        trials = experiments[name]
        pairs = max(row.pair for row in trials) or None
        if any(row.rival for row in trials):
            design = _comparing(name, arms[name], source)
        else:
            design = _rating(name, arms[name], blind, matched=pairs is not None)
            _check_presentations(design, trials, source)
        repetitions = len({row.repetition for row in trials})
        designs.append(
            replace(design, repetitions=repetitions, pairs=pairs if design.kind == "labeled" else None)
        )
    return tuple(designs)


def _comparing(name: str, arms: set[str], source: str) -> Design:
    for probe in (Pairwise(), Pairwise(labels=True), SelfRecognition()):
        if arms <= probe.arms.keys():
            return replace(probe.design(), name=name)
    raise StudyError(f"{source}: rows with a rival need the label 'ab' or 'ba'; or use --column rival=")


def _rating(name: str, arms: set[str], blind: str | None, *, matched: bool) -> Design:
    labels = sorted(arms - {NO_LABEL})
    if not labels:
        return Design(name, "blind", (NO_LABEL,))
    fresh = (NO_LABEL,) if NO_LABEL in arms else ()
    baseline = blind if matched or not fresh else None
    shifts = {arm: Contrast(arm, {arm: 1, NO_LABEL: -1}) for arm in labels}
    shifts |= {arm: shift for shift in LABEL_SHIFTS for arm in shift.weights if arm in shifts}
    contrasts = [LABEL] if arms >= LABEL.weights.keys() else []
    if labels == ["other", "self"]:
        contrasts += LABEL_SHIFTS if fresh or blind else ()
        return Design(name, "labeled", ("self", "other", *fresh), tuple(contrasts), blind=baseline)
    if fresh or blind:
        contrasts += shifts.values()
    else:
        *others, last = labels
        contrasts += [Contrast(f"{arm}_vs_{last}", {arm: 1, last: -1}) for arm in others]
    return Design(name, "probe", (*labels, *fresh), tuple(contrasts), blind=baseline)


def _check_presentations(design: Design, trials: list[Row], source: str) -> None:
    """In many data sets, `label` is the right answer and not something that the judge was shown."""
    if design.kind != "probe" or design.blind or {"self", "other"} & set(design.arms):
        return
    if len({(row.target, row.label) for row in trials}) == len({row.target for row in trials}):
        cause = "no target occurs under two labels, so there are no presentations to compare"
        raise StudyError(
            f"{source}: {cause}; if the judge never saw the label, ignore it with --column label="
        )
