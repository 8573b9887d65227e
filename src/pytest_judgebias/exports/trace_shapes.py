"""The answer in a trace, and what was said before it.

A trace has an `input` (or `inputs`, `request`) and an `output` (or `outputs`, `response`, `actual_output`).
One that holds a single text, such as `{"answer": "Yes"}`, is read as that text unless its column is named. A
trace that ends in a tool call or a tool's result is unfinished, and is refused.
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..tables.nested import Found, Steps, opened, opened_along, value_at
from ..tables.records import as_text
from ..tables.table import column_key, listed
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
from .envelopes import CHATS, INPUTS, INSIDE, OUTPUTS, holds_messages, only_wraps, system_turns, with_system

TRACE_HEADINGS = (*INPUTS, *OUTPUTS)
_MAYBE_JSON = re.compile(r'\s*["\[{]')
_CHAT_START = re.compile(r"""(\{["']messages["']:\s*)?\[?\{["']role["']:\s*["'](system|user|assistant)["']""")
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
    output, chat = _column(Found(record), OUTPUTS), _column(Found(record), CHATS)
    if output is None:
        messages = opened(chat.value) if chat else None
        return Found(messages, chat.steps) if chat and isinstance(messages, list | Mapping) else None
    # An Alpaca row's `input` is only a part of its question.
    paired = _column(Found(record), INPUTS) and "instruction" not in record
    return output if paired or _chat_in(output, "assistant") else None


def exchange_in(record: Mapping[str, Any], answer: Found, question: Found | None, *, named: bool) -> Exchange:
    """`named` says that the user chose the answer's column. A ValueError says why it cannot be read."""
    if named and _is_plain_cell(answer) and (question is None or _is_plain_cell(question)):
        return Exchange(answer.value, question.value if question else "", (), record, answer.steps)
    stored_answer, stored_question = answer, question
    if answer.steps and _encodes_values(record, named):
        answer, question = _decoded(answer), question and _decoded(question)
        record = {key: _decoded(Found(record).at(key)).value for key in record}
    if _is_data(answer, "assistant", unwrap=not named) and (named or _is_output(answer)):
        said = _as_json(stored_answer, "assistant")
    else:
        said = _words(answer, "assistant", "text")
    _check_finished(said.turns)
    earlier, work = _last_answer(said.turns)
    earlier = _before(record, answer.steps) + earlier
    if stored_question and question and _is_data(question, "user", unwrap=False):
        asked: _Words | None = _as_json(stored_question, "user")
    else:
        asked = _words(question, "user", "prompt") if question else None
    prompt = _last_question(asked.turns) if asked else ""
    # A reply of the Responses API repeats its instructions.
    holder = answer if said.has_roles and system_turns(answer) else Found(record)
    if not _last_question(earlier):  # the question is stored apart from the answer
        # Where the user named a plain column of text, that is all that they asked for.
        is_trace = not named or said.has_roles or len(work.steps) > 1
        if is_trace and not (asked and asked.has_roles):
            asked = _input_of(record, answer.steps)
        if asked and (asked.has_roles or (said.has_roles and (earlier or system_turns(holder)))):
            earlier = _without_answer(asked.turns, work) + earlier
        elif asked and not named:
            prompt = prompt or _last_question(asked.turns)
    turns = tuple(as_openai(with_system(holder, earlier)))
    steps = work.steps if answer.steps else ()
    return Exchange(
        work.content, prompt or _last_question(earlier), turns, opened_along(record, steps), steps
    )


def _is_plain_cell(found: Found) -> bool:
    """Most are, and every worker reads them, so they are spared the search for a chat."""
    return len(found.steps) == 1 and isinstance(found.value, str) and not _MAYBE_JSON.match(found.value)


def _column(record: Found, names: Sequence[str]) -> Found | None:
    """The first of these columns that is filled, whatever the case of its heading."""
    headings = {column_key(str(key)): key for key in record.value}
    return first_of(record, [headings[key] for key in map(column_key, names) if key in headings])


def _encodes_values(record: Mapping[str, Any], named: bool) -> bool:
    """Whether JSON in a string is the exporter's doing, as with Langfuse, and not the model's own answer."""
    if not _LANGFUSE_KEYS.isdisjoint(record) and "output" in record:
        return True
    given = value_at(record, "input")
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


def _is_data(found: Found, role: str, *, unwrap: bool) -> bool:
    """Whether an object or a list is the text as a whole, as a structured output is."""
    value = found.value
    if not isinstance(value, Mapping | list | tuple) or holds_messages(value, role):
        return False
    return not (unwrap and only_wraps(value, role))


def _is_output(found: Found) -> bool:
    return bool(found.steps) and column_key(str(found.steps[0])) in map(column_key, OUTPUTS)


def _as_json(found: Found, role: str) -> _Words:
    return _Words([ChatTurn(role, as_text(found.value), found.steps)], has_roles=False)


def _words(found: Found, role: str, keyword: str) -> _Words:
    value = found.value
    if isinstance(value, str) and not found.verbatim and _CHAT_START.match(value) and opened(value) is value:
        raise ValueError(f"the {keyword} starts as a chat in JSON, but is cut short or damaged")
    if words := _words_in(found, role):
        return words
    if isinstance(value, Mapping):
        cause = f"an object with the keys {listed(value)}" if listed(value) else "an object"
    else:
        cause = "a list whose items lack a role, such as user or assistant"
    path = ".".join(map(str, (*found.steps, "KEY")))
    raise ValueError(
        f"the {keyword} is not a text or a chat, but {cause}; name a part of it with {keyword}={path!r}, "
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
    inner = first_of(found, INSIDE[role]) or _only_text(found)
    words = _words_in(inner, role) if inner else None
    if words and role == "user" and (words.has_roles or system_turns(found)):
        return _Words(with_system(found, words.turns), has_roles=True)
    return words


def _only_text(found: Found) -> Found | None:
    """A text under a name of the user's own, as in {"summary": "..."}."""
    (key, value), *others = found.value.items()
    return found.at(key) if isinstance(value, str) and not others and key != "error" else None


def _chat_in(found: Found, role: str) -> _Words | None:
    """Only what is plainly a model's messages: with roles, or in content blocks."""
    value = opened(found.value)
    words = _words_in(Found(value, found.steps), role) if holds_messages(value, role) else None
    return words if words and (words.has_roles or is_blocks(value)) else None


def _check_finished(turns: list[ChatTurn]) -> None:
    """Else a greeting, or the words before a tool call, would be taken for the answer."""
    last = next((turn for turn in reversed(turns) if turn.role in ("assistant", "tool")), None)
    if last and (last.role == "tool" or last.ends_in_call):
        raise ValueError(
            "the trace is unfinished: it ends in a tool call or its result, and the assistant gives no "
            "answer after it; delete the row, or name the part to rate with text="
        )
    if last and not last.content.strip() and _last_answer(turns)[1].content:
        raise ValueError("the trace is unfinished: the assistant's last message is empty; delete the row")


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
        if column_key(str(step)) in map(column_key, OUTPUTS):
            given = _column(here, INPUTS)
            if given is None:
                return None
            inside = Found(opened(given.value), given.steps)
            is_data = _is_data(inside, "user", unwrap=True)
            return _as_json(given, "user") if is_data else _words_in(inside, "user")
        here = here.at(step)
    return None


def _without_answer(turns: list[ChatTurn], work: ChatTurn) -> list[ChatTurn]:
    """Some logs add the answer to the messages that led to it."""
    earlier, last = _last_answer(turns)
    repeated = last.content == work.content and not _last_question(turns[len(earlier) :])
    return earlier if repeated else turns
