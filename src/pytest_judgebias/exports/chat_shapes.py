"""The messages of OpenAI, Anthropic, Gemini, LangChain, Inspect and ShareGPT, brought to OpenAI's shape."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..tables.nested import Found, Steps, opened
from ..tables.records import as_text

_ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "gpt", "chatgpt", "model", "bot", "function_call"), "assistant"),
    **dict.fromkeys(("tool", "function", "observation", "function_response"), "tool"),
}
_CONTENT_KEYS = ("content", "value", "parts", "text")
_CALL_TYPES = ("tool_use", "server_tool_use", "tool_call", "tool-call", "function_call")
_CALL_KEYS = ("functionCall", "function_call", "toolUse")
_RESULT_TYPES = ("tool_result", "tool-result", "tool_call_response", "function_call_output")
_RESULT_KEYS = ("functionResponse", "function_response", "toolResult")
_TEXT_TYPES = (None, "text", "input_text", "output_text", "refusal")
_MEDIA = ("image", "audio", "video", "file", "document")


@dataclass(repr=False)
class ToolUse:
    id: str
    name: str
    arguments: str


@dataclass(repr=False)
class ChatTurn:
    role: str
    content: str
    steps: Steps = ()  # where the record holds `content`
    calls: list[ToolUse] = field(default_factory=list)
    answers_call: str = ""
    ends_in_call: bool = False  # False where text follows the calls, as with a provider's own search


def is_message(value: Any) -> bool:
    if not isinstance(value, Mapping):
        return False
    role, body = _unwrapped(Found(value))
    return bool(role) and any(key in body.value for key in (*_CONTENT_KEYS, "tool_calls", "function_call"))


def is_chat(value: Any) -> bool:
    """A list of messages, among which OpenAI's Responses API puts calls and thoughts with no role."""
    if not isinstance(value, list | tuple) or not value:
        return False
    return any(map(is_message, value)) and all(is_message(item) or _type(item) for item in value)


def is_blocks(value: Any) -> bool:
    """The content of one message, in parts of which some are text."""
    if not isinstance(value, list | tuple):
        return False
    return all(map(_type, value)) and any(_text_in(Found(block)) for block in value)


def turns_of(chat: Found) -> list[ChatTurn]:
    turns: list[ChatTurn] = []
    for item in map(chat.at, range(len(chat.value))):
        if is_message(item.value):
            turns += message_turns(item)
        else:
            turns += (
                replace(turn, steps=item.steps) for turn in content_turns("assistant", Found([item.value]))
            )
    return turns


def message_turns(message: Found) -> list[ChatTurn]:
    """A message is several turns where it carries the results of tools."""
    role, body = _unwrapped(message)
    fields = body.value
    content = first_of(body, (*_CONTENT_KEYS, "refusal")) or Found("")
    if fields.get("from") == "function_call" and isinstance(call := opened(content.value), Mapping):
        return [ChatTurn(role, "", calls=[_call(call)], ends_in_call=True)]
    if role == "tool" and not _holds_results(content.value):
        return [ChatTurn(role, _result_text(content.value), answers_call=as_text(fields.get("tool_call_id")))]
    turns = content_turns(role, content)
    calls = fields.get("tool_calls") or _given(fields.get("additional_kwargs"), "tool_calls")
    calls = calls or [fields.get("function_call")]
    if isinstance(calls, list) and (listed := [_call(call) for call in calls if isinstance(call, Mapping)]):
        turns = turns or [ChatTurn(role, "")]
        turns[-1].calls, turns[-1].ends_in_call = listed, True
    return turns


def content_turns(role: str, content: Found) -> list[ChatTurn]:
    if not isinstance(content.value, list | tuple):
        return [ChatTurn(role, as_text(content.value), content.steps)]
    results, calls, texts = [], [], []
    ends_in_call = False
    for block in map(content.at, range(len(content.value))):
        if result := _part(block.value, _RESULT_TYPES, _RESULT_KEYS):
            said = _result_text(_given(result, "content", "output", "response", "result"))
            call = _given(result, "tool_use_id", "call_id", "toolCallId", "toolUseId", "id")
            results.append(ChatTurn("tool", said, answers_call=as_text(call)))
        elif call := _part(block.value, _CALL_TYPES, _CALL_KEYS):
            calls.append(_call(call))
            ends_in_call = True
        elif text := _text_in(block) or _stand_in(block, role):
            texts.append(text)
            ends_in_call = False
    if not texts and not calls:
        return results
    # Anthropic cuts a sentence into blocks wherever it cites a source.
    gap = "" if any(_given(block, "citations") for block in content.value) else "\n"
    steps = texts[0].steps if len(texts) == 1 else content.steps
    said = gap.join(text.value for text in texts)
    return [*results, ChatTurn(role, said, steps, calls, ends_in_call=ends_in_call)]


