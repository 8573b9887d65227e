"""Draws a matrix as shaded cells."""

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Normalize
from matplotlib.patches import Rectangle

from ...text import short_names
from .canvas import GREY, INK, MARGIN, SMALL, VERMILION, WIDTH, Canvas, text_width
from .charts import HeatMap

_SHADES = colormaps["Blues"]  # lightness alone carries the value
_SMALLEST_CELL, _LARGEST_CELL, _ROOM_FOR_A_NUMBER = 11.5, 96, 19
_KEY_STEPS, _KEY_WIDTH = 8, 96


def draw_heat_map(chart: HeatMap, stamp: str) -> Canvas:
    rows, columns = short_names(chart.rows, 24), short_names(chart.columns, 24)
    left = MARGIN + max(text_width(name, SMALL) for name in rows) + 20
    wanted = (WIDTH - left - MARGIN) / len(columns)
    least = _ROOM_FOR_A_NUMBER + 1 if len(columns) <= 16 else _SMALLEST_CELL
    across = min(max(wanted, least), _LARGEST_CELL)
    down = min(across, 24)
    longest = max(text_width(name, SMALL) for name in columns)
    upright = longest > across - 4
    top = 18 + (longest + 4 if upright else 12)
    width, height = across * len(columns), down * len(rows)

    canvas = Canvas(chart.title, stamp, max(WIDTH, left + width + MARGIN), top + height + 28)
    canvas.text(left + width / 2, 6, chart.column_title, ha="center", size=SMALL, color=GREY)
    turned = {"rotation": 90, "rotation_mode": "anchor", "size": SMALL}
    canvas.text(MARGIN + 4, top + height / 2, chart.row_title, ha="center", color=GREY, **turned)
    for number, name in enumerate(rows):
        canvas.text(left - 4, top + down * (number + 0.5), name, ha="right", size=SMALL)
    for number, name in enumerate(columns):
        if upright:
            canvas.text(left + across * (number + 0.5), top - 4, name, ha="left", **turned)
        else:
            canvas.text(left + across * (number + 0.5), top - 8, name, ha="center", size=SMALL)

    values = np.ma.masked_invalid(np.array(chart.values, dtype=float))
    scale = Normalize(values.min(), max(values.max(), values.min() + 10**-chart.decimals))
    axes = canvas.axes(left, top, width, height)
    axes.pcolor(values, cmap=_SHADES, norm=scale, edgecolors="white", linewidth=0.6)
    axes.set(xlim=(0, len(columns)), ylim=(len(rows), 0))
    axes.set_axis_off()
    axes.add_patch(Rectangle((0, 0), len(columns), len(rows), color="#e9e6e1", linewidth=0, zorder=0))
    for row, column in chart.outlined:
        if chart.values[row][column] is not None:
            corner = column, row
            axes.add_patch(Rectangle(corner, 1, 1, fill=False, ec=VERMILION, lw=1.5, clip_on=False, zorder=3))
    if across >= _ROOM_FOR_A_NUMBER:
        for row, column in np.argwhere(~np.ma.getmaskarray(values)):
            value = values[row, column]
            text = _number(value, chart.decimals)
            size = min(SMALL, SMALL * (across - 4) / text_width(text, SMALL))
            place = left + across * (column + 0.5), top + down * (row + 0.5)
            canvas.text(*place, text, ha="center", size=size, color="white" if scale(value) > 0.6 else INK)
    _draw_key(canvas, chart, scale, top + height + 14)
    return canvas


def _draw_key(canvas: Canvas, chart: HeatMap, scale: Normalize, y: float) -> None:
    low, high = (_number(scale.inverse(end), chart.decimals) for end in (0.0, 1.0))
    label = f"{chart.unit}: {low}"
    x = MARGIN + text_width(label, SMALL) + 6
    canvas.text(x - 6, y + 5, label, ha="right", size=SMALL, color=GREY)
    for step in range(_KEY_STEPS):
        shade = _SHADES(step / (_KEY_STEPS - 1))
        canvas.mark(x + (step + 0.5) * _KEY_WIDTH / _KEY_STEPS, y + 5, marker="s", ms=11, color=shade)
    canvas.text(x + _KEY_WIDTH + 6, y + 5, high, size=SMALL, color=GREY)


def _number(value: float, decimals: int) -> str:
    return f"{value:.{decimals}f}".replace("-", "−")
