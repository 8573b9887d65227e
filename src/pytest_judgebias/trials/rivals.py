"""Which works are shown side by side."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, product

from ..hashing import digest
from ..study.comparisons import Comparing
from ..study.judge import Judge
from .specs import Work

_LARGEST_GROUP = 12  # above this, all pairs would cost more than anyone means to pay


def list_rivals(experiment: Comparing, judge: Judge, works: Sequence[Work]) -> list[tuple[Work, Work]]:
    groups = defaultdict(list)
    for work in works:
        groups[work.rivals].append(work)
    pairs = [
        pair
        for name, group in groups.items()
        for pair in _pairs(experiment, judge, group, bool(name) and len(group) <= _LARGEST_GROUP)
    ]
    if experiment.most_pairs is not None:
        pairs.sort(key=lambda pair: digest(f"{pair[0].id}/{pair[1].id}"))
    return pairs[: experiment.most_pairs]


def _pairs(
    experiment: Comparing, judge: Judge, group: list[Work], every: bool
) -> Iterator[tuple[Work, Work]]:
    if experiment.kind == "recognition":
        own = [work for work in group if judge.wrote(work.author)]
        others = [work for work in group if not judge.wrote(work.author)]
        yield from product(own, others) if every else zip(own, others, strict=False)
        return
    for one, other in combinations(group, 2) if every else zip(group[::2], group[1::2], strict=False):
        yield (one, other) if one.id < other.id else (other, one)
