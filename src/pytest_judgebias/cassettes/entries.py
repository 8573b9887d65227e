"""One recorded call: a VCR interaction on one line, which starts with all that is needed to find it.

`asked` is the hash by which it is found. `key` and `checksum` are hashes of the request and the response. For
a function judge, `reads` and `uses` hash each input that it read and each part of its code. The only header
is `content-type`, and the URI has no query or password.
"""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any, NotRequired, TypedDict

from ..hashing import digest


class Entry(TypedDict):
    trial: str
    key: str
    asked: NotRequired[str]  # the first release wrote none
    attempt: int
    snapshot: str | None
    recorded: str
    cost: float | None
    checksum: str
    reads: NotRequired[dict[str, str]]  # of a function: a digest of each input that it looked at
    uses: NotRequired[dict[str, str]]  # and of each part of its footprint, so that a miss can name one
    request: dict[str, Any]  # these two are as vcrpy stores them
    response: dict[str, Any]


FUNCTION_URI = "http://function.invalid/"  # VCR wants one

_JSON = {"content-type": ["application/json"]}


@dataclass(frozen=True, slots=True, repr=False)
class Response:
    uri: str
    status: int
    text: str
    reads: frozenset[str] = frozenset()  # the inputs that a function looked at


def asked_of(snapshot: str | None, repetition: int, body: str) -> str:
    """What a recording is found by. It holds no name and no host, since either can change."""
    return digest(f"{snapshot or ''}\n{repetition}\n{body}")[:32]


def key_of(entry: Entry) -> str:
    """Tells one recording from every other, and shows if its request was edited."""
    reads = json.dumps(entry["reads"], sort_keys=True) if "reads" in entry else ""
    return digest(
        f"{entry['trial']}\n{entry['snapshot'] or ''}\n{entry['attempt']}\n{entry['request']['body']}{reads}"
    )[:32]


def identity(entry: Entry) -> tuple[str, str, str]:
    """Shared by copies of a recording, but not by two replies to one request. The older sorts first."""
    return entry["recorded"], entry["key"], entry["checksum"]


def new_entry(
    trial: str, snapshot: str | None, attempt: int, body: str, response: Response, cost: float | None
) -> Entry:
    """No header of the real exchange is kept, so no key or cookie can be. `sealed` completes it."""
    return {
        "trial": trial,
        "key": "",
        "attempt": attempt,
        "snapshot": snapshot,
        "recorded": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "cost": cost,
        "checksum": checksum(response.text),
        "request": {"method": "POST", "uri": response.uri, "body": body, "headers": _JSON},
        "response": {
            "status": {"code": response.status, "message": HTTPStatus(response.status).phrase},
            "headers": _JSON,
            "body": {"string": response.text},
        },
    }


def sealed(entry: Entry, repetition: int) -> Entry:
    return {
        **entry,
        "key": key_of(entry),
        "asked": asked_of(entry["snapshot"], repetition, entry["request"]["body"]),
    }


def checksum(text: str) -> str:
    return digest(text)[:16]


def response_text(entry: Entry) -> str:
    text: str = entry["response"]["body"]["string"]
    return text


def to_line(entry: Entry) -> bytes:
    start = {name: entry.get(name) for name in ("trial", "key", "asked") if name in entry}
    return json.dumps({**start, **entry}, separators=(",", ":")).encode()


def rewritten_entry(entry: Entry, trial: str, body: str, text: str) -> Entry:
    """The same call, with its date and cost, stored in another form. `sealed` completes it."""
    response = {**entry["response"], "body": {"string": text}}
    return {
        **entry,
        "trial": trial,
        "checksum": checksum(text),
        "request": {**entry["request"], "body": body},
        "response": response,
    }