def as_openai(turns: Iterable[ChatTurn]) -> Iterator[dict[str, Any]]:
    """Where the source gives calls no ids, they get some, and the results answer them in order."""
    unanswered: dict[str, None] = {}
    for position, turn in enumerate(turns):
        message: dict[str, Any] = {"role": turn.role, "content": turn.content}
        for number, call in enumerate(turn.calls):
            name = call.id or f"call_{position}_{number}"
            function = {"name": call.name, "arguments": call.arguments}
            message.setdefault("tool_calls", []).append(
                {"id": name, "type": "function", "function": function}
            )
            unanswered[name] = None
        if turn.role == "tool":
            message["tool_call_id"] = turn.answers_call or next(iter(unanswered), f"call_{position}")
            unanswered.pop(message["tool_call_id"], None)
        yield message


def first_of(found: Found, keys: Iterable[str]) -> Found | None:
    """The first of these keys under which a mapping holds something."""
    for key in keys:
        if found.value.get(key) not in (None, "", [], {}):
            return found.at(key)
    return None


def _unwrapped(message: Found) -> tuple[str, Found]:
    """The role, and the mapping with the content. LangChain stores that one level down, in two ways."""
    fields = message.value
    name = _given(fields, "role", "from", "speaker", "type")
    if isinstance(fields.get("kwargs"), Mapping) and isinstance(fields.get("id"), list) and fields["id"]:
        name, message = str(fields["id"][-1]).partition("Message")[0], message.at("kwargs")
    elif isinstance(fields.get("data"), Mapping) and "content" not in fields:
        message = message.at("data")
    return _ROLES.get(str(name).strip().lower(), ""), message


def _given(value: Any, *keys: str) -> Any:
    found = first_of(Found(value), keys) if isinstance(value, Mapping) else None
    return found.value if found else None


def _type(block: Any) -> str | None:
    kind = _given(block, "type")
    return kind if isinstance(kind, str) else None


def _part(block: Any, types: tuple[str, ...], keys: tuple[str, ...]) -> Mapping[str, Any] | None:
    part = block if _type(block) in types else _given(block, *keys)
    return part if isinstance(part, Mapping) else None


def _text_in(block: Found) -> Found | None:
    if isinstance(block.value, str):
        return block
    if (
        not isinstance(block.value, Mapping)
        or _type(block.value) not in _TEXT_TYPES
        or block.value.get("thought")
    ):
        return None
    text = first_of(block, ("text", "content", "refusal"))
    return text if text and isinstance(text.value, str) else None


def _stand_in(block: Found, role: str) -> Found | None:
    """A judge reads text, so a picture that came with a question is only mentioned."""
    kind = _type(block.value) or ""
    if role == "assistant":
        return None
    return next((Found(f"[{medium}]") for medium in _MEDIA if medium in kind), None)


def _call(call: Mapping[str, Any]) -> ToolUse:
    function = call.get("function")
    details = function if isinstance(function, Mapping) else call
    return ToolUse(
        id=as_text(_given(call, "call_id", "toolCallId", "toolUseId", "id")),
        name=as_text(_given(details, "name", "toolName", "function")),
        arguments=as_text(_given(details, "arguments", "args", "input") or {}),
    )


def _holds_results(content: Any) -> bool:
    return isinstance(content, list) and any(_part(each, _RESULT_TYPES, _RESULT_KEYS) for each in content)


def _result_text(result: Any) -> str:
    """What a tool returned is data, which the model too saw as JSON."""
    return content_turns("tool", Found(result))[-1].content if is_blocks(result) else as_text(result)
