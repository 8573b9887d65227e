"""Where each provider listens, and how its API differs from the others."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Provider:
    base_url: str | None = None
    key_env: str | None = None
    key_header: str = "Authorization"
    token_limit: str | None = None  # the field in which the built-in prompts cap the reply
    bounds_arrays: bool = False  # whether its JSON schemas may hold minItems and maxItems
    local: bool = False  # costs nothing
    concurrency: int | None = None  # more would only queue there, against the deadline


COMPATIBLE = "openai-compatible"
FUNCTION = "function"
SIMULATED = "simulated"

PROVIDERS = {
    "openrouter": Provider(
        "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", token_limit="max_completion_tokens"
    ),
    "openai": Provider(
        "https://api.openai.com/v1", "OPENAI_API_KEY", token_limit="max_completion_tokens", bounds_arrays=True
    ),
    "azure": Provider(None, "AZURE_OPENAI_API_KEY", "api-key", token_limit="max_completion_tokens"),
    "anthropic": Provider(
        "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY", "x-api-key", token_limit="max_tokens"
    ),
    "gemini": Provider("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    "vllm": Provider("http://127.0.0.1:8000/v1", bounds_arrays=True, local=True),
    "llamacpp": Provider("http://127.0.0.1:8080/v1", bounds_arrays=True, local=True, concurrency=4),
    "ollama": Provider("http://127.0.0.1:11434/v1", bounds_arrays=True, local=True, concurrency=1),
    COMPATIBLE: Provider(bounds_arrays=True),
}
