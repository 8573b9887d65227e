"""One table model, rendered as CSV, LaTeX and Markdown here and as HTML by the page."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...tables.writing import csv_file
from ..escapes import latex, markdown

_LATEX_PAGE_ROWS = 40
_LATEX_WRAP_AT = 45  # characters


@dataclass(frozen=True)
class Number:
    """Shown as `text`, exported at full precision."""

    value: float | None
    text: str

    @classmethod
    def whole(cls, value: int) -> Number:
        return cls(value, f"{value:,}")


@dataclass(frozen=True)
class EstimateCell:
    """An estimate with its interval: one cell to read, three in a CSV file."""

    value: float | None
    low: float | None
    high: float | None
    text: str
    clear: bool = False  # it rules out no effect


Cell = str | Number | EstimateCell


def shown(cell: Cell) -> str:
    return cell if isinstance(cell, str) else cell.text


@dataclass(frozen=True)
class ReportTable:
    name: str  # of its files
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    def _holds(self, *kinds: type) -> list[bool]:
        return [any(isinstance(row[i], kinds) for row in self.rows) for i in range(len(self.header))]

    @property
    def numeric(self) -> list[bool]:
        return self._holds(Number, EstimateCell)

    def without(self, title: str) -> ReportTable:
        """The same, less any column of that title."""
        kept = [index for index, each in enumerate(self.header) if each != title]
        header, rows = [self.header[i] for i in kept], [[row[i] for i in kept] for row in self.rows]
        return replace(self, header=header, rows=rows)

    def to_csv(self) -> str:
        intervals = self._holds(EstimateCell)
        header = [
            title + suffix
            for title, interval in zip(self.header, intervals, strict=True)
            for suffix in (("", " low", " high") if interval else ("",))
        ]
        records = (
            [value for pair in zip(row, intervals, strict=True) for value in _values(*pair)]
            for row in self.rows
        )
        return csv_file(header, records)

    def to_markdown(self) -> str:
        rule = ["---:" if numeric else "---" for numeric in self.numeric]
        header, *body = ([markdown(shown(cell)) for cell in row] for row in (self.header, *self.rows))
        return "".join(f"| {' | '.join(cells)} |\n" for cells in (header, rule, *body))

    def to_latex(self, stamp: str = "") -> str:
        caption = latex(" ".join(filter(None, [stamp, self.title + ".", self.note])))
        header, *body = (
            " & ".join(latex(shown(cell)) for cell in row) + r" \\" for row in (self.header, *self.rows)
        )
        columns = "".join(self._latex_column(i, numeric) for i, numeric in enumerate(self.numeric))
        if len(body) > _LATEX_PAGE_ROWS:
            lines = [
                r"% Needs \usepackage{booktabs,longtable}",
                rf"\begin{{longtable}}{{{columns}}}",
                rf"\caption{{{caption}}} \\",
                *(r"\toprule", header, r"\midrule", r"\endhead", *body, r"\bottomrule"),
                r"\end{longtable}",
            ]
        else:
            lines = [
                r"% Needs \usepackage{booktabs}",
                r"\begin{table}",
                r"\centering\small",
                rf"\caption{{{caption}}}",
                rf"\begin{{tabular}}{{{columns}}}",
                *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
                r"\end{tabular}",
                r"\end{table}",
            ]
        return "\n".join(lines) + "\n"

    def _latex_column(self, index: int, numeric: bool) -> str:
        if numeric:
            return "r"
        return r"p{0.3\linewidth}" if any(len(shown(r[index])) > _LATEX_WRAP_AT for r in self.rows) else "l"


def _values(cell: Cell, interval: bool) -> tuple[str | float | None, ...]:
    if isinstance(cell, EstimateCell):
        return cell.value, cell.low, cell.high
    value = cell if isinstance(cell, str) else cell.value
    return (value, None, None) if interval else (value,)
