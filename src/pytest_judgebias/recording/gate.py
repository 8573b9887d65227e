"""Decides which waiting call goes next, within the run's concurrency, each model's rate and the budget."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass, field

from ..cassettes.misses import RECORD
from ..text import dollars
from .money import Budget, Meter, Outgoing

_OPENING_CALLS = 4  # until a model has answered, so that a bad key is not tried hundreds of times
_OPENING_SECONDS = 0.3
_LEAST_LIMIT = 512  # tokens


class Stopped(Exception):
    """The queue was closed while a call waited in it."""


@dataclass(eq=False)
class Window:
    """How many calls one model at one provider takes at once. Providers set their limits by model."""

    size: float
    in_flight: int = 0
    paused_until: float = 0.0
    opens_at: float | None = None

    def has_room(self, now: float) -> bool:
        opening = self.opens_at is None or now < self.opens_at
        return now >= self.paused_until and self.in_flight < int(
            min(self.size, _OPENING_CALLS) if opening else self.size
        )

    def widen(self, most: int) -> None:
        self.opens_at = 0.0
        self.size = min(most, self.size + max(0.05, 0.5 / self.size))

    def narrow(self, pause: float) -> None:
        """Each refusal takes one place away, which leaves as many as the provider let in."""
        self.size = max(1.0, self.size - 1)
        self.paused_until = max(self.paused_until, time.monotonic() + pause)


@dataclass(eq=False)
class Queue:
    """One judge's waiting calls."""

    window: Window
    meter: Meter
    account: Hashable = None
    in_flight: int = 0
    remaining: int = 0  # trials, including those not yet in the queue
    waiting: deque[tuple[Outgoing, asyncio.Future[float]]] = field(default_factory=deque)
    most_in_flight: float = math.inf  # until its replies show that more is safe
    stop_cause: str | None = None
    stop_advice: str = RECORD
    stopped: asyncio.Event = field(default_factory=asyncio.Event)

    def stop(self, cause: str, advice: str = RECORD) -> None:
        if self.stop_cause is None:
            self.stop_cause, self.stop_advice = cause, advice
        self.stopped.set()
        while self.waiting:
            _, turn = self.waiting.popleft()
            if not turn.done():
                turn.set_exception(Stopped())


def budget_reached(budget: Budget, amount: float, of: str = "call") -> str:
    queued = f", and batches in a queue up to {dollars(budget.queued)}" if budget.queued else ""
    return (
        f"the budget of {dollars(budget.cap or 0)} was reached (the next {of} could cost up to "
        f"{dollars(amount)}{queued}). To go on, run again: each run has its own --judgebias-budget"
    )


class Gate:
    def __init__(self, concurrency: int, budget: Budget) -> None:
        self.concurrency, self.budget = concurrency, budget
        self.queues: list[Queue] = []
        self.in_flight = 0
        self._stopped: dict[Hashable, str] = {}
        self._timer: asyncio.TimerHandle | None = None

    def add(self, queue: Queue, account: Hashable) -> None:
        """Judges with one `account` share a key and a balance, so they stop together."""
        queue.account = account
        self.queues.append(queue)
        if cause := self._stopped.get(None) or self._stopped.get(account):
            queue.stop(cause)

    async def enter(self, queue: Queue, request: Outgoing, *, first: bool = False) -> float:
        """Waits for the call's turn, and returns the amount reserved for it."""
        if queue.stop_cause:
            raise Stopped
        turn: asyncio.Future[float] = asyncio.get_running_loop().create_future()
        queue.waiting.insert(0 if first else len(queue.waiting), (request, turn))
        self._admit()
        return await turn

    def leave(self, queue: Queue, reservation: float, cost: float | None) -> None:
        self._count(queue, -1)
        self.budget.settle(reservation, cost)
        self._admit()

    def stop(self, cause: str, account: Hashable = None) -> None:
        """Stops one account's judges, or else all, including those that have yet to start."""
        self._stopped[account] = cause
        for queue in self.queues:
            if account in (None, queue.account):
                queue.stop(cause)

    def _admit(self) -> None:
        now = time.monotonic()
        ready = [queue for queue in self.queues if queue.waiting]
        while ready and self.in_flight < self.concurrency:
            queue = min(ready, key=lambda queue: queue.in_flight)
            if not (queue.waiting and queue.window.has_room(now) and self._grant(queue, now)):
                ready.remove(queue)
        self._wake_later(now)

    def _grant(self, queue: Queue, now: float) -> bool:
        if queue.in_flight >= queue.most_in_flight:
            return False
        if queue.in_flight and self.in_flight + self._kept_from(queue) >= self.concurrency:
            return False
        request, turn = queue.waiting[0]
        if turn.done():  # cancelled
            queue.waiting.popleft()
            return True
        reservation = 0.0
        if self.budget.cap is not None:
            # The first reply shows whether the price is anywhere near right, and the next few whether a limit
            # of ours is obeyed.
            if queue.in_flight >= max(queue.meter.replies, 1) and (
                request.limit_is_ours or not queue.meter.replies
            ):
                return False
            reservation = queue.meter.worst(request)
            if not self.budget.fits(reservation):
                if self.in_flight:
                    return False
                reservation = self._tightened(queue.meter, request)
            if not self.budget.fits(reservation):
                queue.stop(budget_reached(self.budget, reservation))
                return False
        queue.waiting.popleft()
        self.budget.reserved += reservation
        self._count(queue, 1)
        if queue.window.opens_at is None:
            queue.window.opens_at = now + _OPENING_SECONDS
        turn.set_result(reservation)
        return True

    def _tightened(self, meter: Meter, request: Outgoing) -> float:
        """Near the cap, a limit of ours shrinks to what is left, but stays well above every reply so far."""
        least = max(2 * meter.longest, _LEAST_LIMIT)
        while (
            request.limit_is_ours
            and (request.token_limit or 0) > least
            and not self.budget.fits(meter.worst(request))
        ):
            request.token_limit = max((request.token_limit or 0) // 2, least)
        return meter.worst(request)

    def _kept_from(self, queue: Queue) -> int:
        """The places kept free for the other judges' fair shares, so that a slow judge cannot take all."""
        others = [
            each for each in self.queues if each is not queue and each.remaining and not each.stop_cause
        ]
        share = self.concurrency // (len(others) + 1)
        return sum(max(0, min(share, int(it.window.size), it.remaining) - it.in_flight) for it in others)

    def _count(self, queue: Queue, change: int) -> None:
        self.in_flight += change
        queue.in_flight += change
        queue.window.in_flight += change

    def _wake_later(self, now: float) -> None:
        windows = [queue.window for queue in self.queues if queue.waiting]
        moments = [at for each in windows for at in (each.paused_until, each.opens_at or 0.0) if at > now]
        if self._timer:
            self._timer.cancel()
        self._timer = (
            asyncio.get_running_loop().call_later(min(moments) - now, self._admit) if moments else None
        )
