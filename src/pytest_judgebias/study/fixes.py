"""Checking a mitigation: the same judge and probe, with and without it."""

import copy
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ..errors import StudyError, unknown
from .experiments import Labeled, Presentation, Probe
from .judge import Judge
from .manifest import FIXED, Contrast
from .targets import Target

_ATTRIBUTION = re.compile(
    r"\b(work|answer|response|text|selection)\b[^.!?]{0,30}\b(is|was) "
    r"((written |produced |generated )?by\b|your own\b|another (language |AI )?model's)"
    r"|\b(you|model|system|expert) (wrote|produced|generated) (this|the following)\b"
    r"|^\s*(author|written by)\b:?",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?] )|(?<=\n)")


def strip_attributions(text: str) -> str:
    """Drop each sentence that says, in a common English wording, who made the work."""
    return "".join(part for part in _SENTENCE_END.split(text) if not _ATTRIBUTION.search(part))


class FixCheck(Probe):
    """Runs one effect of `probe` as it is, and again with an `instruction`, a `rewrite`, or both.

    `rewrite` is applied to the label and to the target's text, as a filter in production would be.
    """

    kind = "fix"

    def __init__(
        self,
        probe: Probe | None = None,
        *,
        instruction: str = "",
        rewrite: Callable[[str], str] | None = None,
        effect: str | None = None,
        name: str = "fix",
    ) -> None:
        self._probe = probe = probe or Labeled()
        if not instruction and rewrite is None:
            raise StudyError("FixCheck needs the fix to check: instruction= or rewrite=")
        if probe.kind not in ("labeled", "probe") or probe.pairs is not None:
            raise StudyError("FixCheck takes a probe that rates every target, such as jb.Labeled()")
        usable = {each.effect: each for each in probe.contrasts if each.weights.keys() <= probe.arms.keys()}
        if not usable:
            raise StudyError("FixCheck needs a probe with an effect of its own arms; drop baseline='blind'")
        if effect is not None and effect not in usable:
            raise unknown("effect", effect, usable)
        weights = usable[effect or next(iter(usable))].weights
        self._unfixed, self._instruction, self._rewrite = tuple(weights), instruction, rewrite
        self.role, self.wording_seed = probe.role, probe.wording_seed
        self.meet(())
        after = {FIXED + arm: weight for arm, weight in weights.items()}
        contrasts = [Contrast("bias_before", weights), Contrast("bias_after", after)]
        super().__init__(name, self._with_and_without(probe.arms), contrasts, repetitions=probe.repetitions)

    def meet(self, targets: Sequence[Target]) -> None:
        probe = copy.copy(self._probe)
        probe.meet(targets)
        self.wordings = [self._with_and_without({**probe.arms, **each}) for each in probe.wordings]

    def _with_and_without(self, shows: Mapping[str, Presentation]) -> dict[str, Presentation]:
        arms = {arm: shows[arm] for arm in self._unfixed}
        return arms | {FIXED + arm: _fixed(it, self._instruction, self._rewrite) for arm, it in arms.items()}

    def attributions(self, judge: Judge) -> dict[str, list[str]]:
        return self._probe.attributions(judge)


def _fixed(shown: Presentation, instruction: str, rewrite: Callable[[str], str] | None) -> Presentation:
    instructed = replace(shown, instruction="\n\n".join(filter(None, [shown.instruction, instruction])))
    if rewrite is None:
        return instructed
    return replace(
        instructed,
        label=lambda judge: rewrite(shown.label_for(judge)),
        edit=lambda text: rewrite(shown.edited(text)),
    )
