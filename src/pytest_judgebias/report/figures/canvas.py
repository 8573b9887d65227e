"""What every figure shares: style, safe text, a title, and output that is the same each time.

A PDF draws non-Latin names with the installed fonts, and a box for a letter that none has. It embeds Type 3
fonts, so for a publisher that refuses those, convert the SVG.
"""

import io
import textwrap
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from matplotlib import font_manager, style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

# Okabe and Ito's colours, which stay apart under each kind of colour blindness. Shapes differ too.
BLUE, VERMILION, GREEN, PURPLE = "#0072b2", "#d55e00", "#009e73", "#cc79a7"
INK, GREY, RULE, STRIPE = "#1c2430", "#667080", "#dde1e7", "#f4f6f8"

# Lengths are in points. At this width a figure is legible on a phone, and two sit side by side on a desk.
WIDTH = 350
MARGIN = 6
FONT_SIZE = 9.5
SMALL = 8.5
_FONT = "DejaVu Sans"  # ships with matplotlib
_STYLE = {
    "font.size": FONT_SIZE,
    "text.parse_math": False,  # or a name with two dollar signs is a formula
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.labelcolor": GREY,
    "axes.labelsize": SMALL,
    "axes.linewidth": 0.6,
    "xtick.color": GREY,
    "xtick.labelsize": SMALL,
    "svg.fonttype": "none",  # the viewer draws the text, in any script
    "svg.hashsalt": "judgebias",
    "pdf.fonttype": 3,  # subsetting TrueType fonts would more than double the time of the whole page
}


@contextmanager
def styled(texts: Iterable[str]) -> Iterator[None]:
    """Ignore the user's matplotlib settings, and find installed fonts for the letters of `texts`."""
    families = [_FONT, *_fallback_fonts(set("".join(texts))), "sans-serif"]
    settings: list[Any] = ["default", {**_STYLE, "font.family": families}]
    with style.context(settings), warnings.catch_warnings():
        # A letter that no installed font has is a box in the PDF, and still itself in the SVG.
        warnings.filterwarnings("ignore", r"Glyph \d+|Matplotlib currently does not support")
        yield


def _fallback_fonts(letters: set[str]) -> list[str]:
    missing = set(map(ord, filter(str.isprintable, letters)))
    missing -= font_manager.get_font(font_manager.findfont(_FONT)).get_charmap().keys()
    names = []
    for entry in sorted(font_manager.fontManager.ttflist, key=lambda entry: (entry.name, entry.fname)):
        if not missing:
            break
        usable = entry.fname.endswith(".ttf") and entry.style == "normal" and entry.weight == 400
        if usable and not entry.name.startswith("Last Resort"):
            try:
                covered = missing & font_manager.get_font(entry.fname).get_charmap().keys()
            except (OSError, RuntimeError):  # listed once, since removed or broken
                continue
            if covered:
                names.append(entry.name)
                missing -= covered
    return names


@cache
def text_width(text: str, size: float = FONT_SIZE) -> float:
    font = font_manager.FontProperties(size=size)
    return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])


class Canvas:
    """A figure laid out in points from its top left, which is far quicker than automatic layout."""

    def __init__(self, title: str, stamp: str, width: float, height: float) -> None:
        lines = textwrap.wrap(title, int(width / 7), max_lines=3, placeholder="…")
        self._top = MARGIN + 14 * len(lines) + (13 if stamp else 0) + 4
        self.width, self._height = width, self._top + height + MARGIN
        self.figure = Figure(figsize=(self.width / 72, self._height / 72), dpi=72)
        for number, line in enumerate(lines):
            self.text(MARGIN, MARGIN + 7 + 14 * number - self._top, line, size=10.5, weight="bold")
        if stamp:
            self.text(MARGIN, -10, stamp, size=SMALL, weight="bold", color=VERMILION)

    def text(self, x: float, y: float, text: str, **options: Any) -> None:
        self.figure.text(*self._place(x, y), text, **{"va": "center_baseline", **options})

    def mark(self, x: float, y: float, **look: Any) -> None:
        across, up = self._place(x, y)
        self.figure.add_artist(Line2D([across], [up], **look))

    def axes(self, x: float, y: float, width: float, height: float) -> Axes:
        return self.figure.add_axes((*self._place(x, y + height), width / self.width, height / self._height))

    def _place(self, x: float, y: float) -> tuple[float, float]:
        return x / self.width, 1 - (self._top + y) / self._height

    def save(self, kind: str) -> bytes:
        undated = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}[kind]
        buffer = io.BytesIO()
        self.figure.savefig(buffer, format=kind, metadata=undated)
        return buffer.getvalue()
