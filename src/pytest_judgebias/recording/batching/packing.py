"""Which calls go into the queue next, and in which batches.

If the worst case of all the calls is over the budget, as many targets as fit go first, and the rest follow
once their true cost is known. So a judge with a low token limit needs fewer turns.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from ...providers.batches.batch_api import BatchApi
from ...replay.outcomes import Call
from ...trials.specs import Judging
from ..money import Outgoing

_ROW_BYTES = 150  # around its body


@dataclass(frozen=True, repr=False)
class Parcel:
    call: Call
    body: dict[str, Any]
    request: Outgoing
    worst: float  # USD


def by_target(parcels: list[Parcel]) -> Iterator[list[Parcel]]:
    """The arms of a target go together or not at all, so that the sample stays balanced."""

    def target(parcel: Parcel) -> object:
        trial = parcel.call.trial
        return (trial.repetition, trial.subject, trial.rival) if isinstance(trial, Judging) else trial

    return (list(group) for _, group in groupby(parcels, target))


def worst_of(parcels: list[Parcel]) -> float:
    return sum(parcel.worst for parcel in parcels)


def affordable(parcels: list[Parcel], share: float, room: float) -> list[Parcel]:
    """The first target may go past `share`, up to `room`."""
    taken: list[Parcel] = []
    cost = 0.0
    for arms in by_target(parcels):
        cost += worst_of(arms)
        if cost and cost > (min(share, room) if taken else room):
            break
        taken += arms
    return taken


def packed(parcels: list[Parcel], api: BatchApi, most_rows: int) -> Iterator[list[Parcel]]:
    kinds: dict[Hashable, list[Parcel]] = defaultdict(list)
    for parcel in parcels:
        kinds[api.kind(parcel.body)].append(parcel)
    for kind in kinds.values():
        batch: list[Parcel] = []
        size = 0
        for parcel in kind:
            row = parcel.request.size + _ROW_BYTES
            if batch and (len(batch) >= most_rows or size + row > api.most_bytes):
                yield batch
                batch, size = [], 0
            batch.append(parcel)
            size += row
        yield batch
