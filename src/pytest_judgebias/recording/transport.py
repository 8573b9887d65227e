"""The seam between the recorder and whatever answers a call."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Protocol

from ..cassettes.entries import Response


class Transport(Protocol):
    account: Hashable  # equal for judges that one bad key or empty balance stops together

    async def send(self, body: str) -> Response:
        """Returns a reply that is worth recording, or raises `Failure`."""

    async def close(self) -> None: ...
