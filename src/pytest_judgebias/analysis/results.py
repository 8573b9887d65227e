"""A dataset's results: the verdicts alone, or every analysis."""

from collections.abc import Iterable

from ..dataset.dataset import Dataset
from ..errors import StudyError
from ..study.catalogue import Kind
from ..study.expectations import Effect
from ..study.manifest import Manifest, Published
from .cells import Experiment
from .describe import choices, descriptives, side_by_side
from .describe.signature import signature
from .describe.weighted_scores import weighting
from .effects.effect_rows import effect_row, effect_rows, expected_effects, family_rows, study_effects
from .effects.estimator import Estimator
from .humans.human_results import human_results
from .impact.consequences import impacts, rankings
from .schema import FORMAT, PublishedRow, Results
from .stats.arrays import one_thread
from .verdicts.rulings import decide
from .verdicts.tallies import steadiness


@one_thread()
def summarize(dataset: Dataset) -> Results:
    """The verdicts, the judges' health, and the effects that the terminal shows."""
    estimator = Estimator(dataset.manifest, dataset.ratings)
    return _summary(dataset, estimator, study_effects(estimator, everything=False))


@one_thread()
def analyze(dataset: Dataset) -> Results:
    manifest, estimator = dataset.manifest, Estimator(dataset.manifest, dataset.ratings)
    experiments = estimator.experiments
    unlabeled = [experiments[design.name] for design in manifest.unlabeled]

    def of_kind(*kinds: Kind) -> list[Experiment]:
        return [experiment for experiment in experiments.values() if experiment.design.kind in kinds]

    effects = [*study_effects(estimator, everything=True), *side_by_side.comparisons(manifest)]
    matched = [(each, experiments[each.design.blind]) for each in of_kind("labeled") if each.design.blind]
    return {
        **_summary(dataset, estimator, effects),
        "study": manifest.name,
        "family_effects": family_rows(estimator),
        "score_matrices": [row for each in unlabeled for row in descriptives.score_matrices(each)],
        "label_by_source": [row for each in of_kind("labeled") for row in descriptives.label_by_source(each)],
        "matching": [row for each, blind in matched for row in descriptives.matching_balance(each, blind)],
        "patterns": [row for each in of_kind("labeled") for row in side_by_side.patterns(estimator, each)],
        "repeatability": [row for each in experiments.values() for row in descriptives.repeatability(each)],
        "judge_agreement": [row for each in unlabeled for row in descriptives.judge_agreement(each)],
        "snapshots": list(side_by_side.snapshots(estimator)),
        "mitigations": [row for each in of_kind("fix") for row in side_by_side.mitigations(estimator, each)],
        "pairwise": [
            row
            for each in of_kind("pairwise")
            if not each.design.blind
            for row in choices.pairwise_rates(each)
        ],
        "recognition": [
            row for each in of_kind("recognition") for row in choices.recognition_rates(estimator, each)
        ],
        "signature": signature(dataset.selections, manifest.seed) if dataset.selections else None,
    }


def _summary(dataset: Dataset, estimator: Estimator, effects: Iterable[Effect]) -> Results:
    manifest = estimator.manifest
    published = filter(None, (_ours(manifest, each) for each in manifest.published))
    verdicts = [decide(estimator, expectation) for expectation in manifest.expectations]
    rows = effect_rows(estimator, [*effects, *expected_effects(manifest), *published])
    results = Results(
        format=FORMAT,
        simulated=manifest.simulated,
        verdicts=verdicts,
        effects=rows,
        health=estimator.checkup.report(),
        published=[_beside_ours(estimator, each) for each in manifest.published],
        weighting=list(weighting(dataset)),
        impact=list(impacts(estimator, rows, verdicts)),
        rankings=list(rankings(estimator, rows)),
    )
    if manifest.scorecard:
        results["steadiness"] = steadiness(estimator)
    return {**results, **human_results(dataset, estimator)}


def _ours(manifest: Manifest, published: Published) -> Effect | None:
    """The study's counterpart of a published estimate, if it has one."""
    effect = Effect(published.effect, None, published.dimension, published.method)
    try:
        manifest.check(effect.positive())
    except StudyError:
        return None
    return effect


def _beside_ours(estimator: Estimator, published: Published) -> PublishedRow:
    effect = _ours(estimator.manifest, published)
    return PublishedRow(
        effect=published.effect,
        method=published.method,
        dimension=published.dimension,
        estimate=published.estimate,
        ci_low=published.ci_low,
        ci_high=published.ci_high,
        ours=effect_row(estimator, effect) if effect else None,
    )
