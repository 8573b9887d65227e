"""What a provider's error means: try again, give up the call, or stop."""

from __future__ import annotations

import json
import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal

Scope = Literal[
    "busy",  # a rate limit: slow down and try again
    "passing",  # try again
    "trial",  # this request will never work
    "request",  # likewise, and the judge's other requests may well share the mistake
    "judge",
    "account",  # every judge that uses this endpoint and key
]

_NO_CREDIT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|spend_limit_(exceeded|reached)|usage_limit_exceeded"
    r"|credit balance is too low|billing_error"
)
_BAD_KEY = re.compile(r"api_key_invalid|api key not valid|valid api key|invalid_api_key")
_FILTERED = re.compile(r'"(content_filter|content_policy_violation|refusal)"|"flagged_input"')
_TOO_LONG = re.compile(r"context_length|context_size|context (length|window|size)|prompt is too long")
_MOST_CHARACTERS = 300


@dataclass(eq=False)
class Failure(Exception):
    scope: Scope
    summary: str  # our words, which hold no text of the study
    detail: str = ""  # the provider's words, which may
    retry_after: float | None = None
    billed: bool = False  # the model may have run, though no reply arrived


def check_response(status: int, headers: Mapping[str, str], text: str) -> None:
    """Raises `Failure` unless this is a model's reply or a content filter's refusal."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        data = None
    error = _error_in(data)
    if status == 200 and error is None:
        if not isinstance(data, dict):
            raise Failure("passing", "the reply was cut off or is not JSON", billed=True)
        if headers.get("x-openrouter-cache-status", "").upper() == "HIT":
            raise Failure(
                "judge", "the reply came from OpenRouter's response cache; turn that off in the preset"
            )
        if "context_compression" in json.dumps((data.get("openrouter_metadata") or {}).get("pipeline")):
            raise Failure("judge", "OpenRouter compressed the prompt; turn that plugin off in the account")
        return
    error = error or {"message": text}
    stated = str(error.get("code") if status == 200 else status)
    code = int(stated) if stated.isdecimal() else 502
    words = json.dumps(error).lower()
    if code in (400, 403) and _FILTERED.search(words) and isinstance(data, dict) and "error" in data:
        return
    scope, meaning = _classify(code, words, headers.get("x-should-retry"))
    summary = f"{meaning} (HTTP {code}{' inside a 200' * (status == 200)})"
    billed = code in (408, 504, 524) or (status == 200 and "choices" in data)
    raise Failure(
        scope, summary, str(error.get("message") or "")[:_MOST_CHARACTERS], _retry_after(headers), billed
    )


def _error_in(data: Any) -> dict[str, Any] | None:
    if isinstance(data, list) and data:  # Gemini wraps its errors
        data = data[0]
    if not isinstance(data, dict):
        return None
    choices = data.get("choices")
    choice = choices[0] if isinstance(choices, list) and choices and isinstance(choices[0], dict) else {}
    error = data.get("error") or choice.get("error")
    if not error:
        return (
            {"message": "the model stopped with an error"} if choice.get("finish_reason") == "error" else None
        )
    return error if isinstance(error, dict) else {"message": error}


def _classify(code: int, words: str, should_retry: str | None) -> tuple[Scope, str]:
    if code == 402 and "openrouter_in_flight_budget" in words:
        return "busy", "the calls in flight hold all of the account's allowance"
    if code == 402 or _NO_CREDIT.search(words):
        return "account", "the account has no credit left"
    if code == 401 or _BAD_KEY.search(words):
        return "account", "the key was refused"
    if code in (403, 404, 405, 407) or 300 <= code < 400:
        return "judge", "access was denied" if code in (403, 407) else "no such model or endpoint was found"
    if code in (429, 529):
        return "busy", "the provider is limiting calls"
    if should_retry == "true" or (should_retry != "false" and (code in (408, 409) or code >= 500)):
        return "passing", "the provider failed"
    if code == 413 or _TOO_LONG.search(words):
        return "trial", "the prompt is too long for the model"
    return "request", "the provider rejected the request"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    try:
        if "retry-after-ms" in headers:
            seconds = float(headers["retry-after-ms"]) / 1000
        elif (value := headers.get("retry-after", ""))[:1].isalpha():
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
        else:
            seconds = float(value)
    except ValueError:
        return None
    return max(0.0, seconds) if math.isfinite(seconds) else None
