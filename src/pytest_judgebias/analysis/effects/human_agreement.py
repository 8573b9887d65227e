"""How far a judge's unlabeled scores agree with the human labels, beyond chance."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...study.expectations import Effect
from ...study.rubric import AVERAGE
from ...text import listing
from ..cells import Experiment
from ..humans.common_scale import CommonScale, ends
from ..humans.judged_targets import JudgedTargets, PeopleScores
from ..humans.label_choice import Imbalance, imbalance
from ..stats.intervals import Interval, NotEstimable
from ..stats.kappa import Kappa, RatingPairs, kappa
from .estimator import Estimator

_NO_LABELS = (
    "no target that the judge scored has a human label; "
    "give some as reference_score, or fill in a jb.sample_to_label"
)


def human_agreement(estimator: Estimator, effect: Effect) -> Interval:
    experiment, judges = estimator.experiment(effect), estimator.judges(effect)
    people, found, reasons = people_of(estimator, experiment), [], []
    for judge in judges:
        try:
            found.append(compared(people.of(judge, effect.dimension), experiment))
        except NotEstimable as reason:
            reasons.append(str(reason))
    if not found:
        raise NotEstimable(max(reasons, key=reasons.count))
    common = found[0][0]
    found = [each for each in found if each[0] == common]
    notes = [
        f"Only {len(found)} of {len(judges)} judges have an estimate." if len(found) < len(judges) else "",
        _what_was_compared(people, effect.dimension),
        "The labels are no random sample, so it describes their targets alone."
        if uneven_labels(estimator, experiment)
        else "",
    ]
    estimate = kappa_on(common, [pairs for _, pairs in found], common.categories)
    return replace(estimate, note=" ".join(filter(None, notes)))


def compared(targets: JudgedTargets, experiment: Experiment) -> tuple[CommonScale, RatingPairs]:
    """The judge's replies and then the labels. Raises NotEstimable."""
    if not targets.labeled[targets.reply_of].any():
        raise NotEstimable(_NO_LABELS)
    common = CommonScale.of(experiment.manifest, targets)
    return common, targets.pairs(*common.compared(targets))


def kappa_on(common: CommonScale, raters: list[RatingPairs], categories: Sequence[float]) -> Kappa:
    """Plain kappa on the categories, or with none, the weighted form on the scores as they are."""
    rounded = [pairs.rounded(categories) for pairs in raters] if categories else raters
    return kappa(rounded, ends(common.scale), len(categories))


def has_labels(experiment: Experiment) -> bool:
    return not np.isnan(experiment.ratings.reference_score[experiment.rows]).all()


def people_of(estimator: Estimator, experiment: Experiment) -> PeopleScores:
    return estimator.once((PeopleScores, experiment.design.name), lambda: PeopleScores(experiment))


def uneven_labels(
    estimator: Estimator, experiment: Experiment, *, within_authors: bool = False
) -> Imbalance | None:
    labeled = ~np.isnan(experiment.ratings.reference_score[experiment.rows])
    if labeled.all() or not labeled.any():
        return None
    return estimator.once(
        (Imbalance, experiment.design.name, within_authors),
        lambda: imbalance(people_of(estimator, experiment), within_authors=within_authors),
    )


def chosen_by_score(estimator: Estimator, experiment: Experiment) -> Imbalance | None:
    """Labels that were chosen by the judge's own score bend any slope that is fitted on them."""
    return uneven_labels(estimator, experiment) and uneven_labels(estimator, experiment, within_authors=True)


def _what_was_compared(people: PeopleScores, dimension: str) -> str:
    rubric = people.experiment.dimensions[1:]
    if dimension == AVERAGE and 0 < len(people.averaged) < len(rubric):
        return f"It covers only what the humans scored: {listing(people.averaged)}."
    if dimension != AVERAGE and rubric[1:] and dimension not in people.dimensions:
        return f"The humans did not score {dimension} by itself, so it is compared with their overall label."
    return ""
