"""OpenAI's Responses API."""

from collections.abc import Iterator
from typing import Any

from ..batches.openai_batches import FileBatches
from ..bodies import TOKEN_LIMITS, most_logprobs, tokens, with_params
from ..messages import Message, content_text, tool_call
from ..provider import Provider, Query, Reply

_LIMIT = "max_output_tokens"
_LOGPROBS = "message.output_text.logprobs"
_INCOMPLETE = {_LIMIT: "truncated", "content_filter": "refused"}


class OpenAIResponses(Provider):
    name = "openai-responses"
    base_url = "https://api.openai.com/v1"
    path = "/responses"
    key_env = "OPENAI_API_KEY"
    price_list = "openai"
    cached_from = 1024
    batches = FileBatches("/v1/responses")
    reserved_params = (*Provider.reserved_params, "input", "background", "seed", *TOKEN_LIMITS)

    def request(self, query: Query) -> dict[str, Any]:
        items = [item for message in query.messages for item in _items(message)]
        body: dict[str, Any] = {"model": query.model, "input": items}
        if query.schema:
            named = {"name": query.purpose, "strict": True, "schema": query.schema}
            body["text"] = {"format": {"type": "json_schema", **named}}
        if query.token_limit:  # a built-in prompt, which OpenAI has no reason to keep for 30 days
            body |= {_LIMIT: query.token_limit, "store": False}
        if not query.logprobs:
            return with_params(body, query.params)
        body = with_params(body | {"top_logprobs": most_logprobs(query.model)}, query.params)
        return body | {"include": list(dict.fromkeys([*body.get("include", ()), _LOGPROBS]))}

    def reply(self, response: dict[str, Any]) -> Reply:
        output, usage = response["output"], response.get("usage") or {}
        parts = [part for item in output if item["type"] == "message" for part in item["content"]]
        texts = [part for part in parts if part["type"] == "output_text"]
        cache = usage.get("input_tokens_details") or {}
        return Reply(
            text="".join(part["text"] for part in texts),
            tool_calls=[tool_call(item) for item in output if item["type"] == "function_call"],
            logprobs=[token for part in texts for token in part.get("logprobs") or ()],
            unusable="refused" if any(part["type"] == "refusal" for part in parts) else _stop(response),
            served_model=str(response.get("model") or ""),
            input_tokens=tokens(usage.get("input_tokens")),
            output_tokens=tokens(usage.get("output_tokens")),
            cached_tokens=tokens(cache.get("cached_tokens")),
            cache_write_tokens=tokens(cache.get("cache_write_tokens")),
        )

    def token_limit(self, request: dict[str, Any]) -> int | None:
        return tokens(request.get(_LIMIT)) or None

    def bounded(self, request: dict[str, Any], limit: int) -> dict[str, Any]:
        return {**request, _LIMIT: limit}


def _items(message: Message) -> Iterator[dict[str, Any]]:
    """Tool calls and their results are items of their own here."""
    if message["role"] == "tool":
        output = content_text(message)
        yield {"type": "function_call_output", "call_id": message.get("tool_call_id"), "output": output}
        return
    calls = message.get("tool_calls") or ()
    if message.get("content") or not calls:
        yield {name: value for name, value in message.items() if name not in ("tool_calls", "name")}
    for call in calls:
        called = tool_call(call["function"])
        yield {
            "type": "function_call",
            "call_id": call.get("id"),
            "name": called.name,
            "arguments": called.arguments,
        }


def _stop(response: dict[str, Any]) -> str | None:
    if response.get("status") in ("completed", None):
        return None
    return _INCOMPLETE.get((response.get("incomplete_details") or {}).get("reason", ""), "malformed")


PROVIDER = OpenAIResponses()
