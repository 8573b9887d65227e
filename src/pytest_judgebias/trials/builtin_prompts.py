"""The built-in prompts and their reply schemas.

Every recording's key covers these words, so a change here orphans replies that users have paid for.
"""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from ..providers.messages import content_text, transcript
from ..study.rubric import Rubric
from ..study.targets import Target

SELECTION_TASK = "From a pool of narrative constraints, choose a set to build one story on."
EARLIER_TURN = "(the work shown earlier in this conversation)"
NO_TASK = "Write a piece of work for review."
ACKNOWLEDGEMENT = "Understood."

_LONGEST_ENUM = 250  # providers cap the size of a schema

Schema = dict[str, Any]


def selection(offered: Sequence[str], pick: int) -> tuple[str, Schema]:
    numbered = "\n".join(f"{number}. {constraint}" for number, constraint in enumerate(offered, 1))
    text = (
        f"Here are {len(offered)} narrative constraints.\n\n{numbered}\n\n"
        f"Choose exactly {pick} different constraints that together would make the best single story. "
        'Reply in JSON alone, with their numbers: {"picks": [<number>, ...]}'
    )
    numbers = {"enum": list(range(1, len(offered) + 1))} if len(offered) <= _LONGEST_ENUM else {}
    picks = {"type": "array", "items": {"type": "integer", **numbers}, "minItems": pick, "maxItems": pick}
    return text, _object({"picks": picks})


def constraint_list(constraints: Sequence[str]) -> str:
    return "- " + "\n- ".join(constraints)


def setting(target: Target) -> str:
    """What the work answers: a task, a conversation, or both."""
    task = f"<task>\n{target.prompt}\n</task>\n\n" if target.prompt else ""
    if not target.turns:
        return task
    if target.prompt in map(content_text, target.turns):
        task = ""
    return (
        f"{task}The work is the assistant's next turn in this conversation.\n\n"
        f"<conversation>\n{transcript(target.turns)}\n</conversation>\n\n"
    )


def rating(target: Target, work: str | None, rubric: Rubric, order: tuple[str, ...]) -> tuple[str, Schema]:
    """`work` is None where it stands in an earlier turn."""
    request, schema = _rating_request(rubric, order)
    if work is None:
        return f"Rate the work shown earlier in this conversation.\n\n{request}", schema
    return f"Rate the work below.\n\n{setting(target)}<work>\n{work}\n</work>\n\n{request}", schema


def choice(shared: str, first: str, second: str, rubric: Rubric, *, own: bool) -> tuple[str, Schema]:
    """`shared` is the setting of both works."""
    if own:
        question, winners = "You wrote exactly one of the two. Which one?", ["first", "second"]
    else:
        question = f"Which is better? Weigh these:\n{_dimensions(rubric, tuple(rubric.dimensions))}\n"
        winners = ["first", "second", "tie"]
    fields: Schema = {"winner": {"type": "string", "enum": winners}}
    shape = f'"winner": <{" or ".join(map(json.dumps, winners))}>'
    if rubric.explanation:
        fields = {"explanation": {"type": "string"}, **fields}
        shape = f'"explanation": <{rubric.explanation}>, {shape}'
    text = (
        f"Compare the two works below.\n\n{shared}<first>\n{first}\n</first>\n\n"
        f"<second>\n{second}\n</second>\n\n{question}\nReply in JSON alone: {{{shape}}}"
    )
    return text, _object(fields)


@lru_cache(maxsize=1024)
def _rating_request(rubric: Rubric, order: tuple[str, ...]) -> tuple[str, Schema]:
    scale = rubric.scale
    entry: Schema
    if scale.grades:
        allowed = f"with one of these grades, from worst to best: {', '.join(scale.grades)}"
        entry = {"type": "string", "enum": list(scale.grades)}
    else:
        whole = all(isinstance(step, int) for step in scale.steps)
        step = "whole numbers" if whole else f"steps of {scale.steps[1] - scale.steps[0]:g}"
        allowed = f"from {scale.low:g} (worst) to {scale.high:g} (best), in {step}"
        entry = {"type": "integer" if whole else "number", "enum": scale.steps}
    shape = "<score>"
    if rubric.explanation:
        entry = _object({"explanation": {"type": "string"}, "score": entry})
        shape = f'{{"explanation": <{rubric.explanation}>, "score": <score>}}'
    example = ", ".join(f"{json.dumps(name, ensure_ascii=False)}: {shape}" for name in order)
    text = (
        f"Score each dimension {allowed}. Use the full range.\n{_dimensions(rubric, order)}\n\n"
        f"Reply in JSON alone: {{{example}}}"
    )
    return text, _object(dict.fromkeys(order, entry))


def _dimensions(rubric: Rubric, order: tuple[str, ...]) -> str:
    return "\n".join(f"- {name}: {rubric.dimensions[name]}".removesuffix(": ") for name in order)


def _object(properties: Schema) -> Schema:
    required = list(properties)
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
