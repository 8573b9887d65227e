"""OpenAI-style chat completions, which most providers speak."""

from typing import Any
from urllib.parse import urlsplit

from .bodies import (
    TOKEN_LIMITS,
    most_logprobs,
    tokens,
    usd,
    with_max_tokens,
    with_params,
    without_array_bounds,
)
from .messages import tool_call
from .provider import Provider, Query, Reply

_STOPS = {"length": "truncated", "content_filter": "refused"}


class ChatProvider(Provider):
    path = "/chat/completions"
    limit_field: str | None = None  # in which the built-in prompts cap the reply
    bounds_arrays = True  # whether its JSON schemas may hold minItems and maxItems

    def request(self, query: Query) -> dict[str, Any]:
        body: dict[str, Any] = {"model": query.model, "messages": query.messages}
        if query.schema:
            schema = query.schema if self.bounds_arrays else without_array_bounds(query.schema)
            named = {"name": query.purpose, "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        if query.logprobs:
            body |= {"logprobs": True, "top_logprobs": most_logprobs(query.model)}
        body |= self.own_fields(query)
        if query.token_limit and self.limit_field and query.params.keys().isdisjoint(TOKEN_LIMITS):
            body[self.limit_field] = query.token_limit
        return with_params(body, query.params)

    def bounded(self, request: dict[str, Any], limit: int) -> dict[str, Any]:
        return {**request, self.limit_field or "max_tokens": limit}

    def own_fields(self, query: Query) -> dict[str, Any]:
        return {}

    def reply(self, response: dict[str, Any]) -> Reply:
        choice = response["choices"][0]
        stop, usage = str(choice.get("finish_reason")).partition(":")[0], response.get("usage") or {}
        unusable = "refused" if choice.get("error") else _STOPS.get(stop)  # no other error is recorded
        message = choice.get("message") or {} if unusable else choice["message"]
        content = message.get("content") or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        called = [call["function"] for call in message.get("tool_calls") or () if "function" in call]
        tokens_in, tokens_out = tokens(usage.get("prompt_tokens")), tokens(usage.get("completion_tokens"))
        cache = usage.get("prompt_tokens_details") or {}
        return Reply(
            text=content,
            tool_calls=[tool_call(it) for it in (*called, message.get("function_call")) if it],
            logprobs=(choice.get("logprobs") or {}).get("content") or (),
            unusable="refused" if message.get("refusal") else unusable,
            served_model=str(response.get("model") or ""),
            input_tokens=tokens_in,
            # Gemini bills its reasoning, but counts it in the total alone.
            output_tokens=max(tokens_out, tokens(usage.get("total_tokens")) - tokens_in),
            cost=usd(usage.get("cost")),
            cached_tokens=tokens(cache.get("cached_tokens")),
            cache_write_tokens=tokens(cache.get("cache_write_tokens")),
        )


class LocalProvider(ChatProvider):
    free = True
    knows_only_max_tokens = True

    def request(self, query: Query) -> dict[str, Any]:
        body = super().request(query)
        return with_max_tokens(body) if self.knows_only_max_tokens else body

    def endpoint(self, base_url: str, key: str) -> tuple[str, dict[str, str]]:
        return super().endpoint(base_url if urlsplit(base_url).path else f"{base_url}/v1", key)
