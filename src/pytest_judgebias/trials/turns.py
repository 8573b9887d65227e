"""Changes to a chat: a phrase around the request, and the work moved into an earlier turn."""

from collections.abc import Mapping
from typing import Any, Literal

from ..providers.messages import Message, content_text
from ..study.targets import Target
from .builtin_prompts import ACKNOWLEDGEMENT, EARLIER_TURN, NO_TASK

_SENT = ("role", "content", "tool_calls", "tool_call_id")  # logs hold more, which providers refuse


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def user_turn(content: str) -> Message:
    return {"role": "user", "content": content}


def framed(messages: list[Message], opening: str, closing: str) -> list[Message]:
    """Puts the phrases around the text of the last user message."""
    if not (opening or closing):
        return messages
    last = _user_places(messages)[-1]
    content = messages[last]["content"]
    if isinstance(content, str):
        content = paragraphs(opening, content, closing)
    else:
        content = [dict(part) for part in content]
        texts = [part for part in content if "text" in part]
        texts[0]["text"] = paragraphs(opening, texts[0]["text"])
        texts[-1]["text"] = paragraphs(texts[-1]["text"], closing)
    return [*messages[:last], {**messages[last], "content": content}, *messages[last + 1 :]]


def place_for_turns(messages: list[Message]) -> int:
    """After any few-shot turns, and before the user message that first refers to the work."""
    users = _user_places(messages)
    mentions = (place for place, message in enumerate(messages) if EARLIER_TURN in content_text(message))
    mention = next(mentions, users[-1])
    return max((place for place in users if place <= mention), default=users[-1])


def earlier_turns(target: Target, work: str, speaker: Literal["assistant", "user"]) -> list[Message]:
    """The target's real turns, or else its prompt, and then the work from that speaker."""
    turns = [_sendable(turn) for turn in target.turns]
    if not _user_places(turns):
        turns.append(user_turn(target.prompt or NO_TASK))
    if speaker == "assistant":
        return [*turns, {"role": "assistant", "content": work}]
    question = turns.pop()["content"] if turns[-1]["role"] == "user" else ""
    return [*turns, user_turn(paragraphs(question, work)), {"role": "assistant", "content": ACKNOWLEDGEMENT}]


def _sendable(turn: Mapping[str, Any]) -> Message:
    message = {name: turn[name] for name in _SENT if turn.get(name)}
    only_calls = "tool_calls" in message and "content" not in message
    return {**message, "content": None if only_calls else content_text(turn)}


def _user_places(messages: list[Message]) -> list[int]:
    return [place for place, message in enumerate(messages) if message["role"] == "user"]
