"""How far a recording has come, one plain line at a time, so that a CI log can show it."""

import asyncio
import time
from collections.abc import Callable

from .batching.backlog import Backlog
from .money import Budget


class Progress:
    def __init__(self, budget: Budget, backlog: Backlog, say: Callable[[str], None]) -> None:
        self.total = self.done = 0
        self.may_stop_early = False
        self._budget, self._backlog, self._say = budget, backlog, say
        self._start = time.monotonic()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._start

    async def keep_reporting(self) -> None:
        while True:
            await asyncio.sleep(min(300 if self._backlog.awaited else 30, 2 + self.elapsed / 5))
            remaining = self.total - self.done
            about, at_most = ("at most", "at most ") if self.may_stop_early else ("about", "")
            left = (
                f"{about} {duration(self.elapsed / self.done * remaining)}" if self.done else "unknown time"
            )
            outlook = str(self._backlog) or f"{left} left"
            self._say(
                f"{self.done:,} trials done, {at_most}{remaining:,} remaining, {self._budget}, {outlook}"
            )


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
