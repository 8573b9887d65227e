"""Telling a model's messages, and what an API wraps around them, from data of the user's own."""

import re
from collections.abc import Mapping
from typing import Any

from ..tables.nested import Found, opened
from .chat_shapes import ChatTurn, content_turns, first_of, is_blocks, is_chat, is_message

CHATS = ("messages", "conversations", "conversation", "turns", "chat", "contents")
OUTPUTS = (
    *("output", "outputs", "actual_output", "actualOutput", "response", "completion"),
    *("choices", "candidates", "generations"),
)
INPUTS = (*CHATS, "input", "inputs", "request")
# Where the words are, inside a value that is not a message itself.
INSIDE = {
    "assistant": (*OUTPUTS, *CHATS, "message", "body", "answer", "output_text", "result", "content", "text"),
    "user": (*INPUTS, "body", "kwargs", "args", "prompt", "question", "query", "raw", "content", "text"),
}

_STOP_KEYS = frozenset({"finish_reason", "finishReason", "stop_reason", "done_reason", "generation_info"})
_SYSTEM_KEYS = ("system", "instructions", "systemInstruction", "system_instruction")
_A_NAME = re.compile(r"[\w.:/-]+", re.ASCII)


def holds_messages(value: Any, role: str) -> bool:
    """Whether this is a chat, a message or content blocks, or an API's wrapping around one."""
    if is_message(value) or is_chat(value) or is_blocks(value):
        return True
    if isinstance(value, Mapping):
        inside = [opened(value[key]) for key in INSIDE[role] if key in value]
        is_reply = bool(inside) and not _STOP_KEYS.isdisjoint(value)
        return is_reply or any(holds_messages(each, role) for each in inside)
    return isinstance(value, list | tuple) and bool(value) and holds_messages(value[0], role)


def only_wraps(value: Any, role: str) -> bool:
    """Whether a trace's input or output is one text and no other data, as {"answer": "..."} is."""
    if isinstance(value, list | tuple):
        return len(value) == 1 and only_wraps(value[0], role)
    if not isinstance(value, Mapping):
        return isinstance(value, str)
    if role == "user" and _is_request(value):
        return True
    if value.keys() == {"args", "kwargs"}:  # of a traced function
        return only_wraps([each for each in value.values() if each], role)
    return only_wraps(list(value.values()), role)


def _is_request(value: Mapping[str, Any]) -> bool:
    asks = any(key in value for key in ("input", "prompt", "contents"))
    return asks and ("model" in value or (len(value) == 2 and any(key in value for key in _SYSTEM_KEYS)))


def with_system(holder: Found, turns: list[ChatTurn]) -> list[ChatTurn]:
    """Most APIs keep the system prompt beside the messages."""
    system = system_turns(holder)
    if not system or not turns or (turns[0].role, turns[0].content) == ("system", system[0].content):
        return turns
    return system + turns


def system_turns(holder: Found) -> list[ChatTurn]:
    if not isinstance(holder.value, Mapping):
        return []
    system = first_of(holder, _SYSTEM_KEYS)
    if system is None:  # Gemini's SDK keeps it among the settings
        return system_turns(holder.at("config")) if "config" in holder.value else []
    # A table's `system` column may name the author, which a judge must not see.
    is_column = system.steps == ("system",) and "model" not in holder.value
    if is_column and _A_NAME.fullmatch(str(system.value)):
        return []
    if isinstance(system.value, Mapping):
        system = first_of(system, ("parts", "text")) or system
    return content_turns("system", system)
