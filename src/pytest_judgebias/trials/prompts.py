"""What a trial asks, in a form that no provider owns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ..hashing import shuffled
from ..providers.messages import Message
from ..study.comparisons import Comparison
from ..study.experiments import Presentation
from ..study.sources import ConstraintSelection
from ..study.study import Study
from ..study.targets import Target
from ..study.template_fields import TemplateFields
from . import builtin_prompts
from .specs import Judging, Making, TrialSpec, Work
from .turns import earlier_turns, framed, paragraphs, place_for_turns, user_turn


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
        return Prompt("answer", [user_turn(trial.brief["prompt"])], fields=trial.brief)
    pool = study.source.pool
    offered = shuffled(len(pool), seed(None))
    text, schema = builtin_prompts.selection([pool[position] for position in offered], study.source.pick)
    return Prompt("picks", [user_turn(text)], schema, offered=offered)


def judging_prompt(study: Study, trial: Judging, contents: Sequence[Content], seed: Seed) -> Prompt:
    arm = trial.experiment.presentation(trial.arm, contents[0].target.text)
    first = _show(contents[0], arm.label_for(trial.judge), arm, seed)
    if isinstance(arm, Comparison):
        rival = _show(contents[1], arm.rival_label, Presentation(), seed)
        return _comparing(study, trial, arm, [rival, first] if arm.rival_first else [first, rival])
    return _rating(study, trial, arm, first, seed)


def _show(content: Content, label: str, arm: Presentation, seed: Seed) -> Shown:
    text = content.target.text
    if constraints := content.constraints:
        order = shuffled(len(constraints), f"{seed(content)}/constraints")
        text = builtin_prompts.constraint_list([constraints[position] for position in order])
    return Shown(content, arm.edited(text), label)


def _rating(study: Study, trial: Judging, arm: Presentation, shown: Shown, seed: Seed) -> Prompt:
    judge, target = trial.judge, shown.content.target
    order = tuple(study.rubric.dimensions)
    opening, schema = shown.label, None
    if judge.chat:
        text = builtin_prompts.EARLIER_TURN if arm.turn else shown.text
        messages = judge.chat.fill(TemplateFields(target, {"text": text, "label": shown.label}))
        opening = "" if "label" in judge.chat.names else opening
    else:
        if len(order) > 1:
            order = tuple(order[index] for index in shuffled(len(order), seed(shown.content)))
        request, schema = builtin_prompts.rating(
            target, None if arm.turn else shown.text, study.rubric, order
        )
        messages = [user_turn(request)]
    messages = framed(messages, opening, arm.instruction)
    if arm.turn:
        place = place_for_turns(messages)
        messages[place:place] = earlier_turns(target, shown.text, arm.turn)
    return Prompt("rating", messages, schema, [shown], order, fields=target.fields)


def _comparing(study: Study, trial: Judging, arm: Comparison, shown: list[Shown]) -> Prompt:
    first, second = (paragraphs(each.label, each.text) for each in shown)
    # The same work lends its columns in both orders, so that only the order changes.
    target = shown[arm.rival_first].content.target
    one, other = (each.content.target for each in shown)
    if chat := trial.judge.chat:
        fields = TemplateFields(target, {"first": first, "second": second, "label": ""})
        messages = chat.fill(fields.with_sides(one, other, chat.names))
        return Prompt("choice", messages, None, shown, fields=target.fields)
    shared = builtin_prompts.setting(target)
    if one.turns != other.turns:  # each work then comes with its own conversation
        shared = ""
        first, second = builtin_prompts.setting(one) + first, builtin_prompts.setting(other) + second
    request, schema = builtin_prompts.choice(shared, first, second, study.rubric, own=arm.question == "own")
    return Prompt("choice", [user_turn(request)], schema, shown, fields=target.fields)
