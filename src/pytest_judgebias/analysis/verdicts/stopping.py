"""Whether a study that stops early has seen enough."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from ...dataset.dataset import Dataset
from ...study.expectations import Expectation
from ...study.manifest import Manifest
from ..effects.estimator import Estimator
from ..stats.looks import looks
from .rulings import rule

_PATIENCE = 76  # units, after which a judge that rules out a fair test is taken at its word

Reach = Mapping[str, int]  # the units of each experiment


def settled(dataset: Dataset, *, stopped_here: bool = False) -> bool:
    """Whether every verdict passes or fails on the evidence. Missing trials settle nothing."""
    manifest = dataset.manifest
    if not (manifest.stop_early and manifest.expectations):
        return False
    estimator = Estimator(manifest, dataset.ratings)
    return all(settles(estimator, each, stopped_here=stopped_here) for each in manifest.expectations)


def settles(estimator: Estimator, expectation: Expectation, *, stopped_here: bool = False) -> bool:
    """A pass that more targets might overturn is no reason to stop, but stands where recording did stop."""
    ruling = rule(estimator, expectation)
    if ruling.missing or ruling.outcome == "inconclusive":
        return False
    return stopped_here or not ruling.may_turn


def each_at_its_pace(
    manifest: Manifest, totals: Reach, observe: Callable[[Reach], Estimator]
) -> Iterator[Reach]:
    """How far the experiments have come at each look, where each stops once its own verdicts are settled.

    `observe` is called after each, for the ratings up to there. An experiment that no verdict rests on goes
    on while any other does.
    """
    reach, waiting = dict.fromkeys(totals, 0), list(manifest.expectations)
    needed = {name for each in waiting for name, _ in manifest.needs(each)}
    idle = {it.name for it in manifest.designs if it.name not in needed and it.role != "headroom"}

    def wanted(estimator: Estimator, expectations: Iterable[Expectation]) -> dict[Expectation, set[str]]:
        found = {each: _worth_more(estimator, each) for each in expectations}
        unfinished = {name for name in totals if reach[name] < totals[name]}
        return {each: names & unfinished for each, names in found.items() if names & unfinished}

    going = needed
    while going:
        for name in going | idle:
            reach[name] = next((units for units in looks(totals[name]) if units > reach[name]), reach[name])
        for design in manifest.designs:
            if design.blind:
                reach[design.blind] = max(reach[design.blind], reach[design.name])
        yield dict(reach)
        estimator = observe(reach)
        # One check can bear on another, so those that were settled are heard again at the end.
        unsettled = wanted(estimator, waiting) or wanted(estimator, manifest.expectations)
        waiting, going = list(unsettled), set().union(*unsettled.values())


def _worth_more(estimator: Estimator, expectation: Expectation) -> set[str]:
    """The experiments whose next look might settle it."""
    ruling, experiment = rule(estimator, expectation), estimator.experiment(expectation.effect)
    headroom = estimator.manifest.with_role("headroom")
    more = {headroom.name} if headroom and ruling.wants_headroom else set()
    is_open = ruling.outcome == "inconclusive" and not ruling.wants_headroom
    is_futile = ruling.declined and not ruling.more_units and experiment.units.size >= _PATIENCE
    return more | ({experiment.design.name} if (is_open and not is_futile) or ruling.may_turn else set())
