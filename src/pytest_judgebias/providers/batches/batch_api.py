"""The seam between a provider and its batch API."""

import json
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from ..failures import Failure

_CLOCK_ERROR = 900  # seconds by which our clock and the provider's may differ
_SLOWEST_CREATE = 3600


class Link(Protocol):
    """Makes one request, and returns the text of its answer. Raises `Failure`."""

    async def __call__(self, method: str, path: str, **options: Any) -> str:
        """`options` are httpx's `params`, `json`, `data` and `files`."""


@dataclass(frozen=True, repr=False)
class Order:
    """A batch to be created."""

    token: str  # ours, and unique to this batch
    bodies: Mapping[str, dict[str, Any]]  # by row id
    host: str = ""  # that served the judge's other recordings


@dataclass(frozen=True)
class Trace:
    """What is known of a batch whose creation was never confirmed."""

    token: str
    upload: str
    rows: int
    sent: float  # seconds since the epoch

    @property
    def earliest(self) -> float:
        return self.sent - _CLOCK_ERROR

    def fits(self, created: float, rows: int) -> bool:
        """A batch that is still being validated may not have counted its rows."""
        return rows in (0, self.rows) and self.earliest <= created <= self.sent + _SLOWEST_CREATE


@dataclass(frozen=True, repr=False)
class Answered:
    """One row, as a live call would have been answered."""

    status: int
    body: Any
    cost: float | None = None  # its share, where the provider charges for the batch as a whole


@dataclass(repr=False)
class BatchState:
    ended: bool
    done: int = 0  # rows
    answers: dict[str, Answered] = field(default_factory=dict)  # by row id, once it has ended
    failure: Failure | None = None  # why the other rows have none
    is_short: bool = False  # the download held fewer rows than the batch says are done
    cancelled: bool = False
    overfull: bool = False  # the account's queue had no room for this many


class BatchApi(ABC):
    most_rows = 50_000
    most_bytes = 190_000_000

    def root(self, base_path: str) -> str:
        """The path under which the batch API is, given that of the live one."""
        return base_path

    def objection(self, body: dict[str, Any]) -> str | None:
        """Why a batch would not treat this request as a live call does."""
        return None

    def kind(self, body: dict[str, Any]) -> Hashable:
        """Only requests of one kind can share a batch."""
        return None

    async def upload(self, link: Link, order: Order) -> str:
        """Whatever must precede `create` and costs nothing. Returns the id of what it left there."""
        return ""

    @abstractmethod
    async def create(self, link: Link, order: Order, upload: str) -> str:
        """Returns the batch's id. This is the request that costs money."""

    @abstractmethod
    async def candidates(self, link: Link, trace: Trace) -> list[str]:
        """The ids of the batches that may be this one."""

    @abstractmethod
    async def state(self, link: Link, batch: str) -> BatchState: ...

    def as_live(self, body: dict[str, Any], model: str) -> dict[str, Any]:
        """A reply, without what only a batch adds to the name of the `model` that was asked for."""
        return body


async def listed(link: Link, path: str, cursor: str, **params: object) -> AsyncIterator[dict[str, Any]]:
    """Every batch of the account, newest first."""
    while True:
        page = json.loads(await link("GET", path, params={"limit": 100, **params}))
        for batch in page["data"]:
            yield batch
        if not (page.get("has_more") and page["data"]):
            return
        params[cursor] = page["data"][-1]["id"]


def json_lines(text: str) -> list[Any]:
    return [json.loads(line) for line in text.split("\n") if line.strip()]


def status_of(error: Mapping[str, Any]) -> int:
    """The HTTP status that a row's error would have had in a live call."""
    if isinstance(code := error.get("code"), int):
        return code
    kind = f"{error.get('type')} {code}"
    statuses = {"invalid": 400, "authentication": 401, "billing": 402, "permission": 403, "not_found": 404}
    statuses |= {"too_large": 413, "rate_limit": 429, "overloaded": 529, "content_": 400}
    return next((status for word, status in statuses.items() if word in kind), 500)
