"""Ollama cuts a prompt that overflows its context, label first, and still answers 200."""

from __future__ import annotations

import json
from typing import Any

import httpx

from ..judges.replies import Reply
from .failures import Failure

FINGERPRINT = "fp_ollama"

_USUAL_CONTEXTS = [2**power for power in range(11, 21)]
_MOST_CHARACTERS_A_TOKEN = 10  # text has about four


class ContextCheck:
    def __init__(self, chat_url: str) -> None:
        self._status_url = chat_url.partition("/v1/")[0] + "/api/ps"
        self._context: int | None = None

    async def check(self, client: httpx.AsyncClient, body: str, data: dict[str, Any], reply: Reply) -> None:
        """It drops whole earlier turns first, and then cuts the last to exactly the context's length."""
        if self._context is None:
            self._context = await self._ask_context(client, reply.served_model)
        tokens = reply.input_tokens
        filled = tokens >= self._context if self._context else tokens in _USUAL_CONTEXTS
        lengths = [len(message["content"]) for message in json.loads(body)["messages"]]
        dropped = len(lengths) > 2 and sum(lengths) > _MOST_CHARACTERS_A_TOKEN * tokens > 0
        if filled or (dropped and data.get("system_fingerprint") == FINGERPRINT):
            raise Failure(
                "trial", "Ollama cut the prompt to fit; start it with a larger OLLAMA_CONTEXT_LENGTH"
            )

    async def _ask_context(self, client: httpx.AsyncClient, model: str) -> int:
        """Zero where a gateway hides it."""
        try:
            loaded = (await client.get(self._status_url, timeout=5)).json()["models"]
            return next(
                (it["context_length"] for it in loaded if it["name"] in (model, f"{model}:latest")), 0
            )
        except (httpx.HTTPError, ValueError, LookupError, TypeError):
            return 0
