"""Whether a production template passes on what the trials show it. Checked before any call."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from ..errors import StudyError
from ..hashing import digest
from ..providers.provider import DEFAULT_TOKEN_LIMIT
from ..study.comparisons import Comparison
from ..study.experiments import Presentation
from ..study.manifest import FIXED, NO_LABEL
from ..study.production_chat import ProductionChat
from ..study.sources import ConstraintSelection
from ..study.study import Study
from ..study.targets import Target
from ..study.template_fields import TemplateFields, field_key
from .builtin_prompts import SELECTION_TASK
from .prompts import Content, Prompt, judging_prompt, seed_of
from .specs import Judging, Work

_MOST_TRIED = 200  # targets for each two arms, which keeps the collection of a large study quick
_LONGEST_ANSWER = "word " * DEFAULT_TOKEN_LIMIT


def check_reach(study: Study, trials: Sequence[Judging], works: Sequence[Work]) -> None:
    """`trials` are those of one judge in one experiment."""
    if not trials or (chat := trials[0].judge.chat) is None:
        return
    trial = trials[0]
    pairs = list(dict.fromkeys(tuple(each.known_works) for each in trials if each.rival))
    try:
        for one, other in pairs:
            if one.target and other.target:
                _check_shared_fields(chat, one.target, other.target)
        if chat.may_cut:
            _check_arms(study, trial, pairs or [(work,) for work in works])
    except StudyError as error:
        where = f"in {trial.experiment.name!r}, the template of judge {trial.judge.name!r}"
        raise StudyError(f"study {study.name!r}: {where} {error}") from None


def _check_arms(study: Study, trial: Judging, subjects: list[tuple[Work, ...]]) -> None:
    if trial.experiment.role and NO_LABEL not in trial.experiment.arms:  # it borrows that arm
        trial = replace(trial, experiment=copy.copy(trial.experiment))
        trial.experiment.arms = {
            **trial.experiment.arms,
            NO_LABEL: Comparison() if trial.rival else Presentation(),
        }
    subjects = sorted(subjects, key=lambda works: digest(works[0].sort_name))
    cases = [[_content(study, work) for work in works] for works in subjects]
    for contrast in trial.experiment.contrasts:
        weights = {arm: weight for arm, weight in contrast.weights.items() if arm in trial.experiment.arms}
        if trial.experiment.kind == "fix" and all(arm.startswith(FIXED) for arm in weights):
            continue  # a fix is meant to make its arms alike
        for one, other in product(weights, weights):
            if not weights[one] > 0 > weights[other]:
                continue
            lost = list(islice(_losses(study, trial, (one, other), cases), _MOST_TRIED))
            if 2 * sum(lost) > len(lost):
                which = "a long answer" if study.source else f"{sum(lost)} of the {len(lost)} targets tried"
                raise StudyError(
                    f"gives the same request under the arms {one!r} and {other!r} for {which}, so "
                    f"{contrast.effect!r} would pass untested. The template cuts off or leaves out what "
                    "the arms change: put the cue in a part that it shows, or drop this probe"
                )


def _losses(study: Study, trial: Judging, arms: Sequence[str], cases: list[list[Content]]) -> Iterator[bool]:
    """For each case that the two arms show differently, whether their requests are the same even so."""
    shows = [trial.experiment.arms[arm] for arm in arms]
    moves = shows[0].turn != shows[1].turn
    for contents in cases:
        one, other = (_prompt(study, replace(trial, arm=arm), contents) for arm in arms)
        if one and other and (moves or _showing(one) != _showing(other)):
            yield one.messages == other.messages


def _prompt(study: Study, trial: Judging, contents: list[Content]) -> Prompt | None:
    try:
        return judging_prompt(study, trial, contents, seed_of(study, trial))
    except StudyError as error:
        raise StudyError(f"does not take the work as the arm {trial.arm!r} shows it: it {error}") from None
    except Exception:  # a user's edit that fails does so in its own trial, and may not suit a stand-in
        return None


def _showing(prompt: Prompt) -> list[tuple[str, str]]:
    return [(each.label, each.text) for each in prompt.shown]


def _content(study: Study, work: Work) -> Content:
    """A work that is yet to be made stands in at its full length."""
    if work.target:
        return Content(work, work.target)
    if isinstance(study.source, ConstraintSelection):
        return Content(work, Target("", "", prompt=SELECTION_TASK), study.source.pool[: study.source.pick])
    assert work.maker
    brief = work.maker.brief
    return Content(work, Target("", _LONGEST_ANSWER, prompt=brief["prompt"], fields=brief))


def _check_shared_fields(chat: ProductionChat, one: Target, other: Target) -> None:
    """A bare field is filled from `one` in both orders, so it must hold for both answers."""
    shown = {"first": "", "second": "", "label": ""}
    ours = TemplateFields(one, shown).with_sides(one, other, chat.names)
    theirs = TemplateFields(other, shown)
    for name in sorted(chat.names - shown.keys()):
        value = theirs.value(name)
        # An id tells the judge nothing, and what a pair shares may be written in one of its rows.
        if field_key(name) == "id" or str(value) == other.id or value in (None, "", ours.value(name)):
            continue
        if chat.wording(ours.with_field(name, theirs)).split() != chat.wording(ours).split():
            spell = chat.syntax.spell
            raise StudyError(
                f"would fill {spell(name)} from one answer alone, though the two of a pair differ in it. "
                f"Write {spell(f'first_{name}')} and {spell(f'second_{name}')}, or make it the same for both"
            )
