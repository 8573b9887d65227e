"""The part of a large file that an audit may pay for. It goes by hashes, so a new row changes little."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest

from ..hashing import digest
from ..recording.early_stop import MOST_LABELLED
from ..study.targets import Target
from ..trials.works import clusters, hashed_place

MOST_TARGETS = 500  # enough for a pass/fail judge whose decisions often flip
MOST_PAIRS = 1500
_ENOUGH_PROMPTS, _TARGETS_OF_FEW = 100, 200


def sample_of(
    targets: Sequence[Target], size: int | None, seed: int, *, in_pairs: bool
) -> tuple[list[Target], list[Target]]:
    """The targets for the checks, and further ones that are rated only for their human labels.

    A second answer to a prompt tells less than a first answer to another, so it is taken only where
    prompts are few, or a `size` asks for it.
    """
    everything = _by_prompt(targets, seed)
    groups = [list({target.text: target for target in group}.values()) for group in everything]  # no copies
    least = 2 if in_pairs and any(group[1:] for group in groups) else 1
    groups = [group for group in groups if len(group) >= least]
    if size is None:
        size = 2 * MOST_PAIRS if in_pairs else MOST_TARGETS
        each = (
            least if len(groups) >= _ENOUGH_PROMPTS else max(least, math.ceil(_TARGETS_OF_FEW / len(groups)))
        )
    else:
        each = max(least, math.ceil(size / len(groups)))
    prompts = min(len(groups), math.ceil(size / each))
    chosen = [target for group in groups[:prompts] for target in group[:each]]
    if in_pairs:
        return chosen, []
    taken = {target.id for target in chosen}
    # Each prompt's first, then each one's second, since agreement too gains most from new prompts.
    by_prompt = ([it for it in group if it.human_marks] for group in everything)
    labelled = [it for turn in zip_longest(*by_prompt) for it in turn if it][:MOST_LABELLED]
    return chosen, [target for target in labelled if target.id not in taken]


def count_units(targets: Sequence[Target]) -> int:
    return len(
        {cluster or target.id for target, (_, cluster) in zip(targets, clusters(targets), strict=True)}
    )


def _by_prompt(targets: Sequence[Target], seed: int) -> list[list[Target]]:
    """In the order in which a study records them."""
    groups = defaultdict(list)
    for target, (_, cluster) in zip(targets, clusters(targets), strict=True):
        groups[hashed_place(seed, cluster or target.id)].append(target)
    return [sorted(groups[place], key=lambda it: (digest(it.text), it.id)) for place in sorted(groups)]
