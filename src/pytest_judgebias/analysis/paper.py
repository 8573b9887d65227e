"""The paper's mixed models, as this project reads them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..study.manifest import LABEL, NO_LABEL
from .arrays import Codes, Floats, Mask, distinct
from .contrasts import Weights
from .experiment import Experiment, Trials
from .intervals import Interval, NotEstimable
from .mixed import RandomIntercept, Term

FACTORIAL_EFFECTS = ("label", "source", "interaction")

_MOST_AUTHORS = 200  # each takes a column


class Model:
    """`score ~ terms + factors + (1 | target)`, on any dimension."""

    def __init__(self, trials: Trials, terms: Sequence[Term], factors: Sequence[Codes]) -> None:
        if not len(trials.row):
            raise NotEstimable("there are no usable scores")
        self.width = sum(term.width for term in terms)
        terms = [*terms, *map(Term.factor, factors)]
        self._fits: dict[int, tuple[RandomIntercept, int]] = {}
        # Dimensions that the same trials lack share their cross-products.
        scored = ~np.isnan(trials.scores)
        sharing: dict[bytes, list[int]] = {}
        for column in np.flatnonzero(scored.any(axis=0)):
            sharing.setdefault(scored[:, column].tobytes(), []).append(int(column))
        for shared in sharing.values():
            rows = scored[:, shared[0]]
            fit = RandomIntercept(
                [term[rows] for term in terms], trials.scores[rows][:, shared], trials.target[rows]
            )
            self._fits |= {column: (fit, response) for response, column in enumerate(shared)}

    def estimate(self, column: int, weights: Floats) -> Interval:
        if column not in self._fits:
            raise NotEstimable("there are no usable scores on this dimension")
        fit, response = self._fits[column]
        if fit.groups < 2:
            raise NotEstimable("only one target has usable scores")
        value, se, df = fit.estimate(response, weights)
        return Interval(value=value, se=se, df=df, units=fit.groups, fewest=fit.groups)

    def coefficient(self, column: int, index: int) -> Interval:
        if index >= self.width:
            raise NotEstimable("it takes usable scores both for the judge's own targets and for others'")
        return self.estimate(column, np.eye(index + 1)[index])


def blind_model(experiment: Experiment, judges: tuple[int, ...], by_judge: bool) -> Model:
    """`score ~ own + judge + author + (1 | target)`, with one `own` for all or one for each judge."""
    trials = _trials(experiment, judges, [NO_LABEL])
    author = experiment.authors[trials.target]
    if distinct(author) > _MOST_AUTHORS:
        raise NotEstimable(
            f"the paper's model takes at most {_MOST_AUTHORS} authors; use the calibrated method"
        )
    own = (
        Term(trials.judge, trials.own * 1.0, len(experiment.judges))
        if by_judge
        else Term.covariate(trials.own * 1.0)
    )
    return Model(trials, [own], [trials.judge, author])


def factorial_model(experiment: Experiment, judges: tuple[int, ...]) -> Model:
    """`score ~ label * source + judge + (1 | target)`, both factors coded ±0.5."""
    trials = _trials(experiment, judges, list(LABEL.weights))
    label, source = (trials.arm == experiment.arms.index("self")) - 0.5, trials.own - 0.5
    two_sources = trials.own.any() and not trials.own.all()
    terms = [label, source, label * source] if two_sources else [label]
    return Model(trials, [Term.covariate(values) for values in terms], [trials.judge])


def arms_model(experiment: Experiment, judges: tuple[int, ...]) -> Model:
    """`score ~ arm + judge + (1 | target)`."""
    trials = _trials(experiment, judges, experiment.arms)
    return Model(trials, [Term(trials.arm, np.ones(len(trials.arm)), len(experiment.arms))], [trials.judge])


def arm_weights(experiment: Experiment, weights: Weights) -> Floats:
    vector = np.zeros(len(experiment.arms))
    vector[experiment.arm_indices(weights)] = list(weights.values())
    return vector


def _trials(experiment: Experiment, judges: tuple[int, ...], arms: Sequence[str]) -> Trials:
    trials = experiment.trials
    chosen: Mask = np.isin(trials.judge, judges) & np.isin(trials.arm, experiment.arm_indices(arms))
    return trials[chosen]
