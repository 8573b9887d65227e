"""The messages that a user's judge is sent in production, each content a template."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from ..errors import StudyError, unknown
from ..providers.messages import SYSTEM_ROLES, Message, content_text
from .template import FormatTemplate
from .template_fields import TemplateFields

_ROLES = (*SYSTEM_ROLES, "user", "assistant", "tool")


class Template(Protocol):
    advice: str  # on how to write a field
    names: set[str]  # of the fields that it reads
    sees_types: bool  # whether it can test or loop over a value
    may_cut: bool  # whether it can show less than the whole of a field

    def __init__(self, text: str) -> None: ...

    @staticmethod
    def spell(name: str) -> str:
        """A field as this syntax writes it."""

    def unfilled(self, fields: TemplateFields) -> str | None:
        """Something that is plainly meant as a field, but would be sent as it stands."""

    def fill(self, fields: TemplateFields) -> str:
        """Raises `StudyError`, whose message goes on from "the template"."""


class ProductionChat:
    """Only the text of a message is filled. Its tool calls and other keys are sent as they are."""

    def __init__(self, messages: Sequence[Mapping[str, Any]], syntax: str) -> None:
        self._messages = _checked(messages)
        self.syntax: type[Template] = FormatTemplate
        if syntax == "jinja":
            from .jinja_template import JinjaTemplate

            self.syntax = JinjaTemplate
        self._templates = {text: self.syntax(text) for each in self._messages for text in _texts(each)}
        self.names = {name for template in self._templates.values() for name in template.names}
        self.compares = self.names >= {"first", "second"}
        self.may_cut = any(template.may_cut for template in self._templates.values())
        self.roles = {message["role"] for message in self._messages}
        self.source = "\n".join(self._templates)

    def fill(self, fields: TemplateFields) -> list[Message]:
        return [self._filled(message, fields) for message in self._messages]

    def wording(self, fields: TemplateFields) -> str:
        return "\n".join(map(content_text, self.fill(fields)))

    def unfilled(self, fields: TemplateFields) -> str | None:
        return next(filter(None, (each.unfilled(fields) for each in self._templates.values())), None)

    def _filled(self, message: Message, fields: TemplateFields) -> Message:
        content = message.get("content")
        if content is None:
            return message
        if isinstance(content, str):
            return {**message, "content": self._templates[content].fill(fields)}
        parts = [
            {**part, "text": self._templates[part["text"]].fill(fields)} if "text" in part else part
            for part in content
        ]
        return {**message, "content": parts}


def _texts(message: Message) -> list[str]:
    content = message.get("content")
    if isinstance(content, str):
        return [content]
    return [part["text"] for part in content or () if "text" in part]


def _checked(given: Sequence[Mapping[str, Any]]) -> list[Message]:
    try:
        messages: list[Message] = json.loads(json.dumps([{**message} for message in given]))
    except (TypeError, ValueError):
        raise StudyError('messages must be a list of {"role": ..., "content": ...}, in JSON data') from None
    for number, message in enumerate(messages, 1):
        if message.get("role") not in _ROLES:
            raise StudyError(f"message {number}: {unknown('role', message.get('role'), _ROLES)}")
        if not _is_well_formed(message):
            raise StudyError(f"message {number} needs a content of text or of parts, or calls of functions")
    users = [message for message in messages if message["role"] == "user"]
    if not users or not _texts(users[-1]):
        raise StudyError("messages needs a user message, and the last one must hold text")
    return messages


def _is_well_formed(message: Message) -> bool:
    content, calls = message.get("content"), message.get("tool_calls") or ()
    if not all(isinstance(call, dict) and "name" in call.get("function", ()) for call in calls):
        return False
    if isinstance(content, list):
        return all(isinstance(part, dict) and isinstance(part.get("text", ""), str) for part in content)
    return isinstance(content, str) or (content is None and bool(calls))
