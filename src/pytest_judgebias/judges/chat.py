"""OpenAI-style chat completions, which most providers speak."""

from __future__ import annotations

from typing import Any

from ..experiments.prompts import Prompt
from ..study.judge import Judge
from .replies import Reply, count, portable_schema, with_params

PATH = "/chat/completions"

_STOPS = {"length": "truncated", "content_filter": "refused"}
_SAMPLING = {"temperature", "top_p", "top_k", "seed"}


def request_body(judge: Judge, prompt: Prompt) -> dict[str, Any]:
    body: dict[str, Any] = {"model": judge.model, "messages": prompt.messages}
    if prompt.schema and judge.schema:
        schema = {"name": prompt.asks, "strict": True, "schema": portable_schema(judge, prompt.schema)}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    if judge.provider == "openrouter":
        # By default OpenRouter spreads calls over hosts, drops unsupported settings, and may cut prompts.
        host = {"order": [judge.route]} if judge.route else {"sort": "price"}
        strict = not _SAMPLING.isdisjoint(judge.params)
        body["provider"] = {**host, "allow_fallbacks": False, "require_parameters": strict}
        body["plugins"] = [{"id": "context-compression", "enabled": False}]
    body = with_params(body, judge, limited=prompt.schema is not None or prompt.asks == "answer")
    if judge.provider in ("ollama", "llamacpp") and "max_completion_tokens" in body:
        body["max_tokens"] = body.pop("max_completion_tokens")
    return body


def read_reply(response: dict[str, Any]) -> Reply:
    choice = response["choices"][0]
    stop, usage = str(choice.get("finish_reason")).partition(":")[0], response.get("usage") or {}
    message = choice.get("message") or {} if stop in _STOPS else choice["message"]
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    tokens_in, tokens_out = count(usage.get("prompt_tokens")), count(usage.get("completion_tokens"))
    cost = usage.get("cost")
    return Reply(
        value=content,
        unusable="refused" if message.get("refusal") else _STOPS.get(stop),
        served_model=str(response.get("model") or ""),
        input_tokens=tokens_in,
        # Gemini bills its reasoning, but counts it in the total alone.
        output_tokens=max(tokens_out, count(usage.get("total_tokens")) - tokens_in),
        cost=float(cost) if isinstance(cost, int | float) and cost >= 0 else None,
    )
