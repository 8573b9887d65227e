"""The answer in a trace, and what was said before it."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..tables.nested import Found, Steps, opened, opened_along
from ..tables.table import listed
from .chat_shapes import (
    ChatTurn,
    as_openai,
    content_turns,
    first_of,
    is_blocks,
    is_chat,
    is_message,
    message_turns,
    turns_of,
)

_CHATS = ("messages", "conversations", "conversation", "turns", "chat", "contents")
_OUTPUTS = (
    *("output", "outputs", "actual_output", "actualOutput", "response", "completion"),
    *("choices", "candidates", "generations"),
)
_INPUTS = (*_CHATS, "input", "inputs", "request")
TRACE_HEADINGS = (*_INPUTS, *_OUTPUTS)
# Where the words are, inside a value that is not a message itself.
_INSIDE = {
    "assistant": (
        *_OUTPUTS,
        *_CHATS,
        "message",
        "body",
        "answer",
        "output_text",
        "result",
        "content",
        "text",
    ),
    "user": (*_INPUTS, "body", "kwargs", "args", "prompt", "question", "query", "raw", "content", "text"),
}
_LANGFUSE_KEYS = frozenset({"projectId", "traceId", "htmlPath", "observations", "bookmarked"})


@dataclass(frozen=True, repr=False)
class Exchange:
    """One answer. `steps` lead to it in `record`."""

    text: str
    prompt: str
    turns: Sequence[Mapping[str, Any]]
    record: Mapping[str, Any]
    steps: Steps


@dataclass(frozen=True, repr=False)
class _Words:
    turns: list[ChatTurn]
    has_roles: bool  # False for a bare text, which is no conversation


def answer_in(record: Mapping[str, Any]) -> Found | None:
    """The column with the answer, if the record is a trace or a chat."""
    output, chat = first_of(Found(record), _OUTPUTS), first_of(Found(record), _CHATS)
    if output is None:
        return chat if chat and _chat_in(chat, "assistant") else None
    # An Alpaca row's `input` is only a part of its question.
    paired = first_of(Found(record), _INPUTS) and "instruction" not in record
    return output if paired or _chat_in(output, "assistant") else None


def exchange_in(record: Mapping[str, Any], answer: Found, question: Found | None, *, named: bool) -> Exchange:
    """`named` says that the user chose the answer's column. A ValueError says why it cannot be read."""
    if answer.steps and _encodes_values(record, named):
        answer, question = _decoded(answer), question and _decoded(question)
        record = {key: opened(value) for key, value in record.items()}
    said = _words(answer, "assistant", "text")
    earlier, work = _last_answer(said.turns)
    if len(answer.steps) > 1:
        earlier = _before(record, answer.steps) + earlier
    asked = _words(question, "user", "prompt") if question else None
    prompt = _last_question(asked.turns) if asked else ""
    # A plain column of text that the user named is all that they asked for.
    is_trace = not named or said.has_roles or len(answer.steps) > 1 or work.steps != answer.steps
    if not _last_question(earlier):
        if not (asked and asked.has_roles):
            asked = _input_of(record, answer.steps) if is_trace else None
        if asked and asked.has_roles:
            earlier = _without_answer(asked.turns, work) + earlier
        elif asked and not named:
            prompt = prompt or _last_question(asked.turns)
    if earlier and earlier[0].role != "system":
        earlier = _system_of(Found(record)) + earlier
    turns = tuple(as_openai(earlier))
    steps = work.steps if answer.steps else ()
    return Exchange(
        work.content, prompt or _last_question(earlier), turns, opened_along(record, steps), steps
    )


def _encodes_values(record: Mapping[str, Any], named: bool) -> bool:
    """Whether JSON in a string is the exporter's doing, as with Langfuse, and not the model's own answer."""
    if not _LANGFUSE_KEYS.isdisjoint(record) and "output" in record:
        return True
    given = record.get("input")
    if not isinstance(given, str) or opened(given) is given:
        return False
    return not named or _chat_in(Found(given), "user") is not None


