"""A file for each batch, written before it is sent and deleted once its replies are stored.

It holds ids and hashes alone: no key, and no text.
"""

import json
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from ...cassettes.git_files import read_versions
from ...disk import replace_file
from ...errors import DamagedCassette
from ...replay.outcomes import Call
from ...replay.replay import Replay
from ...study.judge import Judge
from ..endpoint import endpoint_of

_SUFFIX = ".batch.json"
_DAY = 86_400


@dataclass
class QueuedRow:
    asked: str
    attempt: int
    trial: str
    worst: float  # USD
    our_limit: int | None = None  # tokens, where the budget had to set one


@dataclass(eq=False)
class Receipt:
    path: Path
    study: str
    url: str  # of the live endpoint, with no password or query
    sent: float  # seconds since the epoch
    size: int  # bytes
    count: int  # of the rows that were sent
    rows: dict[str, QueuedRow]  # those that are still to be collected, by id
    upload: str = ""
    batch: str = ""  # the provider's id, once it has confirmed one
    ended: bool = False

    @property
    def token(self) -> str:
        return self.path.name.removesuffix(_SUFFIX)

    @property
    def days_old(self) -> float:
        return (time.time() - self.sent) / _DAY

    @property
    def worst(self) -> float:
        return sum(row.worst for row in self.rows.values())

    def save(self) -> None:
        if not self.rows:
            self.path.unlink(missing_ok=True)
            return
        fields = {name: value for name, value in asdict(self).items() if name != "path"}
        replace_file(self.path, [json.dumps(fields).encode(), b"\n"])

    def strike(self, rows: Iterable[str]) -> None:
        for name in list(rows):
            self.rows.pop(name, None)
        self.save()


Claims = dict[Receipt, dict[str, Call]]  # the call that each row answers, by its id


def receipt_path(root: Path, token: str) -> Path:
    return root / f"{token}{_SUFFIX}"


def read_receipts(root: Path) -> list[Receipt]:
    receipts = []
    for path in sorted(root.glob(f"*{_SUFFIX}")):
        fields = read_versions(path)[0]
        try:
            rows = {name: QueuedRow(**row) for name, row in fields["rows"].items()}
            receipts.append(Receipt(path, **{**fields, "rows": rows}))
        except (LookupError, TypeError, AttributeError):
            raise DamagedCassette(path, "it is not a whole record of a batch") from None
    return receipts


def is_stored(replay: Replay, receipt: Receipt, row: QueuedRow) -> bool:
    """A run may have been killed between storing a reply and striking its row."""
    return any(
        entry["attempt"] == row.attempt and entry["request"]["uri"] == receipt.url
        for cassettes in replay.shelf.pool.get(row.asked, ())
        for entry in cassettes.entries(row.asked, row.trial)
    )


def claims_of(replay: Replay, receipts: Iterable[Receipt]) -> dict[Judge, Claims]:
    """The study's calls that are in a queue. Like recordings, they are found by what was asked."""
    rows = [
        (receipt, name, row)
        for receipt in receipts
        for name, row in receipt.rows.items()
        if not is_stored(replay, receipt, row)
    ]
    calls: dict[tuple[str, int], list[Call]] = defaultdict(list)
    for trial in replay.schedule.trials if rows else ():
        if trial.judge.api.batches and isinstance(call := replay.outcome(trial).lacks, Call):
            calls[call.form.asked, call.attempt].append(call)
    judges = {call.trial.judge for askers in calls.values() for call in askers}
    urls = {judge: endpoint_of(judge).public_url for judge in judges}
    claims: dict[Judge, Claims] = defaultdict(lambda: defaultdict(dict))
    for same_name in (True, False):  # of twins, each takes its own row before any takes a renamed one
        unclaimed = []
        for receipt, name, row in rows:
            askers = calls[row.asked, row.attempt]
            fitting = (
                it
                for it in askers
                if (it.draw.trial == row.trial or not same_name)
                and (receipt.study == replay.study.name or receipt.url == urls[it.trial.judge])
            )
            if claimant := next(fitting, None):
                askers.remove(claimant)
                claims[claimant.trial.judge][receipt][name] = claimant
            else:
                unclaimed.append((receipt, name, row))
        rows = unclaimed
    return claims
