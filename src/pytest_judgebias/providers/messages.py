"""Chat messages, which have OpenAI's shape until a provider gives them its own."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

Message = dict[str, Any]

SYSTEM_ROLES = ("system", "developer")


@dataclass(frozen=True, slots=True, repr=False)
class ToolCall:
    """A tool that the model called, with its arguments as JSON text."""

    name: str
    arguments: str


def tool_call(function: Mapping[str, Any]) -> ToolCall:
    """Some servers and logs give the arguments as an object."""
    arguments = function.get("arguments") or {}
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments, ensure_ascii=False)
    return ToolCall(function["name"], arguments)


def content_text(message: Mapping[str, Any]) -> str:
    """A part that is not text, such as an image, is named in its place."""
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] if "text" in part else f"[{part.get('type')}]" for part in content)


def message_text(message: Mapping[str, Any]) -> str:
    """What a message says, and the tools that it calls."""
    calls = (tool_call(call["function"]) for call in message.get("tool_calls") or ())
    lines = [content_text(message), *(f"[calls {call.name} with {call.arguments}]" for call in calls)]
    return "\n".join(filter(None, lines))


def transcript(messages: Iterable[Mapping[str, Any]]) -> str:
    return "\n\n".join(f"{message['role']}: {message_text(message)}" for message in messages)
