"""The short Markdown summary, for a pull request or a CI job page."""

from ..text import counted
from .escapes import markdown
from .findings import Findings
from .human_text import human_sentences
from .impact_text import HEADING, consequences
from .scorecard import scorecard_table, scorecard_units, steadiness
from .statements import headline, other_statements, verdict_statements
from .tables import effect_tables, human_tables
from .tables.impact_tables import ranking_worth_showing

_MOST_WARNINGS = 5


def summary_markdown(findings: Findings) -> str:
    """Each line opens with words or markup of ours, so that no name can start a heading or a list."""
    verdicts = [
        f"- **{each.outcome.upper()}**: {markdown(each.title)}. {markdown(each.text)} {markdown(each.detail)}"
        for each in verdict_statements(findings)
    ]
    others = [
        f"- Finding: {markdown(each.text)} {markdown(each.detail)}" for each in other_statements(findings)
    ]
    warnings = findings.warnings()
    cautions = [f"- Warning: {markdown(warning)}" for warning in warnings[:_MOST_WARNINGS]]
    if warnings[_MOST_WARNINGS:]:
        cautions.append(f"- And {counted(len(warnings) - _MOST_WARNINGS, 'more warning')} in `results.json`.")
    found = consequences(findings)
    matters = [f"- **{markdown(each.title)}**: {markdown(each.text)}" for each in found.told]
    matters += [f"- {markdown(note)}" for note in found.notes]
    ranking = ranking_worth_showing(findings)
    tables = effect_tables.main_effects(findings), effect_tables.published(findings)
    card, is_audit = scorecard_table(findings), findings.manifest.scorecard
    units = scorecard_units(findings) if is_audit else findings.units()
    blocks = [
        f"## Judge bias: {markdown(findings.manifest.name)}",
        *(f"> {markdown(notice)}" for notice in findings.notices()),
        f"**{markdown(headline(findings)[1])}** {findings.size()}. {markdown(units)}",
        *([card.to_markdown().rstrip(), markdown(steadiness(findings))] if card.rows else []),
        "\n".join([*verdicts, *others, *cautions]),
        *(table.to_markdown().rstrip() for table in tables if table.rows and not is_audit),
        *_humans(findings),
        *([f"### {HEADING}", "\n".join(matters)] if matters else []),
        *([ranking.to_markdown().rstrip(), markdown(ranking.note)] if ranking else []),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _humans(findings: Findings) -> list[str]:
    sentences = human_sentences(findings)
    tables = (
        f"{table.to_markdown()}\n{markdown(table.note)}" for table in human_tables.brief_tables(findings)
    )
    return ["### Human labels", " ".join(map(markdown, sentences)), *tables] if sentences else []
