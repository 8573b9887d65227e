"""The two kinds of chart, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

Point = tuple[float, float | None, float | None]  # an estimate and its interval


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[Point | None]  # one for each row
    muted: bool = False  # context, not the finding


@dataclass(frozen=True)
class Forest:
    """Estimates with intervals, one row a name. Panels share the rows and the axis."""

    name: str
    title: str
    caption: str
    rows: Sequence[str]
    panels: Mapping[str, Sequence[Series]]
    axis: str
    headline: bool = False  # the first row sums up the others
    notes: Sequence[str] = field(default_factory=tuple)  # one beside each row
    line: float | None = 0.0  # the value that means "no effect"
    band: tuple[float, float, str] | None = None  # a shaded range and its name


@dataclass(frozen=True)
class HeatMap:
    """A matrix as shaded cells."""

    name: str
    title: str
    caption: str
    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Sequence[float | None]]
    row_title: str
    column_title: str
    unit: str
    decimals: int = 1
    outlined: Sequence[tuple[int, int]] = ()  # rows and columns


Chart = Forest | HeatMap
