"""Draws estimates with their intervals."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import MaxNLocator

from ...text import short_names
from .canvas import (
    BLUE,
    GREEN,
    GREY,
    INK,
    MARGIN,
    PURPLE,
    RULE,
    SMALL,
    STRIPE,
    VERMILION,
    WIDTH,
    Canvas,
    text_width,
)
from .charts import Forest, Series

_LOOKS = ((BLUE, "o"), (VERMILION, "s"), (GREEN, "D"), (PURPLE, "^"))
_BAND = "#c9ced6"
_PANEL_WIDTH, _GAP, _LINE = 118, 10, 13


def draw_forest(chart: Forest, stamp: str) -> Canvas:
    series = next(iter(chart.panels.values()))
    faceted = len(chart.panels) > 1
    labels = short_names(chart.rows, 20 if chart.notes else 26)
    left = MARGIN + max(map(text_width, labels)) * (1.1 if chart.headline else 1) + 8
    notes = max((text_width(note, SMALL) + 8 for note in chart.notes), default=0)
    plots = len(chart.panels) * (_PANEL_WIDTH + _GAP) - _GAP if faceted else 120
    width = max(WIDTH, left + plots + notes + MARGIN)
    panel_width = (width - left - notes - MARGIN + _GAP) / len(chart.panels) - _GAP
    step = (14 if len(labels) > 20 else 18 if len(labels) > 6 else 24) + 4 * (len(series) - 1)
    keys = _key_positions(chart, series, width)
    top = (keys[-1][1] + _LINE if keys else 0) + (16 if faceted else 2)
    height = step * len(labels)

    canvas = Canvas(chart.title, stamp, width, top + height + 32)
    _draw_key(canvas, chart, series, keys)
    for row, label in enumerate(labels):
        weight = "bold" if chart.headline and row == 0 else "normal"
        canvas.text(left - 6, top + step * (row + 0.5), label, ha="right", weight=weight)
    for row, note in enumerate(chart.notes):
        canvas.text(width - MARGIN, top + step * (row + 0.5), note, ha="right", size=SMALL, color=GREY)
    limits = _limits(chart)
    for number, (name, panel) in enumerate(
        zip(short_names(list(chart.panels), 20), chart.panels.values(), strict=True)
    ):
        x = left + number * (panel_width + _GAP)
        axes = canvas.axes(x, top, panel_width, height)
        _draw_frame(axes, chart, limits, ticks=max(3, int(panel_width / 42)))
        _draw_points(axes, panel)
        if faceted:
            canvas.text(x + panel_width / 2, top - 8, name, ha="center")
    half = text_width(chart.axis, SMALL) / 2
    centre = min((left + width - notes - MARGIN) / 2, width - MARGIN - half)
    canvas.text(centre, top + height + 26, chart.axis, ha="center", size=SMALL, color=GREY)
    return canvas


def _limits(chart: Forest) -> tuple[float, float]:
    points = [point for panel in chart.panels.values() for each in panel for point in each.points if point]
    ends = [chart.line, *(chart.band or ())[:2], *(value for point in points for value in point)]
    values = [value for value in ends if value is not None]
    padding = (max(values) - min(values)) * 0.08 or 0.5
    return min(values) - padding, max(values) + padding


def _draw_frame(axes: Axes, chart: Forest, limits: tuple[float, float], ticks: int) -> None:
    low, high = limits
    axes.set(xlim=limits, ylim=(len(chart.rows) - 0.5, -0.5))
    axes.yaxis.set_visible(False)
    axes.spines[["top", "left", "right"]].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    axes.ticklabel_format(axis="x", useOffset=False)
    axes.grid(axis="x", color=RULE, linewidth=0.5)
    axes.set_axisbelow(True)
    stripes = [
        [(low, row - 0.5), (high, row - 0.5), (high, row + 0.5), (low, row + 0.5)]
        for row in range(0, len(chart.rows), 2)
    ]
    axes.add_collection(PolyCollection(stripes, facecolors=STRIPE, linewidths=0, zorder=0), autolim=False)
    if chart.band:
        axes.axvspan(*chart.band[:2], color=_BAND, alpha=0.7, linewidth=0.6, zorder=1)
    if chart.line is not None:
        axes.axvline(chart.line, color=INK, linewidth=0.8, zorder=1.5)


def _looks(series: Sequence[Series]) -> list[dict[str, Any]]:
    strong = cycle(_LOOKS)
    looks = []
    for each in series:
        colour, marker = (GREY, "D") if each.muted else next(strong)
        fill = "white" if each.muted else colour
        looks.append({"color": colour, "marker": marker, "mfc": fill, "ms": 4 if each.muted else 5, "ls": ""})
    return looks


def _draw_points(axes: Axes, series: Sequence[Series]) -> None:
    for number, (each, look) in enumerate(zip(series, _looks(series), strict=True)):
        offset = (number - (len(series) - 1) / 2) * 0.72 / len(series)
        points = [(row + offset, *point) for row, point in enumerate(each.points) if point]
        bars = [(y, low, high) for y, _, low, high in points if low is not None and high is not None]
        if bars:
            ys, lows, highs = zip(*bars, strict=True)
            axes.hlines(ys, lows, highs, color=look["color"], linewidth=1.5)
        axes.plot([point[1] for point in points], [point[0] for point in points], **look)


def _key_names(chart: Forest, series: Sequence[Series]) -> list[str]:
    if len(series) == 1 and not chart.band:
        return []
    return short_names([each.name for each in series], 50) + ([chart.band[2]] if chart.band else [])


def _key_positions(chart: Forest, series: Sequence[Series], width: float) -> list[tuple[float, float]]:
    positions: list[tuple[float, float]] = []
    x, y = float(MARGIN), 0.0
    for name in _key_names(chart, series):
        needed = text_width(name, SMALL) + 13
        if positions and x + needed > width - MARGIN:
            x, y = MARGIN, y + _LINE
        positions.append((x, y))
        x += needed + 12
    return positions


def _draw_key(canvas: Canvas, chart: Forest, series: Sequence[Series], at: list[tuple[float, float]]) -> None:
    looks = [*_looks(series), {"color": _BAND, "marker": "s", "ms": 8, "ls": ""}]
    for name, look, (x, y) in zip(_key_names(chart, series), looks, at, strict=False):
        canvas.mark(x + 4, y + 5, **look)
        canvas.text(x + 13, y + 5, name, size=SMALL)
