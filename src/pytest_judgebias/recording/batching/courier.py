"""Takes a batch to the provider and brings back its answers.

If a run ended before a batch was confirmed, the next looks for it in the account's list before it sends the
calls again. Anthropic and OpenRouter show whose a batch is only once it has ended, so that can mean waiting
for another batch of the same size.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from ...providers.batches.batch_api import BatchApi, BatchState, Order, Trace
from ...providers.failures import Failure
from ..http import HttpTransport, Refusal
from ..lane import retry_delay
from .backlog import Backlog
from .receipts import Receipt

_Result = TypeVar("_Result")

_TRIES = 10
_DOWNLOADS = 4  # of results that lack rows
_LONGEST_POLL = 60.0  # seconds between two
_LISTED_WITHIN = 30.0  # seconds from a request to create a batch, and one more for each MB
_KEPT_DAYS = 29  # after which a provider may have deleted a batch


class Courier:
    def __init__(self, api: BatchApi, transport: HttpTransport, backlog: Backlog) -> None:
        self._api, self._link, self._backlog = api, transport.manage, backlog

    async def submit(self, receipt: Receipt, order: Order) -> None:
        """Raises only where no batch can have been created. Otherwise `follow` will find out."""
        receipt.upload = await _understood(self._api.upload(self._link, order))
        receipt.sent = time.time()
        receipt.save()
        try:
            receipt.batch = await _understood(self._api.create(self._link, order, receipt.upload))
        except Failure as failure:
            if not failure.billed:
                raise
        receipt.save()

    async def follow(self, receipt: Receipt) -> BatchState:
        """Waits for the batch to end. Raises where its fate is unknown, so that it is not sent again."""
        started = time.monotonic()
        self._backlog.awaited[receipt] = 0
        strangers: set[str] = set()
        downloads = 0
        try:
            while True:
                pause = min(_LONGEST_POLL, 0.05 + (time.monotonic() - started) / 5)
                state = await _patiently(lambda: self._look(receipt, strangers), pause)
                downloads += state.ended
                if state.ended and (not state.is_short or downloads == _DOWNLOADS):
                    return state
                self._backlog.awaited[receipt] = state.done
                await asyncio.sleep(pause)
        finally:
            self._backlog.awaited.pop(receipt, None)

    async def has_ended(self, receipt: Receipt) -> bool:
        try:
            return (await _understood(self._state(receipt))).ended
        except Failure:
            return False

    async def _look(self, receipt: Receipt, strangers: set[str]) -> BatchState:
        return await (self._state(receipt) if receipt.batch else self._search(receipt, strangers))

    async def _state(self, receipt: Receipt) -> BatchState:
        try:
            return await self._api.state(self._link, receipt.batch)
        except Refusal as refusal:
            if refusal.status == 410 or (refusal.status == 404 and receipt.days_old > _KEPT_DAYS):
                return BatchState(True, failure=Failure("passing", "the provider has deleted the batch"))
            if refusal.status == 404 and time.time() - receipt.sent < _LISTED_WITHIN:
                return BatchState(False)
            raise

    async def _search(self, receipt: Receipt, strangers: set[str]) -> BatchState:
        """For a batch that was sent with no answer. It is ours if its rows are, which shows once it ends."""
        is_overdue = time.time() - receipt.sent > _LISTED_WITHIN + receipt.size / 1e6
        trace = Trace(receipt.token, receipt.upload, receipt.count, receipt.sent)
        known = strangers | {each.batch for each in self._backlog.receipts if each is not receipt}
        candidates = [it for it in await self._api.candidates(self._link, trace) if it not in known]
        for batch in candidates:
            state = await self._api.state(self._link, batch)
            if receipt.upload or any(name.startswith(receipt.token) for name in state.answers):
                receipt.batch = batch
                receipt.save()
                return state
            if state.ended:
                strangers.add(batch)
        is_lost = is_overdue and strangers.issuperset(candidates)
        return BatchState(is_lost, failure=Failure("passing", "the provider did not take the batch"))


async def _patiently(request: Callable[[], Awaitable[_Result]], pause: float) -> _Result:
    for tries in range(1, _TRIES):
        try:
            return await _understood(request())
        except Failure as failure:
            if failure.scope not in ("busy", "passing"):
                raise
            await asyncio.sleep(max(pause, min(_LONGEST_POLL, retry_delay(failure, tries))))
    return await _understood(request())


async def _understood(request: Awaitable[_Result]) -> _Result:
    try:
        return await request
    except (LookupError, TypeError, AttributeError, ValueError):
        raise Failure("passing", "the batch API's answer was cut off or malformed", billed=True) from None
