"""Gemini's OpenAI-style endpoint.

It has no `seed`. A used-up daily quota stops the judge.
"""

from dataclasses import replace
from typing import Any

from ..chat import ChatProvider
from ..provider import Query


class Gemini(ChatProvider):
    name = "gemini"
    base_url = "https://generativelanguage.googleapis.com/v1beta/openai"
    key_env = "GEMINI_API_KEY"
    price_list = "google"
    cached_from = 4096
    bounds_arrays = False
    reserved_params = (*ChatProvider.reserved_params, "seed")

    def request(self, query: Query) -> dict[str, Any]:
        return super().request(replace(query, schema=query.schema and _with_ranges(query.schema)))

    def former_requests(self, query: Query) -> list[dict[str, Any]]:
        former = super().request(query)
        return [] if former == self.request(query) else [former]


def _with_ranges(schema: dict[str, Any]) -> dict[str, Any]:
    """Gemini may refuse an enum of numbers, so each becomes a range."""
    if "properties" in schema:
        return {**schema, "properties": {name: _with_ranges(it) for name, it in schema["properties"].items()}}
    if "items" in schema:
        return {**schema, "items": _with_ranges(schema["items"])}
    if "enum" in schema and schema["type"] != "string":
        return {"type": schema["type"], "minimum": min(schema["enum"]), "maximum": max(schema["enum"])}
    return schema


PROVIDER = Gemini()
