"""Telling a credential from a setting, so that it is neither stored nor part of a recording's key."""

import re
from collections.abc import Mapping
from typing import Any

REDACTED = "[redacted]"

_SURE_NAME = re.compile(
    r"(?i)(api|access|auth|private|subscription)[_-]?(key|token)$|secret([_-]?key)?$|passw(or)?d$|credentials?$|authorization$"
)
_LIKELY_NAME = re.compile(r"(?i)(^|[_.-])(key|token|auth)$")
_SURE_VALUE = re.compile(r"(sk-|Bearer )[\w.~+/=-]{8,}")
_LIKELY_VALUE = re.compile(
    r"(?![a-z_]+\d*$)\S{16,}"
)  # ANSWER_KEY = "B" and key="overall_helpfulness" are not


def is_credential(name: str, value: object) -> bool:
    """One that is unset counts too, since CI replays with no key."""
    if value is None or (isinstance(value, str) and not value):
        return bool(_SURE_NAME.search(name) or _LIKELY_NAME.search(name))
    if not isinstance(value, str):
        return False
    likely = _LIKELY_NAME.search(name) and _LIKELY_VALUE.fullmatch(value)
    return bool(likely or _SURE_NAME.search(name) or _SURE_VALUE.fullmatch(value))


def redacted(data: Any, found: list[str] | None = None, name: str = "") -> Any:
    """JSON data without its credentials, which are added to `found`."""
    if isinstance(data, Mapping):
        return {key: redacted(value, found, str(key)) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [redacted(value, found, name) for value in data]
    if not is_credential(name, data):
        return data
    if data and found is not None:
        found.append(data)
    return REDACTED
