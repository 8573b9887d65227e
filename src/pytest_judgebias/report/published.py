"""Someone else's estimates beside ours."""

from ..analysis.schema import PublishedRow
from .findings import Findings
from .numbers import ABSENT
from .tables.grid import EstimateCell


def published_cells(findings: Findings, row: PublishedRow) -> tuple[EstimateCell, EstimateCell]:
    """Ours, then theirs with the digits that they gave."""
    ours, low, high = row["ours"], row["ci_low"], row["ci_high"]
    text = f"{row['estimate']:+g}" + ("" if low is None or high is None else f" [{low:+g}, {high:+g}]")
    theirs = EstimateCell(row["estimate"], low, high, text.replace("-", "−"))
    return findings.topic_of(ours).cell(ours) if ours else EstimateCell(None, None, None, ABSENT), theirs
