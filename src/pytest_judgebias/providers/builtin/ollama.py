"""Ollama, which cuts a prompt that overflows its context, label first, and still answers 200."""

import json
import re
from typing import Any

from ..chat import LocalProvider
from ..failures import Failure
from ..messages import content_text
from ..provider import Fetch

_USUAL_CONTEXTS = [2**power for power in range(11, 21)]
_MOST_CHARACTERS_A_TOKEN = 10  # text has about four
_MOST_KEPT = 16  # tokens over half the context, in a prompt that was cut to half
_SMALL_TOKEN = re.compile(rb"[A-Z]?[a-z]{1,3}|[^ ]")  # finer than a model's own tokens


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


def _cut_to_fit(prompt: str, seen: int, context: int) -> bool:
    """Ollama cuts to the whole context or, from 0.30.11, to just over half of it."""
    if not context:
        return any(seen == usual or _cut_to_half(prompt, seen, usual) for usual in _USUAL_CONTEXTS)
    return seen >= context or _cut_to_half(prompt, seen, context)


def _cut_to_half(prompt: str, seen: int, context: int) -> bool:
    if not 0 <= seen - context // 2 <= _MOST_KEPT:
        return False
    # A whole prompt may have that length by chance, but it is then too short to have overflowed.
    return not seen <= len(_SMALL_TOKEN.findall(prompt.encode())) < context


class Ollama(LocalProvider):
    name = "ollama"
    base_url = "http://127.0.0.1:11434/v1"
    concurrency = 1

    async def review(self, request: str, response: dict[str, Any], fetch: Fetch) -> Failure | None:
        """It drops whole earlier turns first, and then the start of the last."""
        reply = self.reply(response)
        context, seen = _context(await fetch("../../api/ps"), reply.served_model), reply.input_tokens
        prompt = "\n".join(map(content_text, json.loads(request)["messages"]))
        fewest_tokens = max(len(prompt.split()), len(prompt) // _MOST_CHARACTERS_A_TOKEN)
        if _cut_to_fit(prompt, seen, context) or (is_ollama(response) and 0 < seen < fewest_tokens):
            return Failure(
                "trial", "Ollama cut the prompt to fit; start it with a larger OLLAMA_CONTEXT_LENGTH"
            )
        return None


PROVIDER = Ollama()
