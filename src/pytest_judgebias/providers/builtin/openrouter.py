"""OpenRouter, held to one host and to the prompt as it was sent.

It is told to use the cheapest host, with no fallback, prompt compression or response cache. A reply that was
compressed or cached anyway stops the judge. The token limit is always sent as `max_tokens`.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ..batches.openrouter_batches import RoutedBatches
from ..bodies import with_max_tokens
from ..cache_marks import with_cache_marks
from ..charges import charge_in
from ..chat import ChatProvider
from ..failures import Failure
from ..provider import Query, Reply

_SAMPLING = {"temperature", "top_p", "top_k", "seed"}


class OpenRouter(ChatProvider):
    name = "openrouter"
    base_url = "https://openrouter.ai/api/v1"
    key_env = "OPENROUTER_API_KEY"
    price_list = "openrouter"
    cached_from = 4096
    batches = RoutedBatches()
    limit_field = "max_completion_tokens"
    bounds_arrays = False
    has_routes = True

    def request(self, query: Query) -> dict[str, Any]:
        """Few hosts list `max_completion_tokens`, and `require_parameters` would rule out the rest."""
        return with_max_tokens(super().request(query))

    def bounded(self, request: dict[str, Any], limit: int) -> dict[str, Any]:
        return with_max_tokens(super().bounded(request, limit))

    def cached(self, query: Query, ends: Sequence[int]) -> Query:
        return with_cache_marks(query, ends) if self.family(query.model) == "anthropic" else query

    def former_requests(self, query: Query) -> list[dict[str, Any]]:
        former = super().request(query)
        return [former] if "max_completion_tokens" in former else []

    def reply(self, response: dict[str, Any]) -> Reply:
        reply = super().reply(response)
        reply.host, reply.cost = _host(response), charge_in(response.get("usage") or {})
        return reply

    def own_fields(self, query: Query) -> dict[str, Any]:
        """By default OpenRouter spreads calls over hosts, drops unsupported settings, and may cut prompts."""
        host = {"order": [query.route]} if query.route else {"sort": "price"}
        strict = query.logprobs or not _SAMPLING.isdisjoint(query.params)
        return {
            "provider": {**host, "allow_fallbacks": False, "require_parameters": strict},
            "plugins": [{"id": "context-compression", "enabled": False}],
        }

    def endpoint(self, base_url: str, key: str) -> tuple[str, dict[str, str]]:
        url, headers = super().endpoint(base_url, key)
        return url, headers | {"x-openrouter-cache": "false", "x-openrouter-metadata": "enabled"}

    def classify(self, status: int, headers: Mapping[str, str], response: Any) -> Failure | None:
        if failure := super().classify(status, headers, response):
            return failure
        if headers.get("x-openrouter-cache-status", "").upper() == "HIT":
            return Failure(
                "judge", "the reply came from OpenRouter's response cache; turn that off in the preset"
            )
        if "context_compression" in json.dumps((response.get("openrouter_metadata") or {}).get("pipeline")):
            return Failure("judge", "OpenRouter compressed the prompt; turn that plugin off in the account")
        return None

    def family(self, model: str) -> str | None:
        return model.split("/")[0] if "/" in model else None


def _host(response: dict[str, Any]) -> str:
    endpoints = (response.get("openrouter_metadata") or {}).get("endpoints") or {}
    selected = (it.get("provider") for it in endpoints.get("available") or () if it.get("selected"))
    return str(response.get("provider") or next(selected, None) or "")


PROVIDER = OpenRouter()
