"""Numbers, names and lists as a reader sees them."""

from __future__ import annotations

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence

from ..study.rubric import Scale
from .escapes import plain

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


def count(amount: int, noun: str, plural: str = "") -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def listing(names: Sequence[str], most: int = 6) -> str:
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def sentence(text: str) -> str:
    """Adds the full stop only: the first word may be a name, whose case matters."""
    return text if not text or text.endswith((".", "?", "!")) else text + "."


def columns(text: str) -> int:
    """How wide a terminal shows `text`."""
    if text.isascii():
        return len(text)
    visible = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in visible)


def head(text: str, width: int) -> str:
    """The longest start of `text` that fits `width` columns."""
    text = text[:width]
    while columns(text) > width:
        text = text[:-1]
    return text


def short_names(names: Sequence[str], width: int) -> list[str]:
    """Safe, at most `width` columns, and still distinct. The end of a model's name is often its version."""
    short = [_shorten(plain(name), width) for name in names]
    uses = Counter(short)
    return [
        f"{_shorten(plain(name), width - len(str(index)) - 2)} #{index}" if uses[cut] > 1 else cut
        for index, (name, cut) in enumerate(zip(names, short, strict=True), 1)
    ]


def _shorten(name: str, width: int) -> str:
    if columns(name) <= width:
        return name
    end = head(name[::-1], width // 2)[::-1]
    return f"{head(name, width - 1 - columns(end))}…{end}"
