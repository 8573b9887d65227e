"""A key that a function of the user's gives, and gives anew when it expires."""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable

from ..providers.failures import Failure

_LIFETIME_SECONDS = 300  # well inside the hour that tokens usually last
_MOST_RENEWALS = 3  # in a row with no reply, which shows that a newer key will not help


class RefreshedKey:
    def __init__(self, function: Callable[[], str | Awaitable[str]]) -> None:
        self._function = function
        self._key, self._expires, self._renewals = "", 0.0, 0
        self._asking = asyncio.Lock()  # so that the calls in flight share one renewal

    async def current(self) -> str:
        async with self._asking:
            if time.monotonic() >= self._expires:
                await self._ask()
            return self._key

    async def renew(self, refused: str) -> bool:
        """Whether there is now another key to try."""
        async with self._asking:
            if self._key == refused and self._renewals < _MOST_RENEWALS:
                await self._ask()
                self._renewals += 1
            return self._key != refused

    def accepted(self) -> None:
        self._renewals = 0

    async def _ask(self) -> None:
        try:
            key = await asyncio.to_thread(self._function)
            if inspect.isawaitable(key):
                key = await key
        except Exception as error:  # its message may quote a secret that we do not know
            raise Failure("passing", f"the api_key function raised {type(error).__name__}") from None
        if not isinstance(key, str) or not key.strip():
            raise Failure("judge", "the api_key function must return the key, as text")
        self._key, self._expires = key.strip(), time.monotonic() + _LIFETIME_SECONDS
