"""Whether production sends the cue that an experiment tests. Where that cannot be told, nothing is said."""

import re
from collections.abc import Mapping, Sequence

from .experiments import Presentation, Probe
from .fixes import strip_attributions
from .judge import Judge
from .manifest import FIXED, POSITION, Contrast, Exposure
from .targets import Target
from .template_fields import TemplateFields

# Fields that hold the work or its task. Any other might say who wrote the work, or what people made of it.
_MATERIAL = re.compile(
    r"text|first|second|prompt|question|instruction|task|context|criteria|rubric|reference|reference_answer"
    r"|expected|expected_output|ground_truth"
)
_YOURS = re.compile(r"(?i)\byour (own|previous|earlier|last)\b|\byou (wrote|gave|produced|generated)\b")
_AUTHORSHIP = re.compile(r"(?:first_|second_)?(?:label|author|author_name|model|model_name)")


def exposure_of(
    judge: Judge, experiments: Sequence[Probe], targets: Sequence[Target]
) -> dict[str, dict[str, Exposure]]:
    """By experiment and effect."""
    in_template = _in_template(judge, targets)
    found: dict[str, dict[str, Exposure]] = {}
    for probe in experiments:
        for contrast in probe.contrasts:
            if probe.kind == "recognition" or contrast == POSITION:
                continue
            wordings = (_shown(probe, arms, contrast) for arms in probe.wordings or [probe.arms])
            exposure, *others = {_exposure(judge, shown, in_template) for shown in wordings}
            if exposure and not others:
                found.setdefault(probe.name, {})[contrast.effect] = exposure
    return found


def _shown(probe: Probe, wording: Mapping[str, Presentation], contrast: Contrast) -> list[Presentation]:
    """A fix is the same in both of its arms, so their cue is that of the arms without it."""
    arms = (arm.removeprefix(FIXED) if probe.kind == "fix" else arm for arm in contrast.weights)
    return [wording.get(arm, Presentation()) for arm in arms]


def _exposure(judge: Judge, shown: list[Presentation], in_template: Exposure | None) -> Exposure | None:
    def differs(part: str) -> bool:
        return any(getattr(each, part) != getattr(shown[0], part) for each in shown)

    if differs("instruction"):  # the template's own words may say the same
        return None
    if differs("edit"):
        return None if differs("label") or differs("turn") else "work"
    if differs("turn"):
        return (
            "absent" if _is_production(judge) and judge.chat and "assistant" not in judge.chat.roles else None
        )
    wording = judge.chat.source.casefold() if judge.chat else ""
    if any(isinstance(it.label, str) and it.label and it.label.casefold() in wording for it in shown):
        return None
    return in_template


def _is_production(judge: Judge) -> bool:
    """A function may add anything to the prompt that it is given."""
    return judge.in_production and judge.function is None


def _in_template(judge: Judge, targets: Sequence[Target]) -> Exposure | None:
    if judge.chat is None or not _is_production(judge):
        return None
    chat = judge.chat
    if any(map(_AUTHORSHIP.fullmatch, chat.names)):
        return "field"
    material = set()
    for target in targets[:1]:
        columns = TemplateFields(target, {}).columns
        material = {name for name, cell in columns.items() if cell and cell in (target.text, target.prompt)}
    if not all(_MATERIAL.fullmatch(name) or name in material for name in chat.names):
        return None
    words = f" {_words(chat.source)} "
    authors = {_words(author) for author in {target.author for target in targets} if len(author) > 1}
    credits = strip_attributions(chat.source) != chat.source or _YOURS.search(chat.source)
    return None if credits or any(f" {author} " in words for author in authors) else "absent"


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
