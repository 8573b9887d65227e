"""Ollama, which cuts a prompt that overflows its context, label first, and still answers 200."""

import json
from typing import Any

from ..chat import LocalProvider
from ..failures import Failure
from ..provider import Fetch

_USUAL_CONTEXTS = [2**power for power in range(11, 21)]
_MOST_CHARACTERS_A_TOKEN = 10  # text has about four


def is_ollama(response: dict[str, Any]) -> bool:
    return response.get("system_fingerprint") == "fp_ollama"


def _context(status: Any, model: str) -> int:
    """Zero where a gateway hides it."""
    try:
        return next(
            (it["context_length"] for it in status["models"] if it["name"] in (model, f"{model}:latest")), 0
        )
    except (LookupError, TypeError):
        return 0


class Ollama(LocalProvider):
    name = "ollama"
    base_url = "http://127.0.0.1:11434/v1"
    concurrency = 1

    async def review(self, request: str, response: dict[str, Any], fetch: Fetch) -> Failure | None:
        """It drops whole earlier turns first, and then cuts the last to exactly the context's length."""
        reply = self.reply(response)
        context, seen = _context(await fetch("../../api/ps"), reply.served_model), reply.input_tokens
        filled = seen >= context if context else seen in _USUAL_CONTEXTS
        lengths = [len(message["content"]) for message in json.loads(request)["messages"]]
        dropped = len(lengths) > 2 and sum(lengths) > _MOST_CHARACTERS_A_TOKEN * seen > 0
        if filled or (dropped and is_ollama(response)):
            return Failure(
                "trial", "Ollama cut the prompt to fit; start it with a larger OLLAMA_CONTEXT_LENGTH"
            )
        return None


PROVIDER = Ollama()
