"""Numbers as a reader sees them."""

ABSENT = "–"


def number(value: float | None, decimals: int = 2, *, signed: bool = False) -> str:
    if value is None:
        return ABSENT
    sign = "+" if signed and round(value, decimals) else ""
    return f"{value:{sign}z.{decimals}f}".replace("-", "−")


def percent(share: float | None) -> str:
    return ABSENT if share is None else f"{100 * share:.1f}%"


def p_value(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else number(p, 3)
