"""Anthropic's Messages API."""

from __future__ import annotations

from typing import Any

from ..experiments.prompts import Prompt
from ..study.judge import Judge
from .replies import Reply, count, portable_schema, with_params

PATH = "/messages"
VERSION = "2023-06-01"  # later versions refuse `temperature`

_STOPS = {
    "end_turn": None,
    "stop_sequence": None,
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "refusal": "refused",
}
_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def request_body(judge: Judge, prompt: Prompt) -> dict[str, Any]:
    body: dict[str, Any] = {"model": judge.model, "messages": prompt.messages}
    if prompt.messages[0]["role"] == "system":
        body |= {"system": prompt.messages[0]["content"], "messages": prompt.messages[1:]}
    if prompt.schema and judge.schema:
        schema = portable_schema(judge, prompt.schema)
        body["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
    return with_params(body, judge, limited=True)


def read_reply(response: dict[str, Any]) -> Reply:
    usage = response.get("usage") or {}
    return Reply(
        value="".join(block["text"] for block in response["content"] if block["type"] == "text"),
        unusable=_STOPS.get(response["stop_reason"], "malformed"),
        served_model=str(response.get("model") or ""),
        input_tokens=sum(count(usage.get(name)) for name in _INPUT),
        output_tokens=count(usage.get("output_tokens")),
    )
