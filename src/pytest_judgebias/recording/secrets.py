"""Keeping credentials out of what is stored and shown."""

import json
import os
import re
from collections.abc import Iterable

from ..credentials import REDACTED

_SHORTEST = 8  # shorter values, such as "false", would match innocent text
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)


class Scrubber:
    def __init__(self, secrets: Iterable[str]) -> None:
        forms = set(secrets)
        forms |= {form.rpartition(" ")[2] for form in forms}  # the token after "Bearer"
        forms |= {json.dumps(form)[1:-1] for form in forms}
        self._secrets = sorted((form for form in forms if len(form) >= _SHORTEST), key=len, reverse=True)

    def __call__(self, text: str, request_body: str = "") -> str:
        """A gateway may echo headers. A value that the request's own body holds is no secret."""
        for secret in self._secrets:
            if secret in text and secret not in request_body:
                text = text.replace(secret, REDACTED)
        return text


def environment_secrets() -> list[str]:
    """A function holds its own credentials, and its client may quote them."""
    return [value for name, value in os.environ.items() if _SECRET_NAME.search(name)]
