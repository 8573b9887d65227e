"""Anthropic's Messages API."""

import json
from typing import Any

from ..bodies import TOKEN_LIMITS, tokens, with_params, without_array_bounds
from ..provider import DEFAULT_TOKEN_LIMIT, Provider, Query, Reply, ToolCall

_VERSION = "2023-06-01"  # later versions refuse `temperature`
_STOPS = {
    "end_turn": None,
    "stop_sequence": None,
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

    def request(self, query: Query) -> dict[str, Any]:
        body: dict[str, Any] = {"model": query.model, "messages": query.messages}
        if query.messages[0]["role"] == "system":
            body |= {"system": query.messages[0]["content"], "messages": query.messages[1:]}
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
                ToolCall(it["name"], json.dumps(it["input"])) for it in blocks if it["type"] == "tool_use"
            ],
            unusable=_STOPS.get(response["stop_reason"], "malformed"),
            served_model=str(response.get("model") or ""),
            input_tokens=sum(tokens(usage.get(name)) for name in _INPUT),
            output_tokens=tokens(usage.get("output_tokens")),
        )

    def endpoint(self, base_url: str, key: str) -> tuple[str, dict[str, str]]:
        url = base_url.removesuffix(self.path).removesuffix("/v1") + "/v1" + self.path
        return url, {"anthropic-version": _VERSION} | ({"x-api-key": key} if key else {})


PROVIDER = Anthropic()
