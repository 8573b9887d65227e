"""All that the human labels show, for `results.json`."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from ...dataset.dataset import Dataset
from ...study.catalogue import HUMAN_AGREEMENT
from ...study.expectations import Effect
from ...study.rubric import AVERAGE
from ..effects.estimator import Estimator
from ..effects.human_agreement import has_labels, people_of, uneven_labels
from ..stats.arrays import distinct
from ..stats.intervals import NotEstimable
from ..stats.powered_means import LEAST_LABELED
from .agreement_detail import agreement_details
from .common_scale import CommonScale, ends, stray_label
from .corrections import Correction, corrections
from .judged_targets import PeopleScores
from .label_budget import budget
from .result_rows import AgreementDetail, Corrected, CorrectedDifference, LabelSummary


class HumanResults(TypedDict):
    human_labels: list[LabelSummary]
    human_agreement: list[AgreementDetail]
    corrected: list[Corrected]
    corrected_pass_rates: list[Corrected]
    corrected_differences: list[CorrectedDifference]


def human_results(dataset: Dataset, estimator: Estimator) -> HumanResults:
    experiments = (estimator.experiments[design.name] for design in dataset.manifest.unlabeled)
    if (experiment := next(filter(has_labels, experiments), None)) is None:
        return HumanResults(
            human_labels=[],
            human_agreement=[],
            corrected=[],
            corrected_pass_rates=[],
            corrected_differences=[],
        )
    people, uneven = people_of(estimator, experiment), uneven_labels(estimator, experiment)
    alpha = 0.025 * estimator.error_share(Effect(HUMAN_AGREEMENT, experiment=experiment.design.name))
    labeled = np.array(list(people.raters(AVERAGE)), np.intp)
    reason = None
    if stray := stray_label(dataset.manifest, people.label_means(AVERAGE)[labeled]):
        reason = stray
    elif uneven:
        reason = f"{uneven}. Draw a random one with `judgebias sample` or jb.sample_to_label"
    elif distinct(experiment.units.codes[labeled]) < LEAST_LABELED:
        reason = f"it takes human labels on {LEAST_LABELED} {experiment.units.noun}s"
    found = [
        correction
        for judge in (() if reason else experiment.present)
        for dimension in (AVERAGE, *people.dimensions)
        for correction in corrections(people, judge, dimension)
    ]
    rows = [(each.measure, row) for each in found for row in each.rows(alpha)]
    summary = LabelSummary(
        experiment=experiment.design.name,
        targets=distinct(experiment.ratings.target.codes[experiment.rows]),
        labels=len(labeled),
        random=uneven is None,
        reason=reason and f"{reason[0].upper()}{reason[1:]}.",
        same_scale=_same_scale(people),
        labels_to_halve=_labels_to_halve(found),
    )
    return HumanResults(
        human_labels=[summary],
        human_agreement=list(agreement_details(dataset, people, alpha)),
        corrected=[row for measure, row in rows if measure == "mean"],
        corrected_pass_rates=[row for measure, row in rows if measure == "pass_rate"],
        corrected_differences=[row for each in found for row in each.differences(alpha)],
    )


def _same_scale(people: PeopleScores) -> bool:
    experiment = people.experiment
    try:
        scales = [CommonScale.of(experiment.manifest, people.of(it, AVERAGE)) for it in experiment.present]
    except NotEstimable:
        return False
    return all(ends(each.humans) == ends(each.judges) for each in scales)


def _labels_to_halve(found: Sequence[Correction]) -> int | None:
    needs = []
    for each in found:
        if (each.measure, each.dimension) == ("mean", AVERAGE):
            plan = budget(each, None, trust_labels=True)
            now = int(each.targets.labeled.sum())
            needs.append(plan.labels(plan.precision(now) / 2) if plan.measured else None)
    return None if None in needs else max(filter(None, needs), default=None)
