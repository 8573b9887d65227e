"""What a provider's error means: try again, give up the call, or stop."""

import json
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal

Scope = Literal["busy", "passing", "trial", "request", "judge", "account"]

_NO_CREDIT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|spend_limit_(exceeded|reached)|usage_limit_exceeded"
    r"|credit balance is too low|billing_error"
)
_BAD_KEY = re.compile(r"api_key_invalid|api key not valid|valid api key|invalid_api_key")
_FILTERED = re.compile(
    r'"(content_filter|content_policy_violation|refusal|flagged_input|bio_policy|cyber_policy)\\?"'
    r'|"code\\?": ?\\?"invalid_prompt'  # as a type, OpenRouter means a malformed message by it
    r"|blocked by content filtering policy"  # Anthropic's has no code of its own
)
_BUDGET_SPENT = re.compile(r"budget|limit exceeded|key_limit")
_GUARDRAIL = re.compile(r"guardrail|request blocked|moderation|flagged")
_EVERY_PROMPT = re.compile(rf"{_BUDGET_SPENT.pattern}|region|country|allow.?list")
_DAILY_QUOTA = re.compile(r'"quotaid": "[^"]*perday')
_RETRY_DELAY = re.compile(r'"retrydelay": "(\d+(?:\.\d+)?)s"')
_TOO_LONG = re.compile(r"context_length|context_size|context (length|window|size)|prompt is too long")


@dataclass(eq=False)
class Failure(Exception):
    """A call that gave nothing to record. `scope` says what to do about it.

    "busy" slows down and tries again, and "passing" tries again. "trial" gives up that request, and so does
    "request", of which ten in a row stop the judge. "judge" stops the judge, and "account" all on its key.
    """

    scope: Scope
    summary: str  # our words, which hold no text of the study
    detail: str = ""  # the provider's words, which may
    retry_after: float | None = None
    billed: bool = False  # the model may have run, though no reply arrived


def failure_in(status: int, headers: Mapping[str, str], response: Any) -> Failure | None:
    """None for a model's reply, or for the refusal of this one prompt."""
    error = _error_in(response)
    if status == 200 and error is None:
        if isinstance(response, dict):
            return None
        return Failure("passing", "the reply was cut off or is not JSON", billed=True)
    error = error or {"message": response if isinstance(response, str) else json.dumps(response)}
    stated = str(error.get("code") if status == 200 else status)
    code = int(stated) if stated.isdecimal() else 502
    words = json.dumps(error).lower()
    answered = status == 200
    if isinstance(response, dict) and _error_in(response) and _refuses_the_prompt(code, words, answered):
        return None
    scope, meaning = _classify(code, words, headers.get("x-should-retry"))
    summary = f"{meaning} (HTTP {code}{' inside a 200' if answered else ''})"
    billed = code in (408, 504, 524) or (answered and ("choices" in response or "output" in response))
    delay = _RETRY_DELAY.search(words)  # Gemini gives its wait in the body
    wait = float(delay[1]) if delay and scope == "busy" else _retry_after(headers)
    return Failure(scope, summary, _detail(error), wait, billed)


def _refuses_the_prompt(code: int, words: str, answered: bool) -> bool:
    if _FILTERED.search(words):
        return answered or code in (400, 403)
    return code == 403 and (answered or bool(_GUARDRAIL.search(words))) and not _EVERY_PROMPT.search(words)


def _detail(error: dict[str, Any]) -> str:
    """OpenRouter says "Provider returned error", and keeps the host's own words apart."""
    message, metadata = str(error.get("message") or ""), error.get("metadata")
    if not isinstance(metadata, dict) or not (raw := metadata.get("raw")):
        return message
    with suppress(TypeError, ValueError, RecursionError):
        raw = json.loads(raw)
    cause = (_error_in(raw) or {}).get("message") or raw
    return ": ".join(str(part) for part in (message, metadata.get("provider_name"), cause) if part)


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
    if code == 402 or _NO_CREDIT.search(words) or (code == 403 and _BUDGET_SPENT.search(words)):
        return "account", "the account has no credit left"
    if code == 401 or _BAD_KEY.search(words):
        return "account", "the key was refused"
    if code == 403 and '"metadata"' in words:  # OpenRouter's, which may concern this prompt alone
        return "request", "access was denied"
    if code == 404 and "requested parameters" in words:
        return "judge", "no host of the model supports all of the judge's params"
    if code in (403, 404, 405, 407) or 300 <= code < 400:
        return "judge", "access was denied" if code in (403, 407) else "no such model or endpoint was found"
    if code == 429 and _DAILY_QUOTA.search(words):
        return "judge", "the model's daily quota is used up; record again tomorrow"
    if code in (429, 529) or "grammar compilation rate limit" in words:  # Anthropic's, on new schemas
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
