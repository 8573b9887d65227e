"""One judge's calls, sent in rounds of batches until each is stored or given up."""

import asyncio
import math
import os
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from ...providers.batches.batch_api import Answered, BatchState, Order
from ...providers.failures import Failure
from ...replay.outcomes import Call
from ...text import counted, dollars
from ...trials.specs import TrialSpec
from ..gate import Gate, Stopped, budget_reached
from ..http import HttpTransport, Refusal
from ..lane import Lane, Unwritten, cannot_write
from ..money import Outgoing
from .backlog import Backlog
from .courier import Courier
from .packing import Parcel, affordable, by_target, packed, worst_of
from .receipts import Claims, QueuedRow, Receipt, receipt_path

_SENDS = 4  # of a call that expires or fails
_IDLE_ROUNDS = {"busy": 9, "passing": 6}  # in a row, in which the provider takes or answers no call
_LONGEST_REST = 60.0  # seconds between such rounds
_TRIAL_RUN = 8  # calls, while no reply of the judge has been read
_LOWER_LIMIT = 'Most of that is the longest possible reply. Limit it, as in params={"max_tokens": 500}.'


class BatchLane:
    def __init__(self, lane: Lane, gate: Gate, backlog: Backlog, say: Callable[[str], None]) -> None:
        assert lane.judge.api.batches is not None
        assert isinstance(lane.transport, HttpTransport)
        self._lane, self._api, self._transport = lane, lane.judge.api.batches, lane.transport
        self._gate, self._backlog, self._announce = gate, backlog, say
        self._courier = Courier(self._api, self._transport, backlog)
        self.claims: Claims = {}  # of earlier runs' batches
        self._sends: Counter[tuple[TrialSpec, int]] = Counter()
        self._given_up: set[TrialSpec] = set()
        self._most_rows = self._api.most_rows  # in one batch
        self._most_queued = math.inf  # rows in one round
        self._limited: Failure | None = None  # in this round

    async def pick_up(self) -> None:
        """Collects what earlier runs left in the queue."""
        claims, self.claims = self.claims, {}
        if claims:
            calls = counted(sum(map(len, claims.values())), "call")
            self._say(f"waiting for {calls} that an earlier run left in a batch")
        await asyncio.gather(*(self._collect(*claim, is_ours=False) for claim in claims.items()))

    async def release_ended(self) -> None:
        """A batch that nothing waits for counts against the budget only while it runs."""
        for receipt in self._backlog.unclaimed(self._transport.public_url):
            if await self._courier.has_ended(receipt):
                self._backlog.release(receipt)

    async def record(self, trials: list[TrialSpec], pilot: int | None) -> None:
        lane, idle_rounds = self._lane, 0
        while not lane.queue.stop_cause and (calls := self._next_calls(trials, pilot)):
            replies, self._limited = lane.replies, None
            await self._round(await self._within_budget(calls))
            idle_rounds = idle_rounds + 1 if self._limited and lane.replies == replies else 0
            # While our other batches fill the queue, room is sure to come.
            if (
                self._limited
                and idle_rounds >= _IDLE_ROUNDS[self._limited.scope]
                and not self._backlog.awaited
            ):
                lane.queue.stop(lane.describe(self._limited))
            elif self._limited and idle_rounds:
                rest = min(_LONGEST_REST, self._limited.retry_after or 2 ** min(idle_rounds, 10) / 4)
                with suppress(TimeoutError):
                    await asyncio.wait_for(lane.queue.stopped.wait(), rest)

    def _next_calls(self, trials: list[TrialSpec], pilot: int | None) -> list[Call]:
        lane, replay = self._lane, self._lane.replay
        lacks = (replay.outcome(trial).lacks for trial in trials if trial not in self._given_up)
        calls = [call for call in lacks if isinstance(call, Call)]
        most = min(self._most_queued, math.inf if pilot is None else pilot - lane.started, len(calls))
        if self._may_be_wasted(calls):
            most = min(most, _TRIAL_RUN)
        return calls[: int(most)]

    def _may_be_wasted(self, calls: list[Call]) -> bool:
        """Whether no reply has been read yet, and a batch of unreadable ones would be money lost."""
        replay, at_once = self._lane.replay, self._lane.queue.most_in_flight
        # As a rule, a better parser reads them for free. But a private study keeps no words to read, and
        # a judge that is held to one call has yet to show that its replies hold what it needs.
        if at_once == 1 or (replay.study.private and at_once < math.inf):
            return True
        again = next((call.trial for call in calls if call.attempt > 1), None)
        alike = (
            it for it in replay.schedule.trials if it.judge is self._lane.judge and type(it) is type(again)
        )
        return again is not None and not any(replay.settle(trial).reading for trial in alike)

    async def _within_budget(self, calls: list[Call]) -> list[Parcel]:
        lane, budget = self._lane, self._gate.budget
        parcels = []
        for call in calls:
            body, request = lane.outgoing(call)
            worst = lane.queue.meter.worst(request, batch=True)
            parcels.append(Parcel(call, lane.within_limit(body, request), request, worst))
        while budget.cap is not None and not lane.queue.stop_cause:
            sharers = sum(1 for it in self._gate.queues if it.remaining and not it.stop_cause)
            share = (budget.cap - budget.spent - budget.uncertain) / max(sharers, 1)
            if taken := affordable(parcels, share, budget.room):
                if len(taken) < len(parcels):
                    self._say(
                        f"the budget lets {len(taken):,} of {len(parcels):,} calls into the queue for now, "
                        f"since each could cost {dollars(taken[0].worst)}. A lower token limit lets in more"
                    )
                return taken
            if self._backlog.awaited or self._gate.in_flight:  # they will cost less than is held for them
                await asyncio.sleep(0.2)
            else:
                advice = _LOWER_LIMIT if parcels[0].request.limit_is_ours else ""
                lane.queue.stop(budget_reached(budget, worst_of(next(by_target(parcels))), "target"), advice)
        return [] if lane.queue.stop_cause else parcels

    async def _round(self, parcels: list[Parcel]) -> None:
        judge, host = self._lane.judge, self._recorded("hosts")
        batches = list(packed(parcels, self._api, self._most_rows))
        if judge.api.has_routes and not (judge.route or host or self._lane.replies):
            del batches[1:]  # the others must go to the host that this one is given
        receipts = [self._receipt(batch) for batch in batches]  # all are held before another judge's turn
        sent = []
        for receipt, batch in zip(receipts, batches, strict=True):
            rows = dict(zip(receipt.rows, batch, strict=True))
            if await self._submit(receipt, rows, host):
                sent.append((receipt, {name: parcel.call for name, parcel in rows.items()}))
        self._most_queued *= 1.5  # unless the queue proves to be full again
        await asyncio.gather(*(self._collect(*each, is_ours=True) for each in sent))

    def _receipt(self, batch: list[Parcel]) -> Receipt:
        token, replay = os.urandom(8).hex(), self._lane.replay
        rows = {
            f"{token}-{number}": QueuedRow(
                it.call.form.asked,
                it.call.attempt,
                it.call.draw.trial,
                it.worst,
                it.request.token_limit if it.request.limit_is_ours else None,
            )
            for number, it in enumerate(batch)
        }
        path, size = receipt_path(replay.root, token), sum(it.request.size for it in batch)
        receipt = Receipt(
            path, replay.study.name, self._transport.public_url, time.time(), size, len(rows), rows
        )
        self._backlog.add(receipt)
        self._backlog.awaited[receipt] = 0
        return receipt

    async def _submit(self, receipt: Receipt, rows: dict[str, Parcel], host: str) -> bool:
        lane = self._lane
        try:
            if not (lane.queue.stop_cause or self._limited):
                order = Order(receipt.token, {name: it.body for name, it in rows.items()}, host)
                await self._courier.submit(receipt, order)
                lane.started += len(rows)
                self._say(f"sent a batch of {counted(len(rows), 'call')}. A later run can pick it up")
                return True
        except OSError as error:
            self._gate.stop(cannot_write(error))
            del self._backlog.awaited[receipt]
            return False  # if the receipt is on disk, its batch may exist
        except Failure as failure:
            if isinstance(failure, Refusal) and failure.status == 413 and len(rows) > 1:
                self._most_rows = min(self._most_rows, math.ceil(len(rows) / 2))
            elif failure.scope in ("busy", "passing"):
                self._limited = failure
            else:
                lane.queue.stop(f"the batch was refused: {lane.describe(failure)}")
                lane.react(failure)
        del self._backlog.awaited[receipt]
        self._backlog.strike(receipt, rows)
        return False

    async def _collect(self, receipt: Receipt, calls: dict[str, Call], *, is_ours: bool) -> None:
        lane = self._lane
        try:
            state = await self._courier.follow(receipt)
            receipt.ended, receipt.url = True, self._transport.public_url
            for name, call in calls.items():  # so that after a kill, a stored reply is known by its name
                receipt.rows[name].trial = call.draw.trial
            receipt.save()
            self._backlog.strike(receipt, self._take(receipt, calls, state, is_ours))
        except OSError as error:
            self._gate.stop(cannot_write(error))
        except Failure as failure:
            lane.queue.stop(
                f"its batch {receipt.batch or receipt.token} cannot be read: {lane.describe(failure)}",
                "Record again, with the key that sent it. To give it up and pay for its calls again, "
                f"delete {receipt.path}.",
            )

    def _take(self, receipt: Receipt, calls: dict[str, Call], state: BatchState, is_ours: bool) -> list[str]:
        """Stores the replies, and returns the rows that are done with."""
        lane, served = self._lane, self._recorded("served_models")
        if state.cancelled and is_ours:  # someone wants the spending to stop
            lane.queue.stop("its batch was cancelled at the provider")
        if state.failure:
            state.failure.detail = self._transport.scrubbed(state.failure.detail)
        if state.overfull:
            self._most_queued = min(self._most_queued, math.ceil(receipt.count / 2))
            state.failure = Failure("busy", "the account's batch queue is full")
        if state.is_short and not state.failure:
            state.failure = Failure("passing", "the batch's results lack its row", billed=True)
        done = []
        for name, call in calls.items():
            try:
                if name not in state.answers:
                    raise state.failure or Failure("passing", "the batch ended before it was answered")
                self._store(call, receipt.rows[name], state.answers[name], served)
            except Stopped:
                pass
            except Unwritten:
                break  # the rest stay with the provider
            except Failure as failure:
                lane.started -= is_ours
                self._gate.budget.uncertain += receipt.rows[name].worst if failure.billed else 0.0
                self._fail(call, failure.with_traceback(None))
            done.append(name)
        return done

    def _store(self, call: Call, row: QueuedRow, answer: Answered, served: str) -> None:
        lane, body = self._lane, answer.body
        if isinstance(body, dict) and body.get("model") != served:
            body = self._api.as_live(body, lane.judge.model)
        sent, request = lane.outgoing(call)
        request = Outgoing(request.size, row.our_limit or request.token_limit, row.our_limit is not None)
        response, reply = self._transport.received(answer.status, body, sent)
        cost = lane.cost_of(request, reply, batch=True, share=answer.cost)
        self._gate.budget.charge(cost, row.worst)
        lane.keep(call, request, response, reply, cost)

    def _fail(self, call: Call, failure: Failure) -> None:
        key = call.trial, call.attempt
        self._sends[key] += failure.scope != "busy"
        if failure.scope == "busy":
            self._limited = failure
        elif failure.scope != "passing" or self._sends[key] >= _SENDS:
            self._given_up.add(call.trial)
            self._lane.react(failure)
            self._lane.give_up(call, failure)
            return
        self._lane.retries += 1

    def _say(self, line: str) -> None:
        self._announce(f"{self._lane.judge.name}: {line}")

    def _recorded(self, field: str) -> str:
        """The host or the served model of the judge's other recordings."""
        replay, judge = self._lane.replay, self._lane.judge
        trials = (it for it in replay.schedule.trials if it.judge is judge and judge.api.has_routes)
        return next((name for it in trials for name in getattr(replay.settle(it), field)), "")
