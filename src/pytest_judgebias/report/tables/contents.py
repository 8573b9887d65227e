"""Every table of a report, under the name of its files."""

import re

from ...dataset.dataset import Dataset
from ..findings import Findings, Topic
from ..scorecard import scorecard_table
from . import effect_tables, impact_tables, panel_tables
from .grid import ReportTable
from .human_tables import human_tables


def file_stem(findings: Findings, experiment: str, subject: str) -> str:
    """Names are the user's, so they may be long, or alike once made safe for a file system."""
    design = findings.designs[experiment]
    stem = _slug(subject)
    if (
        sum(_slug(topic.effect) == stem for topic in findings.topics if topic.design is design) > 1
        or not stem
    ):
        stem = f"{stem or 'effect'}-{[*design.meanings, subject].index(subject) + 1}"
    names = [_slug(name) for name in findings.designs]
    prefix = _slug(experiment)
    if not prefix or names.count(prefix) > 1:
        prefix = f"{prefix or 'experiment'}-{list(findings.designs).index(experiment) + 1}"
    return f"{prefix}_{stem}"


def topic_stem(findings: Findings, topic: Topic) -> str:
    return file_stem(findings, topic.design.name, topic.effect)


def _slug(name: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:40].rstrip("-")


def all_tables(dataset: Dataset, findings: Findings) -> dict[str, ReportTable]:
    tables = [
        scorecard_table(findings),
        effect_tables.verdicts(findings),
        effect_tables.main_effects(findings),
        effect_tables.by_method(findings),
        effect_tables.published(findings),
        *(effect_tables.by_judge(findings, topic, topic_stem(findings, topic)) for topic in findings.topics),
        effect_tables.label_by_source(findings),
        effect_tables.patterns(findings),
        effect_tables.families(findings),
        effect_tables.snapshots(findings),
        effect_tables.mitigations(findings),
        impact_tables.flips(findings),
        impact_tables.panel_ranking(findings),
        impact_tables.judges_rankings(findings),
        *human_tables(findings),
        panel_tables.score_matrices(findings),
        panel_tables.pairwise(findings),
        panel_tables.recognition(findings),
        *panel_tables.signature(findings),
        panel_tables.replies(findings),
        panel_tables.unusable_reasons(findings),
        panel_tables.discrimination(findings),
        panel_tables.matching(findings),
        panel_tables.provenance(dataset),
    ]
    return {table.name: table for table in tables if table.rows}
