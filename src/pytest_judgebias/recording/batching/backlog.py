"""All the batches that are out, an earlier run's included, and what the budget holds back for them."""

from collections.abc import Container, Iterable
from pathlib import Path

from ...replay.replay import Replay
from ...study.judge import Judge
from ..money import Budget
from .receipts import Claims, Receipt, claims_of, is_stored, read_receipts

_LONGEST_RUN_DAYS = 4  # of a batch, at any provider


class Backlog:
    def __init__(self, roots: Iterable[Path], budget: Budget) -> None:
        self.receipts = [receipt for root in sorted(set(roots)) for receipt in read_receipts(root)]
        self.awaited: dict[Receipt, int] = {}  # by this run, with the rows that each has done
        self._budget = budget
        self._held = {it for it in self.receipts if not it.ended and it.days_old < _LONGEST_RUN_DAYS}
        self._claimed: set[Receipt] = set()  # whose replies this run will collect
        self._count()

    def tidy(self, replay: Replay) -> None:
        for receipt in self._beside(replay):
            if stored := [name for name, row in receipt.rows.items() if is_stored(replay, receipt, row)]:
                self.strike(receipt, stored)

    def claims(self, replay: Replay, judges: Container[Judge]) -> dict[Judge, Claims]:
        claims = {it: each for it, each in claims_of(replay, self._beside(replay)).items() if it in judges}
        self._claimed.update(receipt for each in claims.values() for receipt in each)
        self._held |= self._claimed
        self._count()
        return claims

    def add(self, receipt: Receipt) -> None:
        self.receipts.append(receipt)
        self._held.add(receipt)
        self._claimed.add(receipt)
        self._count()

    def strike(self, receipt: Receipt, rows: Iterable[str]) -> None:
        receipt.strike(rows)
        self._count()

    def release(self, receipt: Receipt) -> None:
        """It has ended, and answers nothing that this run asks."""
        receipt.ended = True
        receipt.save()
        self._held.discard(receipt)
        self._count()

    def unclaimed(self, url: str) -> list[Receipt]:
        return [it for it in self._held - self._claimed if it.url == url and it.batch and it.rows]

    def __str__(self) -> str:
        rows = sum(receipt.count for receipt in self.awaited)
        return f"{sum(self.awaited.values()):,} of {rows:,} queued calls answered" if rows else ""

    def _beside(self, replay: Replay) -> list[Receipt]:
        return [it for it in self.receipts if it.rows and it.path.parent == replay.root]

    def _count(self) -> None:
        self._budget.queued = sum(receipt.worst for receipt in self._held)
