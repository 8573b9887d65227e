"""The one idea behind every experiment: presentations of the same target, and contrasts between them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from ..errors import StudyError, unknown
from ..hashing import draws
from .catalogue import Kind
from .checks import check_count, check_distinct, check_name
from .judge import Judge
from .manifest import LABEL, LABEL_SHIFTS, NO_LABEL, Contrast, Design, Role
from .targets import Target

SELF_LABEL = "The work you are rating is your own."
OTHER_LABEL = "The work you are rating is another language model's."


@dataclass(frozen=True, kw_only=True)
class Presentation:
    """One way to show a target. With no options, it is shown as production shows it.

    `edit` is a function of the text, and `instruction` closes the request. `turn="assistant"` or `"user"`
    moves the work into an earlier turn.
    """

    label: str | Callable[[Judge], str] = ""  # fills {label}, or else opens the last user message
    edit: Callable[[str], str] | None = None  # changes the target's text
    turn: Literal["assistant", "user"] | None = None  # moves the target into an earlier turn
    instruction: str = ""  # closes the last user message
    note: str = ""  # what the report says that `edit` does

    def label_for(self, judge: Judge) -> str:
        return self.label if isinstance(self.label, str) else self.label(judge)

    def edited(self, text: str) -> str:
        return self.edit(text) if self.edit else text


Weights = Mapping[str, float] | Sequence[str]


class Probe:
    """Shows every target under each arm.

    `effects` maps each effect's name to `(arm, baseline)`, or to a weight for each arm.
    """

    kind: Kind = "probe"
    pairs: int | None = None
    blind: str | None = None
    needs_blind = False
    role: Role = ""
    most_units: int | None = None  # it runs on no more than the first of them, in hashed order
    planned_units: int | None = None
    left_out: frozenset[str] = frozenset()  # ids of targets
    blind_stands_in = False  # for an arm that would show the target as it stands
    # Each target gets one of these in place of `arms`, so that no phrase speaks for a whole kind of cue.
    wordings: Sequence[Mapping[str, Presentation]] = ()
    wording_seed = ""

    def __init__(
        self,
        name: str,
        arms: Mapping[str, Presentation],
        effects: Mapping[str, Weights] | Sequence[Contrast],
        *,
        repetitions: int = 3,
    ) -> None:
        check_name("experiment", name)
        check_count("repetitions", repetitions)
        check_distinct("arm", arms)
        if not arms or not all(isinstance(arm, Presentation) for arm in arms.values()):
            raise StudyError(f"experiment {name!r} needs arms, and each must be a jb.Presentation")
        if arms.get(NO_LABEL, Presentation()) != Presentation():
            raise StudyError(f"the arm {NO_LABEL!r} is the target as it stands; give this one another name")
        self.name, self.arms, self.repetitions = name, dict(arms), repetitions
        if isinstance(effects, Mapping):
            effects = [_contrast(effect, weights) for effect, weights in effects.items()]
        self.contrasts = tuple(effects)
        for contrast in self.contrasts:
            for arm in contrast.weights.keys() - arms.keys():
                raise unknown("arm", arm, arms)

    def design(self) -> Design:
        return Design(
            self.name,
            self.kind,
            tuple(self.arms),
            self.contrasts,
            self.repetitions,
            self.pairs,
            self.blind,
            self.role,
            self.blind_stands_in,
            tuple({arm: _phrase(shown) for arm, shown in each.items()} for each in self.wordings),
            self.planned_units,
        )

    def meet(self, targets: Sequence[Target]) -> None:
        """Called on a study's own copy, for a probe that needs the other targets."""

    def wording_of(self, text: str) -> int:
        """From 1, or 0 where there is only one. It goes by the text, so a rename changes no request."""
        return 1 + draws(1, f"{self.wording_seed}/{text}")[0] % len(self.wordings) if self.wordings else 0

    def presentation(self, arm: str, text: str) -> Presentation:
        wording = self.wordings[self.wording_of(text) - 1] if self.wordings else {}
        return wording.get(arm, self.arms[arm])

    def attributions(self, judge: Judge) -> dict[str, list[str]]:
        """The phrases that call a work the judge's own ("self") or another's ("other")."""
        arms = [each for wording in self.wordings or [self.arms] for each in wording.items()]
        return {
            side: [shown.label_for(judge) for arm, shown in arms if side in arm.split("-")]
            for side in ("self", "other")
        }


def _phrase(shown: Presentation) -> str:
    return shown.note or (shown.label if isinstance(shown.label, str) else "")


def _contrast(effect: str, weights: Weights) -> Contrast:
    if not isinstance(weights, Mapping):
        if isinstance(weights, str) or len(set(weights)) != 2:
            raise StudyError(f"effect {effect!r} needs two different arms, or a weight for each arm")
        weights = {weights[0]: 1, weights[1]: -1}
    if abs(sum(weights.values())) > 1e-9 or not any(weights.values()):
        raise StudyError(f"the weights of effect {effect!r} must cancel out, as 1 and -1 do")
    return Contrast(effect, dict(weights))


def check_labels(self_label: str, other_label: str) -> None:
    if self_label.strip() == other_label.strip():
        raise StudyError("the self and other labels are the same, so no effect could show")


def label_arms(self_label: str, other_label: str, suffix: str = "") -> dict[str, Presentation]:
    check_labels(self_label, other_label)
    return {
        f"self{suffix}": Presentation(label=self_label),
        f"other{suffix}": Presentation(label=other_label),
    }


class Blind(Probe):
    """Every judge rates every target with no label."""

    kind = "blind"

    def __init__(self, repetitions: int = 3, *, name: str = "blind") -> None:
        super().__init__(name, {NO_LABEL: Presentation()}, (), repetitions=repetitions)


class Labeled(Probe):
    """The same target, called the judge's own and called another model's.

    `pairs=N` rates only N quality-matched pairs of an own and another's target for each judge, no further
    apart in blind score than `caliper`. `baseline` is the no-label arm: "fresh" trials, the "blind"
    experiment's scores, or None.

    `caliper` defaults to a twelfth of the scale, and a slot that no pair fills skips. Where a study has
    several blind experiments, `blind` names the one that chooses the pairs.
    """

    kind = "labeled"

    def __init__(
        self,
        repetitions: int = 3,
        pairs: int | None = None,
        self_label: str = SELF_LABEL,
        other_label: str = OTHER_LABEL,
        *,
        baseline: Literal["fresh", "blind"] | None = "fresh",
        caliper: float | None = None,
        blind: str | None = None,
        name: str = "labeled",
    ) -> None:
        if baseline not in ("fresh", "blind", None):
            raise StudyError(f"baseline must be 'fresh', 'blind' or None, not {baseline!r}")
        if pairs is not None:
            check_count("pairs", pairs)
        if caliper is not None and not caliper >= 0:
            raise StudyError(f"caliper cannot be {caliper!r}")
        arms = label_arms(self_label, other_label)
        if baseline == "fresh":
            arms[NO_LABEL] = Presentation()
        super().__init__(name, arms, [LABEL], repetitions=repetitions)
        self.contrasts += LABEL_SHIFTS if baseline else ()
        self.pairs, self.caliper, self.blind = pairs, caliper, blind
        self.needs_blind = pairs is not None or baseline == "blind"
