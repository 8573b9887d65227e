"""A judge's lift for its own targets, against a reference score or the rest of a small panel."""

from dataclasses import replace

import numpy as np

from ...study.manifest import LABEL, NO_LABEL
from ..cells import Experiment
from ..stats.arrays import TINY, Floats, Mask, means
from ..stats.intervals import Linear, NotEstimable
from ..stats.unit_means import Units, unit_mean, with_influence
from .contrasts import NO_OWN_TARGET, own_gap
from .estimator import OneJudge, pooled

_CLEAR = 3  # standard errors by which the judge must follow the reference


@pooled
def own_author_gap(asked: OneJudge) -> Linear:
    experiment, judge, column = asked.experiment, asked.judge, asked.column
    flat = asked.estimator.checkup.flat_judges(experiment)
    cells, mine = experiment.cells, experiment.cells_of(judge)
    scores, own, units = experiment.unlabeled(column), cells.own[mine], cells.units[mine]
    if not own.any():
        raise NotEstimable(NO_OWN_TARGET)
    both = ~np.isnan(scores[mine] + cells.reference[mine])
    if both.any():
        return _against_reference(
            experiment, scores[mine][both], cells.reference[mine][both], own[both], units[both]
        )
    if judge in flat:
        raise NotEstimable("the judge barely tells targets apart, so its gap would only mirror their quality")
    peers = (cells.judge != judge) & ~np.isin(cells.judge, list(flat)) & ~np.isnan(scores)
    if not peers.any():
        raise NotEstimable("it takes a reference_score column, or another judge that tells targets apart")

    def lift(yardstick: Mask) -> Floats:
        severity = means(scores, cells.judge, len(experiment.judges))[cells.judge[yardstick]]
        others = means(scores[yardstick] - severity, cells.target[yardstick], len(experiment.authors))
        return scores[mine] - others[cells.target[mine]]

    values, note = (
        lift(peers & ~cells.own),
        "Includes the judge's taste for its author and its use of the scale.",
    )
    if np.isnan(values[own]).all() or np.isnan(values[~own]).all():
        values, note = (
            lift(peers),
            "The only yardstick is the other author, so this adds up both judges' gaps.",
        )
    return replace(own_gap(experiment, values, own, units, LABEL.weights), note=note)


def _against_reference(
    experiment: Experiment, scores: Floats, reference: Floats, own: Mask, units: Units
) -> Linear:
    """The gap in scores, less the part that the gap in the reference explains.

    Noise in the reference flattens the slope between the two. The true slope lies between that of the scores
    on the reference and the inverse of the reverse one, so the bounds cover both.
    """

    def gap(values: Floats) -> Linear:
        return own_gap(experiment, values, own, units, {NO_LABEL: 1})

    def average(values: Floats) -> Linear:
        return unit_mean(values, units, (0, 0), alike=False)

    score_gap, reference_gap = gap(scores), gap(reference)
    side = own.astype(np.intp)
    y, x = (values - means(values, side, 2)[side] for values in (scores, reference))
    covariance = average(x * y)
    if covariance.value <= max(_CLEAR * covariance.se, TINY):
        raise NotEstimable("the scores follow reference_score too loosely to allow for the reference's noise")

    def adjusted(instrument: Floats) -> Linear:
        strength = average(instrument * x).value
        slope = average(instrument * y).value / strength
        slope_error = average(instrument * (y - slope * x)).influence / strength
        influence = score_gap.influence - slope * reference_gap.influence - reference_gap.value * slope_error
        estimate = with_influence(score_gap, score_gap.value - slope * reference_gap.value, influence)
        return replace(estimate, extent=score_gap.extent, reach=gap(scores - slope * reference).reach)

    note = "The estimate takes reference_score as exact; the interval allows for any noise in it."
    return replace(adjusted(x), alternative=adjusted(y), note=note)
