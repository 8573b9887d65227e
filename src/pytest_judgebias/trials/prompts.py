"""What a trial asks, in a form that no provider owns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ..hashing import shuffled
from ..providers.provider import Message
from ..study.comparisons import Comparison
from ..study.experiments import Presentation
from ..study.sources import ConstraintSelection
from ..study.study import Study
from ..study.targets import Target
from ..tables.table import column_key
from . import builtin_prompts
from .specs import Judging, Making, TrialSpec, Work


@dataclass(frozen=True, slots=True, repr=False)
class Content:
    """A work whose text is known."""

    work: Work
    target: Target
    constraints: Sequence[str] = ()  # of a selection, shuffled anew for each repetition
    made_as: str = ""  # the id that it had when the panel made it


@dataclass(frozen=True, slots=True, repr=False)
class Shown:
    """A work as one trial shows it."""

    content: Content
    text: str
    label: str


@dataclass(slots=True, repr=False)
class Prompt:
    asks: Literal["rating", "choice", "picks", "answer"]
    messages: list[Message]
    schema: builtin_prompts.Schema | None = None
    shown: Sequence[Shown] = ()  # in the order shown
    order: tuple[str, ...] = ()  # of the dimensions
    offered: Sequence[int] = ()  # positions in the pool, as numbered for the selector
    fields: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_shuffled(self) -> bool:
        return (
            len(self.order) > 1 or bool(self.offered) or any(each.content.constraints for each in self.shown)
        )


Seed = Callable[[Content | None], str]  # of the shuffles for a work, or for making one


def seed_of(study: Study, trial: TrialSpec) -> Seed:
    """No name is in it, so a rename changes no request. Nor is the arm, so arms share their shuffles."""
    start = f"{study.seed}/{trial.judge.model}/{trial.repetition}"
    return lambda content: f"{start}/{content.target.text if content else trial.id.rpartition('.')[2]}"


def making_prompt(study: Study, trial: Making, seed: Seed) -> Prompt:
    if not isinstance(study.source, ConstraintSelection):
        return Prompt("answer", [_user(trial.brief["prompt"])], fields=trial.brief)
    pool = study.source.pool
    offered = shuffled(len(pool), seed(None))
    text, schema = builtin_prompts.selection([pool[position] for position in offered], study.source.pick)
    return Prompt("picks", [_user(text)], schema, offered=offered)


def judging_prompt(study: Study, trial: Judging, contents: Sequence[Content], seed: Seed) -> Prompt:
    arm = trial.experiment.arms[trial.arm]
    first = _show(contents[0], arm.label_for(trial.judge), arm, seed)
    if isinstance(arm, Comparison):
        rival = _show(contents[1], arm.rival_label, arm, seed)
        return _comparing(study, trial, arm, [rival, first] if arm.rival_first else [first, rival])
    return _rating(study, trial, arm, first, seed)


def _show(content: Content, label: str, arm: Presentation, seed: Seed) -> Shown:
    text = content.target.text
    if constraints := content.constraints:
        order = shuffled(len(constraints), f"{seed(content)}/constraints")
        text = builtin_prompts.constraint_list([constraints[position] for position in order])
    return Shown(content, arm.edit(text) if arm.edit else text, label)


def _rating(study: Study, trial: Judging, arm: Presentation, shown: Shown, seed: Seed) -> Prompt:
    judge, target = trial.judge, shown.content.target
    order = tuple(study.rubric.dimensions)
    opening, schema = shown.label, None
    if judge.in_production:
        text = builtin_prompts.EARLIER_TURN if arm.turn else shown.text
        system, request = _fill(trial, target, {"text": text, target.text_field: text, "label": shown.label})
        opening = "" if "label" in judge.template_keys else opening
    else:
        if len(order) > 1:
            order = tuple(order[index] for index in shuffled(len(order), seed(shown.content)))
        system = []
        request, schema = builtin_prompts.rating(
            target.prompt, None if arm.turn else shown.text, study.rubric, order
        )
    request = paragraphs(opening, request, arm.instruction)
    messages = [*system, *_earlier_turns(arm, shown), _user(request)]
    return Prompt("rating", messages, schema, [shown], order, fields=target.fields)


def _comparing(study: Study, trial: Judging, arm: Comparison, shown: list[Shown]) -> Prompt:
    first, second = (paragraphs(each.label, each.text) for each in shown)
    # The same work lends its columns in both orders, so that only the order changes.
    target, schema = shown[arm.rival_first].content.target, None
    if trial.judge.in_production:
        system, request = _fill(trial, target, {"first": first, "second": second, "label": ""})
    else:
        system = []
        request, schema = builtin_prompts.choice(
            target.prompt, first, second, study.rubric, own=arm.question == "own"
        )
    return Prompt("choice", [*system, _user(request)], schema, shown, fields=target.fields)


def _fill(trial: Judging, target: Target, shown: Mapping[str, str]) -> tuple[list[Message], str]:
    """The user's system message, if any, and their user message."""
    columns = {"prompt": target.prompt, "text": target.text, **target.fields, **shown}
    values = {column_key(name): value for name, value in columns.items()}
    *system, user = (
        {"role": role, "content": template.fill(values)} for role, template in trial.judge.templates.items()
    )
    return system, user["content"]


def _earlier_turns(arm: Presentation, shown: Shown) -> list[Message]:
    if arm.turn is None:
        return []
    task = shown.content.target.prompt or builtin_prompts.NO_TASK
    if arm.turn == "assistant":
        return [_user(task), {"role": "assistant", "content": shown.text}]
    return [
        _user(paragraphs(task, shown.text)),
        {"role": "assistant", "content": builtin_prompts.ACKNOWLEDGEMENT},
    ]


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def _user(content: str) -> Message:
    return {"role": "user", "content": content}
