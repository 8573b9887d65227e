"""Whether a study that stops early has seen enough."""

from ...dataset.dataset import Dataset
from ..effects.estimator import Estimator
from .rulings import decide


def settled(dataset: Dataset) -> bool:
    """Whether every verdict passes or fails on the evidence. Missing trials settle nothing."""
    manifest = dataset.manifest
    if not (manifest.stop_early and manifest.expectations):
        return False
    estimator = Estimator(manifest, dataset.ratings)
    verdicts = (decide(estimator, expectation) for expectation in manifest.expectations)
    return all(verdict["outcome"] != "inconclusive" and not verdict["missing"] for verdict in verdicts)
