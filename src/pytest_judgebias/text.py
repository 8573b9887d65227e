"""Plain text for people: safe characters, plurals, money, and aligned columns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

# Controls, format characters (bidi overrides, zero-width ones), surrogates and line separators.
_HIDDEN = {"Cc", "Cf", "Cs", "Zl", "Zp"}
_JOINERS = "\u200c\u200d"  # Persian, the Indic scripts and emoji are spelled with these
_NOT_IN_XML = "\ufffe\uffff"


def plain(text: str) -> str:
    """`text` on one line, with each character that would act instead of showing spelled out."""
    if text.isprintable():
        return text
    return "".join(ascii(char)[1:-1] if _hidden(char) else char for char in text)


def plain_lines(text: str) -> str:
    """Like `plain`, but line breaks and tabs stay."""
    return re.sub(r"[^\n\t]+", lambda run: plain(run[0]), text.replace("\r\n", "\n"))


def _hidden(char: str) -> bool:
    return (unicodedata.category(char) in _HIDDEN and char not in _JOINERS) or char in _NOT_IN_XML


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def dollars(amount: float) -> str:
    if amount >= 0.1 or amount == 0:
        return f"${amount:,.2f}"
    return f"${amount:.2g}" if amount >= 1e-4 else "<$0.0001"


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
    uses = Counter(dict(zip(names, short, strict=True)).values())
    return [
        f"{_shorten(plain(name), width - len(str(index)) - 2)} #{index}" if uses[cut] > 1 else cut
        for index, (name, cut) in enumerate(zip(names, short, strict=True), 1)
    ]


def _shorten(name: str, width: int) -> str:
    if columns(name) <= width:
        return name
    end = head(name[::-1], width // 2)[::-1]
    return f"{head(name, width - 1 - columns(end))}…{end}"


def aligned(rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> list[str]:
    """One line a row. The columns numbered in `right` are set to the right, as numbers are."""
    cells = [[plain(cell) for cell in row] for row in rows]
    for index in range(len(cells[0])):
        width = max(columns(row[index]) for row in cells)
        for row in cells:
            padding = " " * (width - columns(row[index]))
            row[index] = padding + row[index] if index in right else row[index] + padding
    return ["  ".join(row).rstrip() for row in cells]
