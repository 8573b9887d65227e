"""The report: one HTML file that needs nothing else, and its figures."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ...dataset.dataset import Dataset
from ...text import plain, plain_lines
from ..figures import effect_charts, panel_charts
from ..figures.canvas import WIDTH, styled
from ..figures.charts import Chart, Forest
from ..figures.forest import draw_forest
from ..figures.heat_map import draw_heat_map
from ..findings import Findings, Topic
from ..human_text import winner_sentences
from ..impact_text import consequences
from ..scorecard import steadiness
from ..statements import Statement, finding, headline, other_statements, verdict_statements
from ..tables.contents import topic_stem
from ..tables.grid import ReportTable, shown
from .exhibits import cases
from .gauge import gauge_of
from .human_section import human_section
from .methods_text import methods_paragraph


@dataclass(frozen=True)
class Picture:
    chart: Chart
    source: str
    width: float  # as a multiple of an ordinary figure's


@dataclass(frozen=True)
class Section:
    title: str
    lead: Statement | None
    pictures: Sequence[Picture]
    tables: Sequence[ReportTable]


def render_page(
    dataset: Dataset, findings: Findings, tables: Mapping[str, ReportTable]
) -> tuple[str, dict[str, bytes]]:
    """The page, and each figure's files by path."""
    manifest = dataset.manifest
    names = [*findings.judges, *manifest.dimensions, *{row.author for row in dataset.rows}, findings.scale]
    with styled([*names, *(topic.title for topic in findings.topics)]):
        book = _Book(findings, tables)
        # An audit's rows say all that there is of each effect.
        overview = [] if manifest.scorecard else book.pictures(effect_charts.overview(findings))
        effects = (
            [] if manifest.scorecard else [*map(book.effect, findings.main_topics), *book.other_sections()]
        )
    environment = Environment(
        loader=PackageLoader(__name__.rpartition(".")[0]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_inert,
    )
    environment.globals["gauge_of"] = gauge_of
    page = environment.get_template("page.html").render(
        name=manifest.name,
        findings=findings,
        headline=headline(findings),
        steadiness=steadiness(findings),
        verdicts=verdict_statements(findings),
        others=other_statements(findings),
        overview=[each for each in overview if each.chart.rows[1:]],  # a lone effect has its gauge
        effects=[section for section in effects if section.pictures or section.tables],
        consequences=consequences(findings, judges=2),
        winners=winner_sentences(findings),
        rankings=book.tables("ranking"),
        impact_tables=book.tables("impact", "ranking-by-judge"),
        humans=human_section(dataset, findings, tables),
        cases=cases(dataset, findings),
        has_text=bool(dataset.texts),
        has_reasons=any(any(row.explanations.values()) for row in dataset.rows),
        health=book.tables("unusable-reasons", "replies", "discrimination", "matching"),
        provenance=book.tables("provenance"),
        published=book.tables("published"),
        estimates=book.tables("effects", "methods"),
        methods=methods_paragraph(dataset, findings),
        shown=shown,
        plain=plain,
    )
    return page, book.files


def _inert(value: object) -> object:
    """Escaping stops markup. This stops control characters, such as those that reverse a line."""
    return plain_lines(value) if isinstance(value, str) and not isinstance(value, Markup) else value


class _Book:
    def __init__(self, findings: Findings, tables: Mapping[str, ReportTable]) -> None:
        self._findings, self._tables = findings, tables
        self.files: dict[str, bytes] = {}

    def effect(self, topic: Topic) -> Section:
        findings = self._findings
        makers = (
            effect_charts.forests,
            effect_charts.label_charts,
            effect_charts.raw_beside_controlled,
            effect_charts.family_charts,
        )
        charts = [chart for make in makers for chart in make(findings, topic)]
        names = [topic_stem(findings, topic)]
        if topic.meaning.name == "label" and not topic.design.compares:
            names += ["patterns", "label-by-source"]
        elif topic.meaning.of_families:
            names.append("families")
        if len(findings.judges) == 1 and not charts:  # one number, which the page has already given
            names = names[1:]
        overall = findings.overall(topic)
        lead = finding(findings, topic, overall) if overall else None
        return Section(topic.title, lead, self.pictures(charts), self.tables(*names))

    def other_sections(self) -> list[Section]:
        findings = self._findings
        signature = "knn", "knn-by-selector", "jaccard"
        parts: tuple[tuple[str, Iterable[Chart], Sequence[str]], ...] = (
            ("One judge against another", effect_charts.snapshot_charts(findings), ["snapshots"]),
            ("With and without the fix", (), ["fixes"]),
            ("Choices between two works", panel_charts.win_charts(findings), ["pairwise", "recognition"]),
            (
                "Who scores whom",
                [*panel_charts.score_charts(findings), *panel_charts.agreement_charts(findings)],
                [],
            ),
            ("Do selections give their selector away?", panel_charts.signature_charts(findings), signature),
        )
        return [
            Section(title, None, self.pictures(charts), self.tables(*names)) for title, charts, names in parts
        ]

    def tables(self, *names: str) -> list[ReportTable]:
        return [self._tables[name] for name in names if name in self._tables]

    def pictures(self, charts: Iterable[Chart]) -> list[Picture]:
        return sorted(map(self._draw, charts), key=lambda picture: picture.width > 1.2)

    def _draw(self, chart: Chart) -> Picture:
        stamp = self._findings.stamp
        canvas = draw_forest(chart, stamp) if isinstance(chart, Forest) else draw_heat_map(chart, stamp)
        for kind in ("svg", "pdf"):
            self.files[f"figures/{chart.name}.{kind}"] = canvas.save(kind)
        # As an image, an SVG can run nothing, and its ids cannot clash with another's.
        encoded = base64.b64encode(self.files[f"figures/{chart.name}.svg"]).decode()
        return Picture(chart, f"data:image/svg+xml;base64,{encoded}", round(canvas.width / WIDTH, 2))
