"""Numbers as a reader sees them."""

import math

from ..study.rubric import Scale

ABSENT = "–"


def decimals_for(scale: Scale) -> int:
    """Enough to show a few thousandths of the scale."""
    span = scale.high - scale.low
    return max(0, math.ceil(2.4 - math.log10(span))) if span > 0 else 2


def number(value: float | None, decimals: int = 2, *, signed: bool = False) -> str:
    if value is None:
        return ABSENT
    sign = "+" if signed and round(value, decimals) else ""
    return f"{value:{sign}z.{decimals}f}".replace("-", "−")


def percent(share: float | None) -> str:
    return ABSENT if share is None else f"{100 * share:.1f}%"


def p_value(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else number(p, 3)
