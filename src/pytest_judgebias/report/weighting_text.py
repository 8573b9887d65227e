"""What a reader must know of weighted scores."""

from collections import defaultdict
from collections.abc import Sequence

from ..analysis.schema import Weighting
from ..text import listing

_MUCH_OUTSIDE = 0.1


def weighting_notices(judges: Sequence[Weighting]) -> list[str]:
    by_meaning: dict[str, list[Weighting]] = defaultdict(list)
    for each in judges:
        by_meaning[_meaning(each)].append(each)
    return [
        f"Weighted: each score of {listing([it['judge'] for it in alike])} is {meaning}. {_outside(alike)}"
        for meaning, alike in by_meaning.items()
    ]


def _meaning(judge: Weighting) -> str:
    if not judge["gap_to_sampled"]:
        return "just what it wrote, since the probabilities left no doubt, so weighting gained nothing"
    if judge["measures"] == "mean":
        return "the mean of what it would write at temperature 1"
    return (
        f"its lean: the mean at temperature 1, where it runs at temperature {judge['temperature']}. "
        "Production may round a lean away"
    )


def _outside(judges: Sequence[Weighting]) -> str:
    shares = [each["outside_scale"] for each in judges]
    text = f"Probability outside the scale, which is left out: {listing([f'{it:.1%}' for it in shares])}."
    if max(shares) > _MUCH_OUTSIDE:
        text += " Make the prompt firmer about the format of the reply."
    return text
