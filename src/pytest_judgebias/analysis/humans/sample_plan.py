"""Which targets people should label, and how many."""

import math

import numpy as np

from ...dataset.dataset import Dataset
from ...errors import StudyError
from ...study.rubric import AVERAGE
from ..effects.estimator import Estimator
from ..effects.human_agreement import people_of, uneven_labels
from .corrections import corrections
from .label_budget import budget


class SamplePlan:
    def __init__(self, dataset: Dataset) -> None:
        manifest = dataset.manifest
        if not manifest.unlabeled:
            raise StudyError(
                "human labels go with the scores of single targets that carry no cue, as in jb.Blind(), "
                "and there are none here"
            )
        estimator = Estimator(manifest, dataset.ratings)
        self._experiment = experiment = estimator.experiments[manifest.unlabeled[0].name]
        self._people = people_of(estimator, experiment)
        self.labels_are_random = uneven_labels(estimator, experiment) is None
        names = dataset.ratings.target.levels
        self.targets = [names[code] for code in np.unique(dataset.ratings.target.codes[experiment.rows])]

    def labels_needed(self, precision: float, *, by_author: bool) -> tuple[int, bool]:
        """For every judge, and whether that rests on the spread of real labels."""
        if not isinstance(precision, int | float) or not 0 < precision < math.inf:
            raise StudyError(f"a precision is half the width of the interval, above zero, not {precision!r}")
        plans = [
            budget(each, author, trust_labels=self.labels_are_random)
            for judge in self._experiment.present
            for each in corrections(self._people, judge, AVERAGE)
            if each.measure == "mean"
            for author in (each.groups if by_author else [None])
        ]
        if not plans:
            raise StudyError(
                "a precision takes the judge's scores, so record the study first, or give a size"
            )
        shares = []
        for plan in plans:
            if (labels := plan.labels(precision)) is None:
                best = max(each.precision(each.targets) for each in plans)
                needed = math.ceil(len(self.targets) * (best / precision) ** 2)
                raise StudyError(
                    f"labeling every target would give only ±{best:.3g}, since the targets are a sample too; "
                    f"for ±{precision:g} it takes about {needed:,} targets"
                )
            shares.append(labels / plan.targets)
        return math.ceil(round(max(shares) * len(self.targets), 6)), all(plan.measured for plan in plans)
