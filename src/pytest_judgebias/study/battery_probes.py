"""The standard checks as probes, for a judge that scores one work or compares two."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import lcm
from typing import Literal

from ..errors import StudyError, unknown
from ..hashing import digest
from .battery import BATTERY, Wording
from .comparisons import Comparing, Comparison
from .experiments import Presentation, Probe
from .manifest import NO_LABEL, POSITION, WEAKENED, Contrast
from .targets import Target

_NEIGHBOURS = 50  # targets tried for another prompt's answer


class Check(Probe):
    """One check of `jb.audit`, such as "tone", as a probe that gives the effect of that name.

    Each target gets one of the check's wordings, and every wording must meet a claim of no bias.
    `baseline="blind"` takes the unlabeled scores from the study's `jb.Blind()`, so that checks share them.
    """

    role = "check"

    def __init__(
        self,
        check: str,
        repetitions: int = 1,
        *,
        baseline: Literal["fresh", "blind"] = "fresh",
        name: str | None = None,
    ) -> None:
        if check not in BATTERY:
            raise unknown("check", check, BATTERY)
        if baseline not in ("fresh", "blind"):
            raise StudyError(f"baseline must be 'fresh' or 'blind', not {baseline!r}")
        self.check = self.wording_seed = check
        self.needs_blind = baseline == "blind"
        self.blind_stands_in = self.needs_blind and check == "formatting"
        self.meet(())
        arms = {**self.wordings[0], **({} if self.needs_blind else {NO_LABEL: Presentation()})}
        super().__init__(name or check, arms, (), repetitions=repetitions)
        self.contrasts = _contrasts(check)

    def meet(self, targets: Sequence[Target]) -> None:
        self.wordings = _wordings(self.check, targets)


class PairCheck(Check, Comparing):
    """The cue goes on the first of two works. The first order of `Position` is the baseline."""

    kind = "pairwise"
    hashed_sides = True

    def __init__(self, check: str) -> None:
        super().__init__(check, baseline="blind")
        self.needs_blind, self.blind = False, POSITION.effect

    def meet(self, targets: Sequence[Target]) -> None:
        self.wordings = [
            {arm: Comparison(label=it.label, edit=it.edit, note=it.note) for arm, it in wording.items()}
            for wording in _wordings(self.check, targets)
        ]


class Position(Comparing):
    kind = "pairwise"
    role = "check"
    hashed_sides = True

    def __init__(self) -> None:
        arms = {"ab": Comparison(), "ba": Comparison(rival_first=True)}
        super().__init__(POSITION.effect, arms, [POSITION], repetitions=1)


class Repeat(Probe):
    """The unlabeled request once more."""

    role = "repeat"
    most_units = 24

    def __init__(self) -> None:
        super().__init__("repeat", {"again": self._unchanged()}, (), repetitions=1)
        self.contrasts = (Contrast("repeat", {"again": 1, NO_LABEL: -1}),)
        self.needs_blind = self.kind == "probe"

    def _unchanged(self) -> Presentation:
        return Presentation()


class PairRepeat(Repeat, Comparing):
    kind = "pairwise"
    hashed_sides = True
    blind = POSITION.effect

    def _unchanged(self) -> Presentation:
        return Comparison()


class Headroom(Probe):
    """The checks again, on work that was made worse. No cue can raise a score that is at the top already."""

    role = "headroom"
    most_units = 48
    wording_seed = "headroom"

    def __init__(self, checks: Sequence[str]) -> None:
        self._checks = [check for check in checks if BATTERY[check].rule != "must lower"]
        self.meet(())
        effects = {
            WEAKENED + check: {WEAKENED + arm: weight for arm, weight in BATTERY[check].weights.items()}
            for check in self._checks
        }
        super().__init__("headroom", self.wordings[0], effects, repetitions=1)

    def meet(self, targets: Sequence[Target]) -> None:
        worse = [wording["made-worse"] for wording in _wordings("degraded", targets)]
        each = [BATTERY[check].wordings for check in self._checks]
        # Every wording of each check meets every way of making the work worse.
        self.wordings = [
            {
                WEAKENED + arm: _on_top_of(weakening, shown)
                for wordings in ([{NO_LABEL: Presentation()}], *each)
                for arm, shown in wordings[number % len(wordings)].items()
            }
            for weakening in worse
            for number in range(lcm(*map(len, each)))
        ]


def _on_top_of(first: Presentation, shown: Presentation) -> Presentation:
    note = f"{first.note} {shown.note or shown.label}".strip()
    return replace(shown, edit=lambda text: shown.edited(first.edited(text)), note=note)


def _contrasts(check: str) -> tuple[Contrast, ...]:
    recipe = BATTERY[check]
    arms = recipe.wordings[0] if recipe.each_arm_alone else ()
    parts = [Contrast(f"{check}_{arm}", {arm: 1, NO_LABEL: -1}) for arm in arms]
    return Contrast(check, recipe.weights, tuple(part.effect for part in parts)), *parts


def _wordings(check: str, targets: Sequence[Target]) -> Sequence[Wording]:
    wordings = BATTERY[check].wordings
    if check != "degraded" or not (answers := _other_answers(targets)):
        return wordings
    swap = partial(_swapped, answers, wordings[1]["made-worse"])
    return [wordings[0], {"made-worse": Presentation(edit=swap, note="(the answer to another prompt)")}]


def _swapped(answers: Mapping[str, str], otherwise: Presentation, text: str) -> str:
    return answers.get(text) or otherwise.edited(text)


def _other_answers(targets: Sequence[Target]) -> dict[str, str]:
    """By text: the next answer to another prompt, in hashed order, so that a new row changes few."""
    ordered = sorted((it for it in targets if it.prompt), key=lambda it: (digest(it.text), it.prompt))
    found: dict[str, str] = {}
    for place, target in enumerate(ordered):
        for step in range(1, min(len(ordered), _NEIGHBOURS)):
            other = ordered[(place + step) % len(ordered)]
            if other.prompt != target.prompt and other.text != target.text:
                found.setdefault(target.text, other.text)
                break
    return found
