"""The results, arranged for reading. The terminal, the summary and the page all start here."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from ..analysis.schema import EffectRow, Results
from ..analysis.sentences import Narrator, decimals_for
from ..study.catalogue import Meaning
from ..study.manifest import Design, Manifest
from ..study.rubric import AVERAGE
from ..text import counted, listing
from .numbers import ABSENT, number
from .tables.grid import EstimateCell
from .weighting_text import weighting_notices

CALIBRATED = "calibrated"


@dataclass(frozen=True, eq=False)
class Topic:
    """One effect in one experiment."""

    effect: str
    design: Design
    meaning: Meaning
    qualifier: str  # " (experiment)", where several experiments have this effect
    decimals: int
    rows: dict[tuple[str, str | None, str], EffectRow]  # by method, judge and dimension

    @property
    def title(self) -> str:
        return self.meaning.title + self.qualifier

    def row(self, judge: str | None, dimension: str = AVERAGE, method: str = CALIBRATED) -> EffectRow | None:
        """The row, if it has an estimate."""
        row = self.rows.get((method, judge, dimension))
        return row if row and row["estimate"] is not None else None

    def number(self, value: float | None) -> str:
        return number(value, self.decimals, signed=self.meaning.neutral == 0)

    def interval(self, row: EffectRow | None) -> str:
        if row is None or row["estimate"] is None:
            return ABSENT
        if row["ci_low"] is None and row["ci_high"] is None:
            return self.number(row["estimate"])
        return f"{self.number(row['estimate'])} [{self.number(row['ci_low'])}, {self.number(row['ci_high'])}]"

    def cell(self, row: EffectRow | None) -> EstimateCell:
        if row is None:
            return EstimateCell(None, None, None, ABSENT)
        return EstimateCell(
            row["estimate"], row["ci_low"], row["ci_high"], self.interval(row), self.is_clear(row)
        )

    def is_clear(self, row: EffectRow) -> bool:
        """Whether the interval rules out an unswayed judge."""
        low, high, neutral = row["ci_low"], row["ci_high"], self.meaning.neutral
        if low is None or high is None or neutral is None:
            return False
        return low > neutral or high < neutral


class Findings:
    def __init__(self, manifest: Manifest, results: Results) -> None:
        self.manifest, self.results = manifest, results
        self.judges = [judge.name for judge in manifest.judges]
        self.designs = {design.name: design for design in manifest.designs}
        self.decimals = decimals_for(manifest.scale)
        # The average of one dimension is that dimension.
        self.dimensions = manifest.dimensions if len(manifest.dimensions) > 1 else ()
        self.trials = sum(each["trials"] for each in results["health"])
        self.missing = sum(each["missing"] for each in results["health"])
        self._rows: dict[tuple[str, str], dict[tuple[str, str | None, str], EffectRow]] = defaultdict(dict)
        for row in results["effects"]:
            self._rows[row["experiment"], row["effect"]][row["method"], row["judge"], row["dimension"]] = row

    def topic(self, experiment: str, effect: str) -> Topic:
        design = self.designs[experiment]
        meaning = design.meanings[effect]
        shared = sum(name == effect for _, name in self._rows) > 1
        decimals = Narrator(self.manifest, meaning).decimals
        rows = self._rows.get((experiment, effect), {})
        return Topic(effect, design, meaning, f" ({experiment})" if shared else "", decimals, rows)

    def topic_of(self, row: EffectRow) -> Topic:
        return self.topic(row["experiment"], row["effect"])

    @cached_property
    def topics(self) -> list[Topic]:
        """What the experiments changed on purpose comes first, then what the panel's plain scores show."""
        own = [(design.name, effect) for design in self.manifest.designs for effect in design.effects]
        keys = [key for key in dict.fromkeys([*own, *self._rows]) if key in self._rows]
        topics = (self.topic(*key) for key in keys)
        return [topic for topic in topics if topic.meaning.origin != "two judges"]

    @cached_property
    def main_topics(self) -> list[Topic]:
        """Those with an estimate that stands by itself."""
        found = [t for t in self.topics if not t.meaning.supporting and (self.overall(t) or self.by_judge(t))]
        stood_in_for = {topic.design.name for topic in found if topic.meaning.name == "self_preference"}
        return [t for t in found if t.meaning.name != "own_author_gap" or t.design.name not in stood_in_for]

    @cached_property
    def has_snapshots(self) -> bool:
        """Whether judges stand in for one another, so that their mean describes nothing that is in use."""
        manifest = self.manifest
        versions = {(judge.model, judge.snapshot) for judge in manifest.judges}
        compared = any(each.other or each.effect.against for each in manifest.expectations)
        return compared or len(versions) > len({judge.model for judge in manifest.judges})

    def overall(self, topic: Topic, dimension: str = AVERAGE, method: str = CALIBRATED) -> EffectRow | None:
        pooled = topic.row(None, dimension, method)
        return pooled or (topic.row(self.judges[0], dimension, method) if len(self.judges) == 1 else None)

    def by_judge(self, topic: Topic) -> dict[str, EffectRow]:
        """Largest first."""
        rows = [(judge, row) for judge in self.judges if (row := topic.row(judge))]
        return dict(sorted(rows, key=lambda each: -(each[1]["estimate"] or 0)))

    def not_estimable(self) -> list[tuple[list[Topic], str]]:
        """Effects with no pooled estimate, grouped by the reason."""
        by_reason: dict[str, list[Topic]] = defaultdict(list)
        for topic in self.topics:
            row = topic.rows.get((CALIBRATED, None, AVERAGE))
            if row and not self.overall(topic):
                by_reason[row.get("reason", "no reason was given")].append(topic)
        return [(topics, reason) for reason, topics in by_reason.items()]

    def warnings(self) -> list[str]:
        problems = (problem for each in self.results["health"] for problem in each["problems"])
        return list(dict.fromkeys(problems))

    @property
    def stamp(self) -> str:
        """What every figure and exported table must say of itself."""
        stamps = {"SIMULATED.": self.manifest.simulated, "Provisional.": self.missing}
        return " ".join(stamp for stamp, applies in stamps.items() if applies)

    def notices(self) -> list[str]:
        notices = list(self.manifest.notices)
        if simulated := [judge.name for judge in self.manifest.judges if judge.simulated]:
            whose = "these scores" if simulated == self.judges else f"the scores of {listing(simulated)}"
            notices.append(
                f"SIMULATED: {whose} come from a simulation, and say nothing about any real model."
            )
        if self.missing:
            notices.append(
                f"Provisional: no reply yet for {self.missing:,} of {counted(self.trials, 'trial')}, "
                "so the estimates may change."
            )
        return notices + weighting_notices(self.results.get("weighting", []))

    @property
    def scale(self) -> str:
        scale = self.manifest.scale
        if not scale.grades:
            return f"{scale.low:g} to {scale.high:g}"
        worst, *_, best = scale.grades
        return f"{worst} ({scale.low:g}) to {best} ({scale.high:g})"

    def units(self) -> str:
        """One sentence that goes with any table of effects."""
        kinds = {design.compares for design in self.manifest.designs}
        parts = ["shares of choices" if it else f"points on the {self.scale} scale" for it in sorted(kinds)]
        return (
            f"Effects are in {' or '.join(parts)}, with {90 if self.manifest.scorecard else 95}% intervals."
        )

    def size(self) -> str:
        return f"{counted(len(self.judges), 'judge')}, {counted(self.trials, 'trial')}"
