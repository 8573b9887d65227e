"""Any OpenAI-style endpoint. It may be OpenRouter or Ollama, so it is checked for their faults too."""

from collections.abc import Mapping
from typing import Any

from ..chat import ChatProvider
from ..failures import Failure
from ..provider import Fetch, Reply
from .ollama import Ollama, is_ollama
from .openrouter import OpenRouter


class Compatible(ChatProvider):
    name = "openai-compatible"

    def reply(self, response: dict[str, Any]) -> Reply:
        return OpenRouter().reply(response)

    def classify(self, status: int, headers: Mapping[str, str], response: Any) -> Failure | None:
        return OpenRouter().classify(status, headers, response)

    async def review(self, request: str, response: dict[str, Any], fetch: Fetch) -> Failure | None:
        return await Ollama().review(request, response, fetch) if is_ollama(response) else None


PROVIDER = Compatible()
