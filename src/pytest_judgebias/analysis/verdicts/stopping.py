"""Whether a study that stops early has seen enough."""

from ...dataset.dataset import Dataset
from ...study.expectations import Expectation
from ..effects.estimator import Estimator
from .rulings import rule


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
