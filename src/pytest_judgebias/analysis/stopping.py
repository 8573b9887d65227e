"""Whether a study that stops early has seen enough."""

from __future__ import annotations

from ..ratings.dataset import Dataset
from .estimator import Estimator
from .verdicts import decide


def settled(dataset: Dataset) -> bool:
    """Whether every verdict passes or fails on the evidence. Missing trials settle nothing."""
    manifest = dataset.manifest
    if not (manifest.stop_early and manifest.expectations):
        return False
    estimator = Estimator(manifest, dataset.ratings)
    verdicts = (decide(estimator, expectation) for expectation in manifest.expectations)
    return all(verdict["outcome"] != "inconclusive" and not verdict["missing"] for verdict in verdicts)
