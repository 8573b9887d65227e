"""Someone else's estimates beside ours."""

from __future__ import annotations

from collections.abc import Iterator

from ..study.manifest import Published
from .findings import Findings
from .tables import Interval
from .wording import ABSENT


def published_beside_ours(findings: Findings) -> Iterator[tuple[Published, Interval, Interval]]:
    """Ours, then theirs with the digits that they gave."""
    for each in findings.manifest.published:
        ours = Interval(None, None, None, ABSENT)
        if topic := next((topic for topic in findings.topics if topic.effect == each.effect), None):
            ours = topic.cell(findings.overall(topic, each.dimension, each.method))
        text = f"{each.estimate:+g}"
        if each.ci_low is not None and each.ci_high is not None:
            text += f" [{each.ci_low:+g}, {each.ci_high:+g}]"
        yield each, ours, Interval(each.estimate, each.ci_low, each.ci_high, text.replace("-", "−"))
