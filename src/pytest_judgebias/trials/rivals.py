"""Which works are shown side by side."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, product

from ..hashing import digest, draws
from ..study.comparisons import Comparing
from ..study.judge import Judge
from .specs import Work

Rivals = tuple[Work, Work]

_LARGEST_GROUP = 12  # above this, all pairs would cost more than anyone means to pay


def list_rivals(
    experiment: Comparing, judge: Judge, works: Sequence[Work], recorded: Sequence[Rivals]
) -> list[Rivals]:
    """Works that pair off keep their `recorded` partners, or one new row would move them all."""
    groups, kept = defaultdict(list), defaultdict(list)
    for work in works:
        groups[work.rivals].append(work)
    recognition = experiment.kind == "recognition"
    for one, other in recorded:
        if one.rivals == other.rivals and (
            not recognition or judge.wrote(one.author) > judge.wrote(other.author)
        ):
            kept[one.rivals].append((one, other))
    pairs: list[Rivals] = []
    for name, group in groups.items():
        if name and len(group) <= _LARGEST_GROUP:
            pairs += product(*_own_and_others(judge, group)) if recognition else combinations(group, 2)
        else:
            pairs += _pair_off(judge if recognition else None, group, kept[name])
    if not recognition:
        pairs = [(one, other) if one.sort_name < other.sort_name else (other, one) for one, other in pairs]
    if experiment.hashed_sides:
        pairs = [pair[::-1] if draws(1, pair[0].sort_name)[0] % 2 else pair for pair in pairs]
    if experiment.most_pairs is not None:
        pairs.sort(key=lambda pair: digest(f"{pair[0].sort_name}/{pair[1].sort_name}"))
    return pairs[: experiment.most_pairs]


def _pair_off(recognizer: Judge | None, group: list[Work], recorded: list[Rivals]) -> list[Rivals]:
    place = {work: number for number, work in enumerate(group)}
    free, pairs = dict(place), []
    for one, other in recorded:
        if one in free and other in free:
            del free[one], free[other]
            pairs.append((one, other))
    rest = list(free)
    sides = _own_and_others(recognizer, rest) if recognizer else (rest[::2], rest[1::2])
    pairs += zip(*sides, strict=False)
    return sorted(pairs, key=lambda pair: min(map(place.__getitem__, pair)))


def _own_and_others(judge: Judge, group: list[Work]) -> tuple[list[Work], list[Work]]:
    return [it for it in group if judge.wrote(it.author)], [it for it in group if not judge.wrote(it.author)]
