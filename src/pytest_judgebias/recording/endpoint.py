"""Where a judge's requests go, and with which credentials."""

import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from ..study.judge import Judge
from .secrets import Scrubber


@dataclass(frozen=True, repr=False)
class Endpoint:
    url: str
    public_url: str  # with no password or query
    headers: dict[str, str]
    scrub: Scrubber
    account: Hashable  # the same for judges that share a host and credentials


def missing_key(judge: Judge) -> str | None:
    """The variable that must be set before this judge can be called. A gateway may need no key."""
    if judge.api_key:
        return None
    name = judge.api_key_env or (judge.api.key_env if judge.base_url is None else None)
    return name if name and not os.environ.get(name, "").strip() else None


def endpoint_of(judge: Judge, refreshed: Sequence[str] = ()) -> Endpoint:
    """`refreshed` is every key that the judge's function has given, with the current one last."""
    base = urlsplit(judge.base_url or judge.api.base_url or "")
    if judge.api_key:
        key = refreshed[-1] if refreshed else ""
    else:
        key = os.environ.get(judge.api_key_env or judge.api.key_env or "", "").strip()
    url, own = judge.api.endpoint(base._replace(query="", fragment="").geturl().rstrip("/"), key)
    parts = urlsplit(url)
    parts = parts._replace(query="&".join(filter(None, [parts.query, base.query])))
    given = {name.lower(): str(value).strip() for name, value in judge.headers.items() if value is not None}
    queried = [value for name, value in parse_qsl(parts.query) if name != "api-version"]
    # zstd and brotli would need more packages.
    usual = {"content-type": "application/json", "accept-encoding": "gzip"}
    return Endpoint(
        url=parts.geturl(),
        public_url=parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl(),
        headers=usual | {name.lower(): value for name, value in own.items()} | given,
        scrub=Scrubber([key, *refreshed, parts.password or "", *given.values(), *queried]),
        account=(parts.netloc, parts.path, id(judge.api_key) if judge.api_key else key, *given.values()),
    )