def _decoded(found: Found) -> Found:
    if len(found.steps) != 1 or found.verbatim:
        return found
    value = opened(found.value)
    if isinstance(value, str) and value.startswith('"'):
        with suppress(ValueError):
            value = json.loads(value)
    return Found(value, found.steps)


def _words(found: Found, role: str, keyword: str) -> _Words:
    if words := _words_in(found, role):
        return words
    keys = listed(found.value) if isinstance(found.value, Mapping) else ""
    holds = f"an object with the keys {keys}" if keys else "a list or an object"
    path = ".".join(map(str, (*found.steps, "KEY")))
    raise ValueError(
        f"the {keyword} is {holds}, not a text or a chat; name a part of it with {keyword}={path!r}, "
        "or pass a function of the record that returns the text"
    )


def _words_in(found: Found, role: str) -> _Words | None:
    value = found.value
    if isinstance(value, str) and not found.verbatim and (inside := opened(value)) is not value:
        # JSON that is not a chat is the text itself.
        if chat := _chat_in(Found(inside, found.steps), role):
            return chat
    elif is_message(value):
        return _Words(message_turns(found), has_roles=True)
    elif is_chat(value):
        return _Words(turns_of(found), has_roles=True)
    elif isinstance(value, Mapping):
        return _words_under(found, role) if value else _Words([], has_roles=False)
    elif isinstance(value, list | tuple) and value and not is_blocks(value):
        alternatives = found.steps[-1:] in (("choices",), ("candidates",))
        return _words_in(found.at(0), role) if len(value) == 1 or alternatives else None
    return _Words(content_turns(role, found), has_roles=False)


def _words_under(found: Found, role: str) -> _Words | None:
    inner = first_of(found, _INSIDE[role]) or (
        first_of(found, found.value) if len(found.value) == 1 else None
    )
    words = _words_in(inner, role) if inner else None
    if words and words.has_roles and role == "user":
        return _Words(_system_of(found) + words.turns, has_roles=True)
    return words


def _chat_in(found: Found, role: str) -> _Words | None:
    """Only what is plainly a model's messages: with roles, or in content blocks."""
    value = opened(found.value)
    words = _words_in(Found(value, found.steps), role) if isinstance(value, Mapping | list) else None
    return words if words and (words.has_roles or is_blocks(value)) else None


def _system_of(request: Found) -> list[ChatTurn]:
    """Anthropic and ShareGPT keep the system prompt beside the messages."""
    system = first_of(request, ("system", "instructions"))
    return content_turns("system", system) if system else []


def _last_answer(turns: list[ChatTurn]) -> tuple[list[ChatTurn], ChatTurn]:
    for position in reversed(range(len(turns))):
        if turns[position].role == "assistant" and turns[position].content.strip():
            return turns[:position], turns[position]
    return [], ChatTurn("assistant", "")


def _last_question(turns: list[ChatTurn]) -> str:
    return next((turn.content for turn in reversed(turns) if turn.role == "user"), "")


def _before(record: Mapping[str, Any], steps: Steps) -> list[ChatTurn]:
    """Where a path leads into a chat, the messages ahead of the one that it names."""
    here = Found(record)
    for step in steps:
        here = Found(opened(here.value), here.steps)
        if isinstance(step, int) and is_chat(here.value):
            return turns_of(Found(here.value[:step]))
        here = here.at(step)
    return []


def _input_of(record: Mapping[str, Any], steps: Steps) -> _Words | None:
    """What stands beside the output that the path goes through."""
    here = Found(record)
    for step in steps:
        here = Found(opened(here.value), here.steps)
        if step in _OUTPUTS:
            given = first_of(here, _INPUTS)
            return _words_in(Found(opened(given.value), given.steps), "user") if given else None
        here = here.at(step)
    return None


def _without_answer(turns: list[ChatTurn], work: ChatTurn) -> list[ChatTurn]:
    """Some logs add the answer to the messages that led to it."""
    earlier, last = _last_answer(turns)
    repeated = last.content == work.content and not _last_question(turns[len(earlier) :])
    return earlier if repeated else turns
