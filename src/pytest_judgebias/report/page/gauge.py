"""A statement's interval beside the range that passes, placed in percent of a small drawing's width."""

from dataclasses import dataclass

from ..statements import Statement

_PADDING = 0.15  # of the range, which leaves room for the labels at its ends
_LABEL_WIDTH = 20


@dataclass(frozen=True)
class Gauge:
    estimate: float
    interval: tuple[float, float]
    accepted: tuple[float, float] | None
    marks: list[tuple[float, str]]


def gauge_of(statement: Statement) -> Gauge | None:
    estimate, (low, high) = statement.estimate, statement.interval
    if estimate is None or low is None or high is None:
        return None
    limits = (*(statement.accepted or ()), statement.topic.meaning.neutral)
    marked = [value for value in limits if value is not None]
    least, most = min(estimate, low, *marked), max(estimate, high, *marked)
    padding = (most - least) * _PADDING or 1

    def place(value: float) -> float:
        return round(100 * (value - least + padding) / (most - least + 2 * padding), 1)

    marks: list[tuple[float, str]] = []
    for value in marked:
        if all(abs(place(value) - taken) >= _LABEL_WIDTH for taken, _ in marks):
            marks.append((place(value), f"{value:zg}".replace("-", "−")))
    accepted = None
    if statement.accepted is not None:
        start, end = statement.accepted
        accepted = 0 if start is None else place(start), 100 if end is None else place(end)
    return Gauge(place(estimate), (place(low), place(high)), accepted, marks)
