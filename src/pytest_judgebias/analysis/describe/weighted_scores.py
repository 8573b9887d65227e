"""What a weighted judge's scores are, and how far they can be trusted."""

from collections.abc import Iterator
from statistics import fmean

from ...dataset.dataset import Dataset
from ..schema import Weighting


def weighting(dataset: Dataset) -> Iterator[Weighting]:
    for judge in dataset.manifest.judges:
        rows = [row for row in dataset.rows if row.judge == judge.name] if judge.weighted else []
        outside = [share for row in rows for share in row.outside_scale.values()]
        if not outside:
            continue
        temperature = judge.params.get("temperature")
        yield Weighting(
            judge=judge.name,
            measures="mean" if temperature in (None, 1) else "lean",
            temperature=temperature,
            scores=len(outside),
            outside_scale=fmean(outside),
            most_outside_scale=max(outside),
            gap_to_sampled=fmean(
                abs(row.scores.get(name, sampled) - sampled)
                for row in rows
                for name, sampled in row.sampled_scores.items()
            ),
        )
