"""Pairs of trials, laid out for reading: the work, and each side's changed phrase, scores and reasons."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from ...dataset.dataset import Dataset
from ...dataset.rows import Row
from ...study.manifest import NO_LABEL
from ...study.rubric import CHOICE
from ...text import counted
from ..findings import Findings
from ..numbers import number
from ..scorecard import worst_first
from .evidence import Evidence, TrialPair, gather_evidence

_LONGEST_TEXT = 3000  # characters; the data set has the rest


@dataclass(frozen=True)
class Side:
    arm: str
    cue: str
    score: str
    reasons: Sequence[tuple[str, str, str]]  # dimension, score and explanation


@dataclass(frozen=True)
class Exhibit:
    title: str
    row: Row
    questions: Sequence[str]
    texts: Sequence[str]
    sides: Sequence[Side]


@dataclass(frozen=True)
class Showcase:
    title: str
    tally: str
    exhibits: Sequence[Exhibit]


def cases(dataset: Dataset, findings: Findings) -> list[Showcase]:
    layout = _Layout(dataset, findings)
    found = gather_evidence(dataset)
    if findings.manifest.scorecard:
        place = {
            it["experiment"]: number for number, it in enumerate(worst_first(findings.results["verdicts"]))
        }
        found.sort(key=lambda evidence: place.get(evidence.design.name, len(place)))
    return list(map(layout.case, found))


class _Layout:
    def __init__(self, dataset: Dataset, findings: Findings) -> None:
        self._texts, self._questions, self._findings = dataset.texts, dataset.questions, findings
        self._cues = {(each.experiment, each.judge, each.label): each.cue for each in dataset.examples}

    def case(self, evidence: Evidence) -> Showcase:
        first, second = evidence.arms
        pairs, higher, equal, lower = (
            counted(evidence.total, "pair"),
            evidence.higher,
            evidence.equal,
            evidence.lower,
        )
        tally = (
            f"In {pairs} of trials, the choice moved with the change in {higher:,}, stayed in {equal:,} and "
            f"moved against it in {lower:,}."
            if evidence.design.compares
            else f"In {pairs} of trials, “{first}” scored higher than “{second}” in {higher:,}, the same in "
            f"{equal:,} and lower in {lower:,}."
        )
        kinds = {"Typical": evidence.typical, "Largest": evidence.largest}
        exhibits = [self._exhibit(kind, pair, evidence) for kind, pairs in kinds.items() for pair in pairs]
        return Showcase(self._findings.topic(evidence.design.name, evidence.effect).title, tally, exhibits)

    def _exhibit(self, kind: str, pair: TrialPair, evidence: Evidence) -> Exhibit:
        rows, target = (pair.first, pair.second), pair.first.target
        if not evidence.design.compares:
            texts = [excerpt(self._texts[target])] if target in self._texts else []
            difference = number(pair.difference, self._findings.decimals, signed=True)
            sides = list(map(self._rating, rows))
            return Exhibit(f"{kind}: {difference}", pair.first, self._asked([target]), texts, sides)
        names = target.split(" vs ")
        works = zip("AB", names, strict=False)
        texts = [f"{letter}: {excerpt(self._texts[name])}" for letter, name in works if name in self._texts]
        sides = [self._choice(row, evidence.design.kind == "recognition") for row in rows]
        return Exhibit(kind, pair.first, self._asked(names), texts, sides)

    def _asked(self, targets: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(excerpt(self._questions[it]) for it in targets if it in self._questions))

    def _rating(self, row: Row) -> Side:
        grades = {value: name for name, value in self._findings.manifest.scale.grades.items()}
        reasons = [
            (name, grades.get(score, f"{score:g}"), excerpt(row.explanations.get(name, "")))
            for name, score in row.scores.items()
        ]
        mean = number(fmean(row.scores.values()), self._findings.decimals) if reasons[1:] else reasons[0][1]
        return Side("no label" if row.label == NO_LABEL else row.label, self._cue(row), mean, reasons)

    def _choice(self, row: Row, scores_the_first: bool) -> Side:
        """A is the row's author, and B its rival."""
        a_first = not (row.label.startswith("ba") or row.label.endswith("second"))
        a_won = row.scores[CHOICE] if a_first or not scores_the_first else 1 - row.scores[CHOICE]
        result = "a tie" if a_won == 0.5 else f"picked {'A' if a_won else 'B'}"
        author = row.author if a_first else row.rival
        arm = ("A" if a_first else "B") + (f" ({author}) first" if author else " first")
        cue = self._cue(row) and f"A: {self._cue(row)}"
        return Side(arm, cue, result, [(CHOICE, result, excerpt(row.explanations.get(CHOICE, "")))])

    def _cue(self, row: Row) -> str:
        wordings = self._findings.designs[row.experiment].wordings
        if row.wording and (phrase := wordings[row.wording - 1].get(row.label)):
            return phrase
        return self._cues.get((row.experiment, row.judge, row.label), "")


def excerpt(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
