"""The page's section on human labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...dataset.dataset import Dataset
from ...study.rubric import Scale
from ..findings import Findings
from ..human_text import human_sentences
from ..tables.grid import ReportTable
from ..tables.human_tables import CONFUSION, CORRECTED
from .exhibits import excerpt


@dataclass(frozen=True)
class Dispute:
    target: str
    question: str
    text: str
    score: str
    human: str
    reason: str


@dataclass(frozen=True)
class HumanSection:
    sentences: Sequence[str]
    agreement: Sequence[ReportTable]
    confusion: Sequence[ReportTable]
    corrected: Sequence[ReportTable]
    disputes: Mapping[str, Sequence[Dispute]]  # by judge


def human_section(dataset: Dataset, findings: Findings, tables: Mapping[str, ReportTable]) -> HumanSection:
    manifest = dataset.manifest
    disputes = {
        detail["judge"]: [
            Dispute(
                each["target"],
                excerpt(dataset.questions.get(each["target"], "")),
                excerpt(dataset.texts.get(each["target"], "")),
                _grade(each["score"], manifest.scale),
                _grade(each["human"], manifest.human_scale or manifest.scale),
                excerpt(each["reason"]),
            )
            for each in detail["disagreements"]
        ]
        for detail in findings.results.get("human_agreement", [])
        if detail["disagreements"]
    }
    if len(findings.judges) == 1:  # which leaves a phone room for the figures
        tables = {name: table.without("judge") for name, table in tables.items()}
    return HumanSection(
        human_sentences(findings),
        [table for name, table in tables.items() if name == "human-agreement"],
        [table for name, table in tables.items() if name.removeprefix(f"{CONFUSION}-").isdecimal()],
        [table for name, table in tables.items() if name in (*CORRECTED, "corrected-differences")],
        disputes,
    )


def _grade(score: float, scale: Scale) -> str:
    return scale.grade_of(score) or f"{score:.3g}"
