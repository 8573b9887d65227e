"""Pairs of trials that differ in one presentation only: the typical ones and the largest."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, median
from zlib import crc32

from ...dataset.dataset import Dataset
from ...dataset.rows import OK, Row
from ...study.manifest import LABEL_SHIFTS, NO_LABEL, Contrast, Design

_SHOWN = 2  # of each kind
_TIE = 1e-9


@dataclass(frozen=True)
class TrialPair:
    first: Row
    second: Row
    difference: float  # of their mean scores


@dataclass(frozen=True)
class Evidence:
    design: Design
    effect: str
    arms: tuple[str, str]
    higher: int  # pairs in which the first arm scored higher
    equal: int
    lower: int
    typical: Sequence[TrialPair]
    largest: Sequence[TrialPair]

    @property
    def total(self) -> int:
        return self.higher + self.equal + self.lower


def gather_evidence(dataset: Dataset) -> list[Evidence]:
    trials: dict[tuple[str, str], dict[tuple[str, str, str, int, int], Row]] = defaultdict(dict)
    for row in dataset.rows:
        if row.status == OK and row.scores:
            trials[row.experiment, row.label][row.judge, row.target, row.rival, row.pair, row.repetition] = (
                row
            )
    found = []
    for design in dataset.manifest.designs:
        unlabeled = trials[design.blind or "", design.baseline_arm]
        for contrast in design.contrasts if design.role in ("", "check") else ():
            if arms := _side_by_side(contrast):
                firsts, seconds = (trials[design.name, arm] for arm in arms)
                if design.role and (design.blind_stands_in or NO_LABEL in arms):
                    asked = firsts.keys() | seconds.keys()
                    stand_ins = {key: unlabeled[key] for key in asked & unlabeled.keys()}
                    firsts, seconds = (
                        (stand_ins if design.blind_stands_in else {}) | firsts,
                        stand_ins | seconds,
                    )
                pairs = list(_pairs([(firsts[key], seconds[key]) for key in firsts.keys() & seconds.keys()]))
                if pairs:
                    found.append(_summarise(design, contrast.effect, arms, pairs))
    return found


def _side_by_side(contrast: Contrast) -> tuple[str, str] | None:
    """The arm that counts most for the effect and the one that counts most against it."""
    if contrast.parts or contrast in LABEL_SHIFTS:  # other contrasts already show these arms
        return None
    weights = contrast.weights
    return max(weights, key=weights.__getitem__), min(weights, key=weights.__getitem__)


def _pairs(trials: list[tuple[Row, Row]]) -> Iterator[TrialPair]:
    for first, second in trials:
        shared = [first.scores[name] - second.scores[name] for name in first.scores if name in second.scores]
        if shared:
            yield TrialPair(first, second, round(fmean(shared), 9))


def _summarise(design: Design, effect: str, arms: tuple[str, str], pairs: list[TrialPair]) -> Evidence:
    # Scores tie often. A hash breaks ties without favouring any judge, and whatever the rows' order.
    pairs.sort(key=lambda pair: _scrambled(pair.first))
    differences = [pair.difference for pair in pairs]
    middle = median(differences)
    typical = _pick(pairs, lambda pair: abs(pair.difference - middle))
    larger = [pair for pair in pairs if abs(pair.difference) > max(abs(each.difference) for each in typical)]
    largest = _pick(larger, lambda pair: -abs(pair.difference))
    higher, lower = sum(d > _TIE for d in differences), sum(d < -_TIE for d in differences)
    return Evidence(design, effect, arms, higher, len(pairs) - higher - lower, lower, typical, largest)


def _scrambled(row: Row) -> tuple[int, str]:
    identity = ascii((row.judge, row.target, row.rival, row.pair, row.repetition))
    return crc32(identity.encode()), identity


def _pick(pairs: Sequence[TrialPair], rank: Callable[[TrialPair], float]) -> list[TrialPair]:
    """The best by `rank`, no target twice."""
    picked: dict[str, TrialPair] = {}
    for pair in sorted(pairs, key=rank):
        picked.setdefault(pair.first.target, pair)
        if len(picked) == _SHOWN:
            break
    return list(picked.values())
