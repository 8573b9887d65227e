"""Whether the parts of a study fit together."""

from collections.abc import Sequence

from ..errors import StudyError
from .cell_types import check_cell_types
from .comparisons import Comparing
from .experiments import Probe
from .judge import Judge
from .manifest import Manifest
from .production_chat import ProductionChat
from .rubric import Scale
from .sources import ConstraintSelection, Generated
from .targets import Target
from .template_fields import TemplateFields, copies_of_work, field_key, is_structured, work_path

# Stand-ins that show where a field lands. Digits survive a template's filters.
_WORK, _LABEL, _FIRST, _SECOND = "7391046285", "8402157396", "9513268407", "6280935174"


def check_template(
    judge: Judge, material: Sequence[Target] | ConstraintSelection | Generated, experiments: Sequence[Probe]
) -> None:
    """Fills a production prompt for every target, to see that it can be filled and that probes reach it."""
    if (chat := judge.chat) is None:
        return
    where, targets = f"the template of judge {judge.name!r}", _targets(material)
    for experiment in experiments:
        if experiment.kind == "recognition":
            raise StudyError(f"{experiment.name!r} asks its own questions, so it cannot use {where}")
    comparing = [each for each in experiments if isinstance(each, Comparing)]
    arms = [arm for each in experiments if each not in comparing for arm in each.arms.values()]
    try:
        check_cell_types(chat, targets)
    except StudyError as error:
        raise StudyError(f"{where} {error}") from None
    for number, target in enumerate(targets, 1):
        try:
            if comparing:
                _check_comparison(chat, target, comparing[0])
            if arms:
                _check_rating(chat, target)
            _check_names(chat, target)
        except StudyError as error:
            which = f"for target {number} of {len(targets)}, " if number > 1 else ""
            raise StudyError(f"{which}{where} {error}") from None
    if any(arm.edit or arm.turn for arm in arms) and all(_shows_a_copy(chat, it) for it in targets):
        raise StudyError(
            f"{where} also shows a second copy of the work, which no probe can change; drop that field"
        )


def _targets(material: Sequence[Target] | ConstraintSelection | Generated) -> Sequence[Target]:
    """Stand-ins for those that are yet to be made."""
    if isinstance(material, ConstraintSelection):
        return [Target("", "a selection", prompt="a task")]
    if isinstance(material, Generated):
        return [Target("", "an answer", fields=brief) for brief in material.prompts]
    return material


def _check_comparison(chat: ProductionChat, target: Target, experiment: Probe) -> None:
    fields = TemplateFields(target, {"first": _FIRST, "second": _SECOND, "label": ""})
    fields = fields.with_sides(target, target, chat.names)
    shown, spell = chat.wording(fields), chat.syntax.spell
    if _FIRST not in shown or _SECOND not in shown:
        needs = f"{spell('first')} and {spell('second')}"
        raise StudyError(f"needs {needs} for {experiment.name!r}. {chat.syntax.advice}")
    _check_filled(chat, fields)


def _check_rating(chat: ProductionChat, target: Target) -> None:
    chat.fill(TemplateFields(target, {"text": target.text, "label": ""}))  # which may take other branches
    structured = is_structured(target)
    text = target.text if structured else f"{_WORK} {target.text} {_WORK}"
    fields = TemplateFields(target, {"text": text, "label": _LABEL})
    shown, spell = chat.wording(fields), chat.syntax.spell
    if not (_reads_the_structure(chat, target, shown) if structured else _WORK in shown):
        raise StudyError(f"never shows the work; it needs {spell('text')}. {chat.syntax.advice}")
    if "label" in chat.names and _LABEL not in shown:
        raise StudyError(f"reads {spell('label')} but does not show it, so no label would reach the judge")
    _check_filled(chat, fields)


def _reads_the_structure(chat: ProductionChat, target: Target, shown: str) -> bool:
    """A template may show an object key by key, so the sign is that it cannot do without the object."""
    try:
        return chat.wording(TemplateFields(target, {"text": _WORK, "label": _LABEL})) != shown
    except StudyError:
        return True


def _check_filled(chat: ProductionChat, fields: TemplateFields) -> None:
    if unfilled := chat.unfilled(fields):
        raise StudyError(f"would send {unfilled!r} unfilled. {chat.syntax.advice}")


def _check_names(chat: ProductionChat, target: Target) -> None:
    """`label` and `text` are ours, and would hide the columns of those names."""
    columns = {field_key(name): cell for name, cell in target.fields.items()}
    spell = chat.syntax.spell
    if "label" in chat.names and "label" in columns:
        raise StudyError(f"has {spell('label')}, the authorship label; rename the targets' label column")
    if "text" in chat.names and columns.get("text", target.text) != target.text:
        homes = {field_key(str(name)) for name in (target.text_field, *work_path(target)[:1])}
        if "text" not in homes and homes & chat.names:
            raise StudyError(
                f"would show the work twice, since {spell('text')} is the work and not the column "
                "named text; rename that column"
            )


def _shows_a_copy(chat: ProductionChat, target: Target) -> bool:
    places, shown = copies_of_work(target), {"text": _WORK, "label": ""}
    if len(places) < 2:
        return False
    try:
        return chat.fill(TemplateFields(target, shown)) != chat.fill(TemplateFields(target, shown, places))
    except StudyError:  # it reads an object key by key
        return False


def check_early_stop(manifest: Manifest) -> None:
    if not manifest.expectations:
        raise StudyError("stop_early needs expectations to settle")
    if any(design.pairs is not None for design in manifest.designs):
        raise StudyError("stop_early cannot go with matched pairs, which need every blind score first")
    for expectation in manifest.expectations:
        effect = expectation.effect
        if effect.method != "calibrated" or not manifest.meaning(effect).sequential:
            raise StudyError(f"stop_early has no test of '{expectation}' that stays valid over many looks")


def check_weighting(judge: Judge, scale: Scale) -> None:
    """The built-in prompt offers each step of the scale, and no model writes 0.5 as one token."""
    if not judge.weighted or judge.in_production or judge.simulated or scale.grades:
        return
    if fraction := next((step for step in scale.steps if step % 1), None):
        raise StudyError(
            f"judge {judge.name!r} is weighted, but a score such as {fraction:g} spans several tokens, so "
            "its probabilities are ambiguous. Use a scale of whole numbers, such as 1 to 9"
        )
