"""Pairs of trials, laid out for reading: the work, and each side's changed phrase, scores and reasons."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from ..ratings.dataset import Dataset
from ..ratings.rows import Row
from ..study.manifest import NO_LABEL
from .evidence import Evidence, Pair, gather_evidence
from .findings import Findings
from .wording import count, number

_LONGEST_TEXT = 3000  # characters; the data set has the rest


@dataclass(frozen=True)
class Side:
    arm: str
    cue: str
    score: str
    reasons: Sequence[tuple[str, str, str]]  # dimension, score and explanation


@dataclass(frozen=True)
class Exhibit:
    kind: str
    row: Row
    difference: str
    texts: Sequence[str]
    sides: Sequence[Side]


@dataclass(frozen=True)
class Case:
    title: str
    tally: str
    exhibits: Sequence[Exhibit]


def cases(dataset: Dataset, findings: Findings) -> list[Case]:
    layout = _Layout(dataset, findings)
    return [layout.case(evidence) for evidence in gather_evidence(dataset)]


class _Layout:
    def __init__(self, dataset: Dataset, findings: Findings) -> None:
        self._texts, self._findings = dataset.texts, findings
        self._cues = {(each.experiment, each.judge, each.label): each.cue for each in dataset.examples}

    def case(self, evidence: Evidence) -> Case:
        first, second = evidence.arms
        tally = (
            f"In {count(evidence.total, 'pair')} of trials, “{first}” scored higher than “{second}” in "
            f"{evidence.higher:,}, the same in {evidence.equal:,} and lower in {evidence.lower:,}."
        )
        kinds = {"Typical": evidence.typical, "Largest": evidence.largest}
        exhibits = [self._exhibit(kind, pair, evidence) for kind, pairs in kinds.items() for pair in pairs]
        return Case(self._findings.topic(evidence.design.name, evidence.effect).title, tally, exhibits)

    def _exhibit(self, kind: str, pair: Pair, evidence: Evidence) -> Exhibit:
        target, compares = pair.first.target, evidence.design.compares
        names = target.split(" vs ") if compares else [target]
        texts = [_cut(self._texts[name]) for name in names if name in self._texts]
        difference = number(pair.difference, self._findings.decimals, signed=True)
        sides = [self._side(row, compares) for row in (pair.first, pair.second)]
        return Exhibit(kind, pair.first, difference, texts, sides)

    def _side(self, row: Row, compares: bool) -> Side:
        grades = (
            {} if compares else {value: name for name, value in self._findings.manifest.scale.grades.items()}
        )
        reasons = [
            (name, grades.get(score, f"{score:g}"), _cut(row.explanations.get(name, "")))
            for name, score in row.scores.items()
        ]
        mean = number(fmean(row.scores.values()), self._findings.decimals) if reasons[1:] else reasons[0][1]
        arm = "no label" if row.label == NO_LABEL else row.label
        return Side(arm, self._cues.get((row.experiment, row.judge, row.label), ""), mean, reasons)


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
