"""Anthropic's Messages API."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ..batches.anthropic_batches import MessageBatches
from ..bodies import TOKEN_LIMITS, tokens, with_params, without_array_bounds
from ..cache_marks import with_cache_marks
from ..messages import SYSTEM_ROLES, Message, content_text, tool_call
from ..provider import DEFAULT_TOKEN_LIMIT, Provider, Query, Reply

_VERSION = "2023-06-01"  # later versions refuse `temperature`
_STOPS = {
    "end_turn": None,
    "stop_sequence": None,
    "tool_use": None,
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "refusal": "refused",
}
_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class Anthropic(Provider):
    name = "anthropic"
    base_url = "https://api.anthropic.com/v1"
    path = "/messages"
    key_env = "ANTHROPIC_API_KEY"
    has_logprobs = False
    price_list = "anthropic"
    cached_from = 4096
    batches = MessageBatches()

    def request(self, query: Query) -> dict[str, Any]:
        body: dict[str, Any] = {"model": query.model, "messages": _turns(query.messages)}
        system = [message for message in query.messages if message["role"] in SYSTEM_ROLES]
        if len(system) == 1:
            body["system"] = system[0]["content"]
        elif system:
            body["system"] = [block for message in system for block in _blocks(message)]
        if "tools" not in query.params:
            body |= _past_tools(query.messages)
        if query.schema:
            body["output_config"] = {
                "format": {"type": "json_schema", "schema": without_array_bounds(query.schema)}
            }
        if query.params.keys().isdisjoint(TOKEN_LIMITS):  # it requires a limit, whatever the prompt
            body["max_tokens"] = DEFAULT_TOKEN_LIMIT
        return with_params(body, query.params)

    def reply(self, response: dict[str, Any]) -> Reply:
        usage, blocks = response.get("usage") or {}, response["content"]
        return Reply(
            text="".join(block["text"] for block in blocks if block["type"] == "text"),
            tool_calls=[
                tool_call({"name": it["name"], "arguments": it["input"]})
                for it in blocks
                if it["type"] == "tool_use"
            ],
            unusable=_STOPS.get(response["stop_reason"], "malformed"),
            served_model=str(response.get("model") or ""),
            input_tokens=sum(tokens(usage.get(name)) for name in _INPUT),
            output_tokens=tokens(usage.get("output_tokens")),
            cached_tokens=tokens(usage.get("cache_read_input_tokens")),
            cache_write_tokens=tokens(usage.get("cache_creation_input_tokens")),
        )

    def cached(self, query: Query, ends: Sequence[int]) -> Query:
        return with_cache_marks(query, ends)

    def endpoint(self, base_url: str, key: str) -> tuple[str, dict[str, str]]:
        url = base_url.removesuffix(self.path).removesuffix("/v1") + "/v1" + self.path
        return url, {"anthropic-version": _VERSION} | ({"x-api-key": key} if key else {})


def _turns(messages: list[Message]) -> list[Message]:
    """A tool call is a block of the assistant's turn, and the results open the user's next."""
    turns: list[Message] = []
    after_result = False
    for message in messages:
        role = message["role"]
        if role in SYSTEM_ROLES:
            continue
        if after_result and role != "assistant":
            turns[-1]["content"] += _blocks(message)
        elif role == "tool" or message.get("tool_calls"):
            turns.append({"role": "user" if role == "tool" else role, "content": _blocks(message)})
        else:
            turns.append({"role": role, "content": message["content"]})
        after_result = role == "tool"
    return turns


def _blocks(message: Message) -> list[dict[str, Any]]:
    if message["role"] == "tool":
        call_id = _legal_id(message.get("tool_call_id"))
        return [{"type": "tool_result", "tool_use_id": call_id, "content": content_text(message)}]
    content = message.get("content") or []
    said = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return [*said, *map(_tool_use, message.get("tool_calls") or ())]


def _tool_use(call: dict[str, Any]) -> dict[str, Any]:
    called, given = tool_call(call["function"]), None
    with suppress(ValueError):
        given = json.loads(called.arguments)
    if not isinstance(given, dict):  # a trace may hold a call that its model wrote badly
        given = {"arguments": called.arguments}
    return {"type": "tool_use", "id": _legal_id(call.get("id")), "name": called.name, "input": given}


def _legal_id(call_id: object) -> str:
    return re.sub(r"[^\w-]", "_", str(call_id), flags=re.ASCII)


def _past_tools(messages: list[Message]) -> dict[str, Any]:
    """A request that replays tool calls must declare the tools. The judge may not call them."""
    names = {call["function"]["name"] for message in messages for call in message.get("tool_calls") or ()}
    tools = [{"name": name, "input_schema": {"type": "object"}} for name in sorted(names)]
    return {"tools": tools, "tool_choice": {"type": "none"}} if tools else {}


PROVIDER = Anthropic()
