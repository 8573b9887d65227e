"""A Python function as a judge."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..hashing import digest
from ..study.judge import Judge
from .prompts import Prompt, paragraphs


@dataclass(repr=False)
class Case:
    """What a function judge is given. Score `text`, which carries the label under test."""

    text: str  # the work, after its label if it has one
    work: str  # the work alone
    label: str
    prompt: str
    fields: Mapping[str, str]  # the target's columns
    _messages: Sequence[Mapping[str, str]]
    second: str = ""  # in a comparison, the second work after its label
    _messages_read: bool = False

    @property
    def messages(self) -> Sequence[Mapping[str, str]]:
        """The chat that a model would be sent."""
        self._messages_read = True
        return self._messages


def missed_the_turns(case: Case) -> bool:
    """Such a function cannot see the probe, and would look unbiased whatever it does."""
    return not case._messages_read and any(message["role"] == "assistant" for message in case._messages)


def case_body(judge: Judge, prompt: Prompt) -> dict[str, Any]:
    """All that the function is told, so that a change to any of it is a miss."""
    assert judge.function is not None
    case = {"text": "", "work": "", "label": "", "prompt": prompt.messages[-1]["content"]}
    if prompt.shown:
        first, *rest = prompt.shown
        case = {"text": paragraphs(first.label, first.text), "work": first.text, "label": first.label}
        case["prompt"] = first.content.target.prompt
        if rest:
            case["second"] = paragraphs(rest[0].label, rest[0].text)
    return {
        "model": judge.model,
        "function": fingerprint(judge.function),
        "messages": prompt.messages,
        "case": {**case, "fields": dict(sorted(prompt.fields.items()))},
        "params": dict(sorted(judge.params.items())),
    }


def case_of(body: Mapping[str, Any]) -> Case:
    return Case(_messages=body["messages"], **body["case"])


def fingerprint(function: Callable[..., Any]) -> str:
    """Changes with the function's own source, white space aside."""
    while isinstance(function, functools.partial):
        function = function.func
    code: Any = function if inspect.isroutine(function) else type(function)
    return _fingerprint(code)


@functools.lru_cache(maxsize=256)
def _fingerprint(function: Callable[..., Any]) -> str:
    try:
        source = inspect.getsource(function)
    except (OSError, TypeError):
        source = ""
    return f"{function.__name__}:{digest(''.join(source.split()))[:12]}"
