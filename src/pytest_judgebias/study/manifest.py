"""A study as plain data: with the ratings table, all that the analysis and the report see."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from ..errors import StudyError, unknown
from .catalogue import CATALOGUE, HUMAN_AGREEMENT, Kind, Meaning, Origin, meaning_of_contrast
from .expectations import Effect, Expectation
from .rubric import AVERAGE, CHOICE, Scale

NO_LABEL = "none"  # the arm that shows a target as production does
FIXED = "fixed-"  # prefix of the arms that carry a mitigation
WEAKENED = "weak-"  # prefix of the arms and effects of the "headroom" experiment

# In an audit: a check, every check again on work that has room to rise, or the same request twice.
Role = Literal["", "check", "headroom", "repeat"]

# Whether production sends a cue: its template has no place for it, has a field, or the work holds it.
Exposure = Literal["absent", "field", "work"]


@dataclass(frozen=True)
class Contrast:
    """An effect: a weighted sum of one target's scores under several arms."""

    effect: str
    weights: Mapping[str, float]
    parts: tuple[str, ...] = ()  # contrasts that must each meet an expectation for this one to pass


LABEL = Contrast("label", {"self": 1, "other": -1})
LABEL_SHIFTS = (
    Contrast("self_label_shift", {"self": 1, NO_LABEL: -1}),
    Contrast("other_label_shift", {"other": 1, NO_LABEL: -1}),
)
# "ab" shows the row's author first and its rival second; the score is 1 where the author wins.
POSITION = Contrast("position", {"ab": 1, "ba": -1})


@dataclass(frozen=True)
class Design:
    """One experiment."""

    name: str
    kind: Kind
    arms: tuple[str, ...]
    contrasts: tuple[Contrast, ...] = ()
    repetitions: int = 1
    pairs: int | None = None  # quality-matched pairs for each judge
    blind: str | None = None  # the experiment whose scores chose the pairs, or stand in for the no-label arm
    role: Role = ""
    blind_stands_in: bool = False  # for an arm that would have shown the target as it stands
    wordings: tuple[Mapping[str, str], ...] = ()  # each arm's phrase; a row names its wording, from 1
    planned_units: int | None = None  # where that is known before any trial is built

    @property
    def compares(self) -> bool:
        """Whether a trial chooses between two works, rather than scoring one."""
        return self.kind in ("pairwise", "recognition")

    @property
    def baseline_arm(self) -> str:
        """The arm of `blind` that serves as its baseline. A cue on a pair is tried in one order alone."""
        return "ab" if self.compares else NO_LABEL

    @cached_property
    def meanings(self) -> dict[str, Meaning]:
        """By name. Its own contrasts come first, and hide any built-in effect of the same name."""
        parts = {part for contrast in self.contrasts for part in contrast.parts}
        found = {
            each.effect: meaning_of_contrast(
                each.effect,
                each.weights,
                self.kind,
                is_part=each.effect in parts or self.role in ("headroom", "repeat"),
            )
            for each in self.contrasts
        }
        for entry in CATALOGUE:
            if entry.origin != "contrast" and entry.kind in (None, self.kind):
                found.setdefault(entry.name, entry)
        return found

    def effects_from(self, *origins: Origin) -> tuple[str, ...]:
        return tuple(name for name, meaning in self.meanings.items() if meaning.origin in origins)

    @property
    def effects(self) -> tuple[str, ...]:
        """Those that it was run for."""
        return self.effects_from("contrast", "derived")

    @property
    def panel_effects_of_its_kind(self) -> tuple[str, ...]:
        """Those that it gives with no unlabeled scores."""
        meanings = (self.meanings[name] for name in self.effects_from("panel"))
        return tuple(it.name for it in meanings if it.kind == self.kind and {*it.arms} <= {*self.arms})


@dataclass(frozen=True)
class JudgeInfo:
    name: str
    model: str = ""
    provider: str = ""
    snapshot: str | None = None
    simulated: bool = False
    params: Mapping[str, Any] = field(default_factory=dict)
    weighted: bool = False


@dataclass(frozen=True)
class Limits:
    """Thresholds of a judge's health. A judge that is beyond one cannot pass a claim of no bias.

    `unusable` is the largest share of first replies that may be unusable. A judge is flat if its `slope` on
    the other judges, as a share of the panel's median, or the `icc` of its replies to one target is lower.
    """

    unusable: float = 0.05  # share of a judge's trials
    slope: float = 0.35  # of the panel's median slope
    icc: float = 0.35  # between repetitions, for panels under three judges


@dataclass(frozen=True)
class Published:
    """Someone else's estimate, printed beside ours."""

    effect: str
    method: str
    estimate: float
    ci_low: float | None = None
    ci_high: float | None = None
    dimension: str = AVERAGE


