"""What the providers' request and response bodies have in common."""

from collections.abc import Mapping
from typing import Any

TOKEN_LIMITS = ("max_completion_tokens", "max_tokens")

_MERGED = ("provider", "output_config", "plugins", "text")


def with_params(body: dict[str, Any], params: Mapping[str, Any]) -> dict[str, Any]:
    """Adds the judge's params. Routing and output settings merge with ours, and None removes a field."""
    for name in sorted(params):  # so that reordering them keeps the recordings
        value = params[name]
        if value is None:
            body.pop(name, None)
        elif name in _MERGED and name in body:
            body[name] = [*body[name], *value] if isinstance(body[name], list) else {**body[name], **value}
        else:
            body[name] = value
    return body


def without_array_bounds(schema: dict[str, Any]) -> dict[str, Any]:
    """For the providers that refuse `minItems` and `maxItems`."""
    picks = schema["properties"].get("picks", {})
    if picks.get("type") != "array":
        return schema
    return {**schema, "properties": {"picks": {"type": "array", "items": picks["items"]}}}


def with_max_tokens(body: dict[str, Any]) -> dict[str, Any]:
    """For the providers that know the token limit by its older name alone."""
    if "max_completion_tokens" in body:
        body["max_tokens"] = body.pop("max_completion_tokens")
    return body


def most_logprobs(model: str) -> int:
    """How many rivals of a token the model will list."""
    return 5 if "gpt-5" in model else 20


def usd(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) and value >= 0 else None


def tokens(value: object) -> int:
    return value if isinstance(value, int) and value > 0 else 0
