"""What the dialects share: the reply that each yields, and the user's settings in a request."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..study.judge import Judge

TOKEN_LIMITS = ("max_completion_tokens", "max_tokens")
DEFAULT_TOKEN_LIMIT = 8192


@dataclass(slots=True, repr=False)
class Reply:
    value: Any = ""  # text or, from a function or a private cassette, JSON data
    unusable: str | None = None  # where the provider itself says why
    served_model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    read: bool = False  # `value` is a stored reading, not the judge's words


def count(value: object) -> int:
    return value if isinstance(value, int) and value > 0 else 0


def with_params(body: dict[str, Any], judge: Judge, *, limited: bool) -> dict[str, Any]:
    """Adds the judge's params. An object merges with ours, and None removes a field."""
    if limited and judge.api.token_limit and judge.params.keys().isdisjoint(TOKEN_LIMITS):
        body[judge.api.token_limit] = DEFAULT_TOKEN_LIMIT
    for name in sorted(judge.params):  # so that reordering them keeps the recordings
        value = judge.params[name]
        if value is None:
            body.pop(name, None)
        elif name in ("provider", "output_config") and name in body:
            body[name] = {**body[name], **value}
        elif name == "plugins" and name in body:
            body[name] = [*body[name], *value]
        else:
            body[name] = value
    return body


def token_limit(body: dict[str, Any]) -> int | None:
    """The most tokens that a reply to this request can be billed for."""
    limit = max(count(body.get(name)) for name in TOKEN_LIMITS)
    return limit * (count(body.get("n")) or 1) or None


def portable_schema(judge: Judge, schema: dict[str, Any]) -> dict[str, Any]:
    picks = schema["properties"].get("picks", {})
    if judge.api.bounds_arrays or picks.get("type") != "array":
        return schema
    return {**schema, "properties": {"picks": {"type": "array", "items": picks["items"]}}}