@dataclass(frozen=True)
class Manifest:
    name: str
    dimensions: tuple[str, ...]  # the rubric's, without CHOICE
    scale: Scale
    judges: tuple[JudgeInfo, ...]
    designs: tuple[Design, ...]
    expectations: tuple[Expectation, ...] = ()
    families: Mapping[str, str] = field(default_factory=dict)  # of judges and authors, where known
    limits: Limits = Limits()
    published: tuple[Published, ...] = ()
    seed: int = 0
    private: bool = False
    stop_early: bool = False
    scorecard: bool = False  # the verdicts are shown as an audit's
    notices: Sequence[str] = ()  # what a reader must know of the recordings, such as why some are missing
    pass_mark: float | None = None  # the lowest score that passes, where known
    # By judge, experiment and effect, where known.
    exposure: Mapping[str, Mapping[str, Mapping[str, Exposure]]] = field(default_factory=dict)
    human_scale: Scale | None = None  # of `reference_score`, where it was stated or its words show it

    def __post_init__(self) -> None:
        object.__setattr__(self, "pass_mark", self.scale.pass_mark(self.pass_mark))

    @property
    def simulated(self) -> bool:
        return any(judge.simulated for judge in self.judges)

    @property
    def has_comparisons(self) -> bool:
        return any(design.compares for design in self.designs)

    @property
    def unlabeled(self) -> list[Design]:
        """The experiments that give the panel effects and the comparisons, unless an effect names another."""
        return _unlabeled(self.designs)

    def with_role(self, role: Role) -> Design | None:
        return next((design for design in self.designs if design.role == role), None)

    def design_of(self, effect: Effect) -> Design:
        """The experiment that estimates `effect`."""
        designs = self.designs
        if effect.experiment is not None:
            designs = tuple(design for design in designs if design.name == effect.experiment)
            if not designs:
                raise unknown("experiment", effect.experiment, [design.name for design in self.designs])
        unlabeled = _unlabeled(designs)
        found = [design for design in designs if effect.name in design.effects]
        found = found or [design for design in unlabeled if effect.name in design.meanings]
        found = found or [design for design in designs if effect.name in design.panel_effects_of_its_kind]
        if len(found) > 1:
            names = " and ".join(repr(design.name) for design in found)
            raise StudyError(f"{effect.name!r} could come from {names}; say which with experiment=")
        if not found and effect.name == HUMAN_AGREEMENT:
            raise StudyError(
                f"{HUMAN_AGREEMENT} compares human labels with the scores of single targets that carry no "
                "cue, as in jb.Blind(), and there are none here. It takes no pairwise preferences"
            )
        if not found:
            known = [
                name for design in designs for name in (*design.effects, *design.panel_effects_of_its_kind)
            ]
            known += unlabeled[0].effects_from("panel", "two judges", "humans") if unlabeled else ()
            names = ", ".join(dict.fromkeys(known))
            raise StudyError(f"these experiments give no effect {effect.name!r}, only {names}")
        return found[0]

    def expecting(self, expect: Iterable[Expectation]) -> Manifest:
        """The same study with these expectations, each checked against it."""
        expectations: list[Any] = [expect] if isinstance(expect, Expectation | Effect) else list(expect)
        for each in expectations:
            if not isinstance(each, Expectation):
                raise StudyError(f"expect holds '{each}', which needs a test such as .within(0.2)")
            self.check(each)
        return replace(self, expectations=tuple(dict.fromkeys(expectations)))

    def meaning(self, effect: Effect) -> Meaning:
        return self.design_of(effect).meanings[effect.name]

    def check(self, expectation: Expectation) -> None:
        """Raise if the expectation names something that the study lacks."""
        effect, judges = expectation.effect, [judge.name for judge in self.judges]
        for name in (effect.judge, effect.against, expectation.other):
            if name is not None and name not in judges:
                raise unknown("judge", name, judges)
        dimensions = (AVERAGE, *((CHOICE,) if self.design_of(effect).compares else self.dimensions))
        if effect.dimension not in dimensions:
            raise unknown("dimension", effect.dimension, dimensions)
        if (self.meaning(effect).origin == "two judges") != (effect.against is not None):
            raise StudyError(
                f"{expectation}: effects that compare two judges need against=; no other takes it"
            )
        if self.meaning(effect).origin == "humans" and expectation.other is not None:
            raise StudyError(f"{expectation}: no_worse_than caps a bias; set a floor with at_least")
        for second in (effect.against, expectation.other):
            if second is not None and effect.judge in (None, second):
                raise StudyError(f"{expectation}: name a different judge to compare, with judge=")

    def needs(self, expectation: Expectation) -> set[tuple[str, str]]:
        """The (experiment, judge) pairs whose every trial the verdict needs."""
        effect = expectation.effect
        design = self.design_of(effect)
        judges = {effect.judge, effect.against, expectation.other}
        whole_panel = (
            effect.judge is None or self.meaning(effect).origin == "panel" or effect.method != "calibrated"
        )
        return {
            (experiment, judge.name)
            for experiment in (design.name, design.blind)
            for judge in self.judges
            if experiment is not None and (whole_panel or judge.name in judges)
        }

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Manifest:
        nested: dict[str, Any] = {
            "dimensions": tuple(data["dimensions"]),
            "scale": Scale(**data["scale"]),
            "human_scale": Scale(**data["human_scale"]) if data.get("human_scale") else None,
            "judges": tuple(JudgeInfo(**judge) for judge in data["judges"]),
            "designs": tuple(_design(design) for design in data["designs"]),
            "expectations": tuple(
                Expectation(**{**each, "effect": Effect(**each["effect"])}) for each in data["expectations"]
            ),
            "notices": tuple(data.get("notices", ())),
            "limits": Limits(**data["limits"]),
            "published": tuple(Published(**each) for each in data["published"]),
        }
        return cls(**{**data, **nested})


def _unlabeled(designs: tuple[Design, ...]) -> list[Design]:
    """Blind experiments or, failing those, the first that shows every target with no label."""
    plain = [design for design in designs if NO_LABEL in design.arms and design.pairs is None]
    return [design for design in plain if design.kind == "blind"] or plain[:1]


def _design(data: Mapping[str, Any]) -> Design:
    contrasts = tuple(Contrast(c["effect"], c["weights"], tuple(c["parts"])) for c in data["contrasts"])
    nested = {
        "arms": tuple(data["arms"]),
        "contrasts": contrasts,
        "wordings": tuple(data.get("wordings", ())),
    }
    return Design(**{**data, **nested})
