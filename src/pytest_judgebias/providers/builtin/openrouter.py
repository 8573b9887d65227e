"""OpenRouter, held to one host and to the prompt as it was sent."""

import json
from collections.abc import Mapping
from typing import Any

from ..chat import ChatProvider
from ..failures import Failure
from ..provider import Query

_SAMPLING = {"temperature", "top_p", "top_k", "seed"}


class OpenRouter(ChatProvider):
    name = "openrouter"
    base_url = "https://openrouter.ai/api/v1"
    key_env = "OPENROUTER_API_KEY"
    limit_field = "max_completion_tokens"
    bounds_arrays = False
    has_routes = True

    def own_fields(self, query: Query) -> dict[str, Any]:
        """By default OpenRouter spreads calls over hosts, drops unsupported settings, and may cut prompts."""
        host = {"order": [query.route]} if query.route else {"sort": "price"}
        strict = not _SAMPLING.isdisjoint(query.params)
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


PROVIDER = OpenRouter()
