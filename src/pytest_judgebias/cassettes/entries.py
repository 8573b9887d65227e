"""One recorded call: a VCR interaction on one line, which starts with its trial id and key."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any, TypedDict

from ..hashing import digest


class Entry(TypedDict):
    trial: str
    key: str
    attempt: int
    snapshot: str | None
    recorded: str
    cost: float | None
    checksum: str
    request: dict[str, Any]  # these two are as vcrpy stores them
    response: dict[str, Any]


_JSON = {"content-type": ["application/json"]}


@dataclass(frozen=True, slots=True, repr=False)
class Response:
    uri: str
    status: int
    text: str


def key_of(trial: str, snapshot: str | None, attempt: int, body: str) -> str:
    """No host is in it, so that a laptop and CI can use different gateways."""
    return digest(f"{trial}\n{snapshot or ''}\n{attempt}\n{body}")[:32]


def new_entry(
    trial: str, snapshot: str | None, attempt: int, body: str, response: Response, cost: float | None
) -> Entry:
    """No header of the real exchange is kept, so no key or cookie can be."""
    return {
        "trial": trial,
        "key": key_of(trial, snapshot, attempt, body),
        "attempt": attempt,
        "snapshot": snapshot,
        "recorded": datetime.now(UTC).isoformat(timespec="seconds"),
        "cost": cost,
        "checksum": checksum(response.text),
        "request": {"method": "POST", "uri": response.uri, "body": body, "headers": _JSON},
        "response": {
            "status": {"code": response.status, "message": HTTPStatus(response.status).phrase},
            "headers": _JSON,
            "body": {"string": response.text},
        },
    }


def checksum(text: str) -> str:
    return digest(text)[:16]


def response_text(entry: Entry) -> str:
    text: str = entry["response"]["body"]["string"]
    return text


def to_line(entry: Entry) -> bytes:
    return json.dumps({"trial": entry["trial"], "key": entry["key"], **entry}, separators=(",", ":")).encode()
