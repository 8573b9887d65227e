"""Tables of what the human labels show."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...analysis.humans.result_rows import AgreementDetail, Bounded, Corrected
from ...study.rubric import AVERAGE
from ..findings import Findings
from ..human_text import bounded_text, excludes_zero, figure
from ..numbers import ABSENT, number
from .grid import Cell, EstimateCell, Number, ReportTable

CORRECTED = ("corrected", "corrected-pass-rates")
CONFUSION = "confusion"

_BRIEF_ROWS = 12
_CORRECTED_NOTE = (
    "Corrected is what people would have given all the targets, with a 95% interval. Raw is the judge's own "
    "figure. Worth is how many times the labels it would take to be as precise without the judge."
)


def human_tables(findings: Findings) -> Iterator[ReportTable]:
    details = findings.results.get("human_agreement", [])
    yield _agreement(details)
    yield from (_confusion(detail, number) for number, detail in enumerate(details, 1))
    yield from _corrected(findings)
    yield _differences(findings)


def brief_tables(findings: Findings) -> list[ReportTable]:
    """Those that are short enough for a terminal or a pull request. The first column names each table."""
    lone, details = len(findings.judges) == 1, findings.results.get("human_agreement", [])
    tables = [_confusion(details[0], 1)] if lone and details else []
    differences = _differences(findings)
    for table in (
        *_corrected(findings, brief=True),
        *([] if differences.rows[_BRIEF_ROWS:] else [differences]),
    ):
        # With one judge, its name says nothing. With several, only the differences are by author.
        short = table.without("judge" if lone else "author")
        header, rows = [table.title.lower(), *short.header[1:]], [*short.rows[:_BRIEF_ROWS]]
        if more := len(table.rows) - len(rows):
            rows.append([f"{more:,} more in results.json", *[""] * (len(header) - 1)])
        tables.append(replace(table, header=header, rows=rows))
    return [table for table in tables if table.rows]


def _corrected(findings: Findings, *, brief: bool = False) -> list[ReportTable]:
    """`brief` keeps the average score, and the authors of a lone judge."""
    results = findings.results

    def table(name: str, title: str, found: Sequence[Corrected], decimals: int | None) -> ReportTable:
        if brief:
            lone = len(findings.judges) == 1
            found = [it for it in found if it["dimension"] == AVERAGE and (lone or it["author"] is None)]
        by_dimension = any(row["dimension"] != AVERAGE for row in found)
        rows: list[list[Cell]] = [
            [
                row["judge"],
                row["author"] or "all authors",
                *([row["dimension"]] if by_dimension else []),
                Number(row["raw"], figure(row["raw"], decimals)),
                _cell(row, decimals),
                Number.whole(row["labels"]),
                Number(row["worth"], number(row["worth"], 1)),
            ]
            for row in found
        ]
        header = (
            "judge",
            "author",
            *(["dimension"] if by_dimension else []),
            "raw",
            "corrected",
            "labels",
            "worth",
        )
        return ReportTable(name, title, header, rows, _CORRECTED_NOTE)

    return [
        table(CORRECTED[0], "Corrected means", results.get("corrected", []), _decimals(findings)),
        table(CORRECTED[1], "Corrected pass rates", results.get("corrected_pass_rates", []), None),
    ]


def _decimals(findings: Findings) -> int:
    same = all(each["same_scale"] for each in findings.results.get("human_labels", []))
    return findings.decimals if same else 2


def _cell(found: Bounded | None, decimals: int | None, *, signed: bool = False) -> EstimateCell:
    if found is None:
        return EstimateCell(None, None, None, ABSENT)
    low, high = found["ci_low"], found["ci_high"]
    clear = signed and excludes_zero(found)
    return EstimateCell(found["estimate"], low, high, bounded_text(found, decimals, signed=signed), clear)


def _differences(findings: Findings) -> ReportTable:
    rows: list[list[Cell]] = []
    for each in findings.results.get("corrected_differences", []):
        decimals = _decimals(findings) if each["measure"] == "mean" else None
        measure = each["measure"].replace("_", " ")
        rows.append(
            [
                each["judge"],
                f"{each['author']} − {each['against']}",
                measure if each["dimension"] == AVERAGE else f"{measure}, {each['dimension']}",
                Number(each["raw"], figure(each["raw"], decimals, signed=True)),
                _cell(each, decimals, signed=True),
            ]
        )
    header = ("judge", "authors", "measure", "raw", "corrected")
    note = "Each 95% interval stands alone, so among many pairs about one in twenty misses."
    return ReportTable("corrected-differences", "Corrected differences", header, rows, note)


def _agreement(details: Sequence[AgreementDetail]) -> ReportTable:
    columns: dict[str, list[EstimateCell]] = {
        "kappa": [_cell(each["kappa"], 2) for each in details],
        "weighted kappa": [_cell(each["weighted_kappa"], 2) for each in details if each["categories"][2:]],
        "bad work passed": [_cell(each["bad_passes"], None) for each in details],
        "good work failed": [_cell(each["good_fails"], None) for each in details],
        "rater with rater": [_cell(it["raters"] and it["raters"]["between_raters"], 2) for it in details],
        "judge with rater": [_cell(it["raters"] and it["raters"]["judge_and_rater"], 2) for it in details],
    }
    columns = {
        title: cells
        for title, cells in columns.items()
        if len(cells) == len(details) and any(cell.value is not None for cell in cells)
    }
    rows: list[list[Cell]] = [
        [each["judge"], Number.whole(each["labels"]), *(cells[index] for cells in columns.values())]
        for index, each in enumerate(details)
    ]
    note = "Kappa counts every disagreement alike. Weighted kappa counts each by the square of its size."
    return ReportTable(
        "human-agreement", "Each judge beside the humans", ("judge", "labels", *columns), rows, note
    )


def _confusion(detail: AgreementDetail, number: int) -> ReportTable:
    rows: list[list[Cell]] = [
        [name, *(Number(count, f"{round(count, 1):,g}") for count in counts)]
        for name, counts in zip(detail["categories"], detail["confusion"], strict=True)
    ]
    note = (
        "Targets, by the humans' score down the side and the judge's across. Ties and repetitions are split."
    )
    header = ("humans \\ judge", *detail["categories"])
    return ReportTable(f"{CONFUSION}-{number}", f"Confusion matrix of {detail['judge']}", header, rows, note)
