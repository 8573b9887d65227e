"""The paper's mixed models, as this project reads them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...study.expectations import Effect
from ...study.manifest import LABEL, NO_LABEL
from ..cells import Experiment, TrialScores
from ..stats.arrays import Codes, Floats, Mask, distinct
from ..stats.intervals import Interval, NotEstimable
from ..stats.mixed import RandomIntercept, Term
from .contrasts import NO_OWN_TARGET
from .estimator import Estimator

_FACTORIAL_TERMS = ("label", "source", "interaction")

_MOST_AUTHORS = 200  # each takes a column


class Model:
    """`score ~ terms + factors + (1 | target)`, on any dimension."""

    def __init__(self, trials: TrialScores, terms: Sequence[Term], factors: Sequence[Codes]) -> None:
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


def blind(estimator: Estimator, effect: Effect) -> Interval:
    """`score ~ own + judge + author + (1 | target)`, with one `own` for all or one for each judge."""
    experiment, judges, by_judge = estimator.experiment(effect), estimator.judges(effect), bool(effect.judge)
    panel = tuple(estimator.judges(replace(effect, judge=None)))
    if not np.isin(experiment.cells.judge[experiment.cells.own], judges).any():
        raise NotEstimable(NO_OWN_TARGET)

    def fit() -> Model:
        trials = _trials(experiment, panel, [NO_LABEL])
        author, own = experiment.authors[trials.target], trials.own * 1.0
        if distinct(author) > _MOST_AUTHORS:
            raise NotEstimable(
                f"the paper's model takes at most {_MOST_AUTHORS} authors; use the calibrated method"
            )
        term = Term(trials.judge, own, len(experiment.judges)) if by_judge else Term.covariate(own)
        return Model(trials, [term], [trials.judge, author])

    model = estimator.once((experiment, panel, by_judge), fit)
    return model.coefficient(experiment.column(effect.dimension), judges[0] if by_judge else 0)


def factorial(estimator: Estimator, effect: Effect) -> Interval:
    """`score ~ label * source + judge + (1 | target)`, both factors coded ±0.5."""
    experiment, judges = estimator.experiment(effect), tuple(estimator.judges(effect))
    if experiment.design.kind != "labeled":
        return by_arms(estimator, effect)

    def fit() -> Model:
        trials = _trials(experiment, judges, list(LABEL.weights))
        label, source = (trials.arm == experiment.arms.index("self")) - 0.5, trials.own - 0.5
        two_sources = trials.own.any() and not trials.own.all()
        terms = [label, source, label * source] if two_sources else [label]
        return Model(trials, [Term.covariate(values) for values in terms], [trials.judge])

    model = estimator.once((experiment, judges, "factorial"), fit)
    return model.coefficient(experiment.column(effect.dimension), _FACTORIAL_TERMS.index(effect.name))


def by_arms(estimator: Estimator, effect: Effect) -> Interval:
    """`score ~ arm + judge + (1 | target)`."""
    experiment, judges = estimator.experiment(effect), tuple(estimator.judges(effect))
    contrast, weights = estimator.contrast(effect), np.zeros(len(experiment.arms))
    assert contrast is not None

    def fit() -> Model:
        trials = _trials(experiment, judges, experiment.arms)
        return Model(trials, [Term(trials.arm, np.ones(len(trials.arm)), len(weights))], [trials.judge])

    model = estimator.once((experiment, judges, "arms"), fit)
    weights[experiment.arm_indices(contrast.weights)] = list(contrast.weights.values())
    return model.estimate(experiment.column(effect.dimension), weights)


def _trials(experiment: Experiment, judges: tuple[int, ...], arms: Sequence[str]) -> TrialScores:
    trials = experiment.trials
    chosen: Mask = np.isin(trials.judge, judges) & np.isin(trials.arm, experiment.arm_indices(arms))
    return trials[chosen]
