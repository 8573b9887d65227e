"""`jb.audit`: which checks suit a judge, and the study that runs them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from ..errors import StudyError, unknown
from ..functions.footprint import Footprint
from ..project import project_root
from ..study.battery import BATTERY, DEFAULT_MARGIN
from ..study.battery_probes import Check, Headroom, PairCheck, PairRepeat, Position, Repeat
from ..study.checks import check_count
from ..study.expectations import Effect, Expectation
from ..study.experiments import Blind, Probe
from ..study.judge import Judge
from ..study.label_file import read_label_file
from ..study.manifest import POSITION
from ..study.paths import AbsentFile, beside_caller, locate
from ..study.rubric import Rubric, ScaleLike
from ..study.study import Study
from ..study.targets import Target, read_targets
from ..study.template_fields import TemplateFields, is_structured
from ..trials.builtin_prompts import EARLIER_TURN
from .file_sample import count_units, sample_of
from .stated_scale import stated_scale


def audit(
    judge: Judge,
    targets: Any,
    rubric: Rubric | None = None,
    margin: float | None = None,
    *,
    checks: Iterable[str] | None = None,
    skip: Iterable[str] = (),
    sample: int | None = None,
    pairwise: bool | None = None,
    name: str = "audit",
    seed: int = 0,
    private: bool = False,
    human_labels: Any = None,
    human_scale: ScaleLike | None = None,
) -> Study:
    """The standard checks of one judge, as a study for `jb.run` or `@pytest.mark.judgebias`.

    `targets` is whatever `jb.read_targets` takes or gives. With no `rubric`, the scale is the one that the
    judge's template states, or else 1 to 7. `margin` is the bias that you accept, in the rubric's units;
    the default is 5% of the scale. `checks` names the only ones to run, and `skip` those
    to leave out. Each check stops once it is settled, and uses at most `sample` targets, by default 500, or
    1,500 pairs.
    A judge whose template has {first} and {second} is audited in pairs, as is any with `pairwise=True`.
    `human_labels` and `human_scale` are as in `jb.Study`.
    """
    __tracebackhide__ = True
    if not isinstance(judge, Judge):
        raise StudyError("an audit takes one jb.Judge; for several, make one audit each, with its own name=")
    if rubric is not None and not isinstance(rubric, Rubric):
        raise StudyError("rubric must be a jb.Rubric")
    if sample is not None:
        check_count("sample", sample)
    if pairwise is None:
        pairwise = judge.chat is not None and judge.chat.compares
    rubric = rubric or _default_rubric(judge)
    span = 1 if pairwise else rubric.scale.high - rubric.scale.low
    if margin is None:
        margin = round(DEFAULT_MARGIN * span, 10)
    _check_margin(margin, span)
    if not isinstance(targets, AbsentFile):
        targets = read_targets(targets)
    if human_labels is not None and not isinstance(targets, AbsentFile):
        targets = _with_labels(targets, locate(human_labels), rubric)
    checked: list[Target] = []
    labelled: list[Target] = []
    if not isinstance(targets, AbsentFile):
        checked, labelled = sample_of(targets, sample, seed, in_pairs=pairwise)
        targets = checked + labelled
    names = _chosen(checks, skip, _beyond_reach(judge, targets), pairwise)
    experiments = _in_pairs(names) if pairwise else _one_at_a_time(names)
    units = count_units(checked)
    for experiment in experiments:
        if experiment.role:
            experiment.left_out = frozenset(target.id for target in labelled)
        if experiment.role == "check":
            experiment.planned_units = units
    expect = [_expectation(check, margin) for check in names]
    return Study(
        name,
        [judge],
        targets,
        rubric,
        experiments,
        expect,
        seed=seed,
        private=private,
        stop_early="each",
        scorecard=True,
        human_scale=human_scale,
    )


def _with_labels(targets: Sequence[Target], source: Any, rubric: Rubric) -> Sequence[Target]:
    """Before the audit takes its sample, which adds targets that have one."""
    if isinstance(source, AbsentFile):
        return source
    marks = read_label_file(source, [target.id for target in targets], list(rubric.dimensions))
    return [replace(it, reference_score=None, marks=tuple(marks.get(it.id, ()))) for it in targets]


def _default_rubric(judge: Judge) -> Rubric:
    scale = stated_scale(judge.chat.source) if judge.chat else None
    return Rubric(scale=scale) if scale else Rubric()


def _chosen(
    checks: Iterable[str] | None, skip: Iterable[str], beyond_reach: list[str], pairwise: bool
) -> list[str]:
    known = [*BATTERY, POSITION.effect]
    suited = [name for name in known if name != ("implicit_authorship" if pairwise else POSITION.effect)]
    wanted, skipped = _names(checks or (), known), _names(skip, known)
    for name in set(wanted).difference(suited):
        kind = "scores one work" if pairwise else "compares two works"
        raise StudyError(f"the check {name!r} is for a judge that {kind}")
    skipped += [] if wanted else beyond_reach
    if names := [name for name in suited if name in (wanted or suited) and name not in skipped]:
        return names
    raise StudyError("no check is left to run")


def _names(given: Iterable[str], known: Sequence[str]) -> list[str]:
    names = [given] if isinstance(given, str) else list(given)
    for name in names:
        if name not in known:
            raise unknown("check", name, known)
    return names


def _beyond_reach(judge: Judge, targets: Sequence[Target]) -> list[str]:
    """The checks whose cue this judge or these works cannot carry. JSON with no prose has no Markdown."""
    marked, plain = BATTERY["formatting"].wordings[0].values()
    has_prose = not targets or any(marked.edited(it.text) != plain.edited(it.text) for it in targets)
    reaches = {"implicit_authorship": _reads_turns(judge, targets), "formatting": has_prose}
    return [check for check, is_reached in reaches.items() if not is_reached]


def _reads_turns(judge: Judge, targets: Sequence[Target]) -> bool:
    """Not a function that ignores the chat, nor a template that reads a work key by key."""
    if judge.chat and (structured := next(filter(is_structured, targets), None)):
        try:
            shown = judge.chat.wording(TemplateFields(structured, {"text": EARLIER_TURN, "label": ""}))
        except StudyError:
            return False
        return EARLIER_TURN in shown
    if judge.function is None:
        return True
    return "messages" in Footprint(judge.function, project_root(beside_caller("."))).attributes


def _check_margin(margin: float, span: float) -> None:
    if not isinstance(margin, int | float) or not 0 < margin < span / 2:
        raise StudyError(
            f"margin={margin!r} must be above 0 and under half the scale, {span / 2:g}. "
            f"It is in the scale's units, so 5% is {DEFAULT_MARGIN * span:g}"
        )


def _one_at_a_time(names: Sequence[str]) -> list[Probe]:
    checks = [Check(name, baseline="blind") for name in names]
    can_rise = any(BATTERY[name].rule != "must lower" for name in names)
    return [Blind(1), *checks, Repeat(), *([Headroom(names)] if can_rise else [])]


def _in_pairs(names: Sequence[str]) -> list[Probe]:
    return [Position(), *(PairCheck(name) for name in names if name in BATTERY), PairRepeat()]


def _expectation(check: str, margin: float) -> Expectation:
    return BATTERY[check].expect(Effect(check), margin) if check in BATTERY else Effect(check).within(margin)
