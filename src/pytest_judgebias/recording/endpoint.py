"""Where a judge's requests go, and with which credentials."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from ..judges import anthropic, chat
from ..study.judge import Judge

_SHORTEST_SECRET = 8  # shorter values, such as "false", would match innocent text


@dataclass(frozen=True, repr=False)
class Endpoint:
    url: str
    public_url: str  # with no password or query
    headers: dict[str, str]
    secrets: tuple[str, ...]
    account: tuple[str | None, ...]  # the same for judges that share a host and credentials

    def scrub(self, text: str, request_body: str = "") -> str:
        """A gateway may echo headers. A value that the request's own body holds is no secret."""
        for secret in self.secrets:
            if secret in text and secret not in request_body:
                text = text.replace(secret, "[redacted]")
        return text


def missing_key(judge: Judge) -> str | None:
    """The variable that must be set before this judge can be called. A gateway may need no key."""
    name = judge.api_key_env or (judge.api.key_env if judge.base_url is None else None)
    return name if name and not os.environ.get(name, "").strip() else None


def endpoint_of(judge: Judge) -> Endpoint:
    parts = urlsplit(judge.base_url or judge.api.base_url or "")
    suffix = anthropic.PATH if judge.provider == "anthropic" else chat.PATH
    base = parts.path.rstrip("/").removesuffix(suffix)
    if judge.provider == "anthropic" and not base.endswith("/v1"):
        base += "/v1"
    elif not base and (judge.provider == "azure" or judge.api.local):
        base = "/openai/v1" if judge.provider == "azure" else "/v1"
    parts = parts._replace(path=base + suffix, fragment="")

    # zstd and brotli would need more packages.
    headers = {"content-type": "application/json", "accept-encoding": "gzip"}
    if judge.provider == "anthropic":
        headers["anthropic-version"] = anthropic.VERSION
    if judge.provider == "openrouter":
        headers |= {"x-openrouter-cache": "false", "x-openrouter-metadata": "enabled"}
    key = os.environ.get(judge.api_key_env or judge.api.key_env or "", "").strip()
    if key:
        name = judge.api.key_header.lower()
        headers[name] = f"Bearer {key}" if name == "authorization" else key
    given = {name.lower(): str(value).strip() for name, value in judge.headers.items() if value is not None}

    queried = [value for name, value in parse_qsl(parts.query) if name != "api-version"]
    values = [key, parts.password or "", *given.values(), *queried]
    values += [value.rpartition(" ")[2] for value in values]  # the token after "Bearer"
    values += [json.dumps(value)[1:-1] for value in values]
    secrets = sorted({value for value in values if len(value) >= _SHORTEST_SECRET}, key=len, reverse=True)
    return Endpoint(
        url=parts.geturl(),
        public_url=parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl(),
        headers=headers | given,
        secrets=tuple(secrets),
        account=(parts.netloc, base, key, *given.values()),
    )
