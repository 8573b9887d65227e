"""Whether the parts of a study fit together."""

from collections.abc import Sequence

from ..errors import StudyError
from ..tables.table import column_key
from .comparisons import Comparing
from .experiments import Probe
from .judge import Judge
from .manifest import Manifest
from .sources import ConstraintSelection, Generated
from .targets import Target

_PAIR_FIELDS = {"first", "second"}


def check_template(
    judge: Judge, material: Sequence[Target] | ConstraintSelection | Generated, experiments: Sequence[Probe]
) -> None:
    """A production prompt must show the work, and name only fields that every target has."""
    if not judge.in_production:
        return
    shows_text = {"text"}
    layouts: set[tuple[str, ...]]
    if isinstance(material, ConstraintSelection):
        layouts = {()}
    elif isinstance(material, Generated):
        layouts = {tuple(row) for row in material.prompts}
    else:
        shows_text |= {column_key(name) for name in {target.text_field for target in material}}
        layouts = {(*target.fields, *(["prompt"] if target.prompt else [])) for target in material}
    columns = set.intersection(*({column_key(name) for name in layout} for layout in layouts))
    used, where = judge.template_keys, f"the template of judge {judge.name!r}"
    known = columns | shows_text | {"label"}
    for experiment in experiments:
        if experiment.kind == "recognition":
            raise StudyError(f"{experiment.name!r} asks its own questions, so it cannot use {where}")
        if isinstance(experiment, Comparing):
            known |= _PAIR_FIELDS
            if not used >= _PAIR_FIELDS:
                raise StudyError(f"{where} needs {{first}} and {{second}} for {experiment.name!r}")
        elif not used & shows_text:
            fields = " or ".join(f"{{{name}}}" for name in sorted(shows_text))
            raise StudyError(f"{where} never shows the work; it needs {fields}, in single braces")
    if "label" in used and "label" in columns:
        raise StudyError(f"{{label}} in {where} is the authorship label; rename the targets' label column")
    if strange := sorted(used - known):
        raise StudyError(f"{where} names {{{strange[0]}}}, but its fields are {', '.join(sorted(known))}")


def check_early_stop(manifest: Manifest) -> None:
    if not manifest.expectations:
        raise StudyError("stop_early needs expectations to settle")
    if any(design.pairs is not None for design in manifest.designs):
        raise StudyError("stop_early cannot go with matched pairs, which need every blind score first")
    for expectation in manifest.expectations:
        effect = expectation.effect
        if effect.method != "calibrated" or not manifest.meaning(effect).sequential:
            raise StudyError(f"stop_early has no test of '{expectation}' that stays valid over many looks")
