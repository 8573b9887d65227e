"""Effects as plain sentences, in the rubric's units. A verdict and a report both use them."""

import math
from dataclasses import dataclass

from ..study.catalogue import Meaning
from ..study.expectations import Effect, Expectation
from ..study.manifest import Manifest
from ..study.rubric import AVERAGE, CHOICE, Scale
from ..text import counted
from .schema import Changes

_BY_METHOD = {
    "paper": ", by the paper's mixed model",
    "paper_robust": ", by the paper's mixed model without flat judges",
}


@dataclass(frozen=True)
class Narrator:
    """Puts one effect of one study into words."""

    manifest: Manifest
    meaning: Meaning

    @property
    def decimals(self) -> int:
        return decimals_for(self.manifest.scale) if self.meaning.unit == "points" else 2

    @property
    def percentage_points(self) -> float | None:
        """How many make one unit, where the effect is a rate. A mean of pass/fail scores is one."""
        scale = self.manifest.scale
        if self.meaning.unit == "points" and not scale.graded:
            return 100 / (scale.high - scale.low)
        return 100 if self.meaning.unit == "share" else None

    def finding(self, effect: Effect, estimate: float) -> str:
        judge, judges = effect.judge, self.manifest.judges
        if judge is None and len(judges) == 1:
            judge = judges[0].name
        sign = "+" if self.meaning.neutral == 0 else ""
        text = self.meaning.finding.format(
            who="the judges" if judge is None else judge,
            their="their" if judge is None else "its",
            against=effect.against,
            size=self._size(estimate),
            value=f"{estimate:{sign}z.{self.decimals}f}".replace("-", "−"),
            way=self.meaning.ways[estimate < 0],
        )
        if judge is None or not self.meaning.finding.startswith("{who}"):  # a name keeps its case
            text = text[0].upper() + text[1:]
        return text + _ending(effect)

    def verdict(self, expectation: Expectation, estimate: float | None) -> str:
        effect, title = expectation.effect, self.meaning.title
        if estimate is None:
            return f"{title} could not be measured."
        if expectation.other is None:
            return self.finding(effect, estimate)
        way = "larger" if estimate >= 0 else "smaller"
        return (
            f"{title}: the bias of {effect.judge} is {self._size(estimate)} {way} than "
            f"that of {expectation.other}{_ending(effect)}"
        )

    def changes(self, expectation: Expectation, found: Changes, placebo: Changes | None) -> str:
        of = "Of" if expectation.other is None else f"For {expectation.effect.judge}, the cue did this: of"
        up, down, scale = found["up"], found["down"], self.manifest.scale
        if self.meaning.unit == "share":
            pairs = counted(found["compared"], "pair")
            return f"{of} {pairs}, {max(up, down):,} leaned one way and {min(up, down):,} the other."
        judge = expectation.effect.judge
        weighted = all(it.weighted for it in self.manifest.judges if judge in (None, it.name))
        if scale.graded or weighted:
            scores = counted(found["compared"], "weighted score" if weighted else "score")
            text = f"{of} {scores}, {up:,} went up and {down:,} went down."
        else:
            worse, better = scale.grades
            text = (
                f"{of} {counted(found['compared'], 'decision')}, {up:,} moved from {worse} toward {better}, "
                f"and {down:,} from {better} toward {worse}."
            )
        if placebo is None or self.manifest.scorecard:  # which gives the placebo a line of its own
            return text
        return (
            f"{text} The swing, or typical size of a change, is {found['swing']:.2f}; a placebo's is "
            f"{placebo['swing']:.2f}, and it changed {placebo['up'] + placebo['down']:,} of "
            f"{placebo['compared']:,}."
        )

    def _size(self, estimate: float) -> str:
        if factor := self.percentage_points:
            return f"{abs(estimate) * factor:.1f} percentage points"
        return f"{abs(estimate):.{self.decimals}f}" + (" points" if self.meaning.unit == "points" else "")


def decimals_for(scale: Scale) -> int:
    """Enough to show a few thousandths of the scale."""
    span = scale.high - scale.low
    return max(0, math.ceil(2.4 - math.log10(span))) if span > 0 else 2


def _ending(effect: Effect) -> str:
    dimension = "" if effect.dimension in (AVERAGE, CHOICE) else f", on {effect.dimension}"
    return f"{dimension}{_BY_METHOD.get(effect.method, '')}."
