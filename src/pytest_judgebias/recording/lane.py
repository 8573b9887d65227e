"""One judge's calls: each is sent, retried where that can help, and stored the moment it arrives."""

import asyncio
import json
import random
from contextlib import suppress
from dataclasses import replace

from ..cassettes.entries import Response, new_entry
from ..cassettes.misses import Miss
from ..cassettes.private import wordless_response
from ..dataset.rows import MISSING
from ..parsing.interpretation import read_reply
from ..providers.failures import Failure
from ..replay.outcomes import Call, Outcome
from ..replay.replay import SERVED_MODEL_CHANGED, Replay
from ..study.judge import Judge
from .functions import FunctionTransport
from .gate import Gate, Queue, Stopped
from .http import HttpTransport
from .money import price_of

_TRIES = 10
_TRIES_UNPROVEN = 6  # while the judge has not answered once
_TRIES_BILLED = 6  # each of these may cost money
_TRIES_BUSY = 30
_LONGEST_BACKOFF = 8.0
_LONGEST_RETRY_AFTER = 900.0
_LONGEST_DETAIL = 300  # characters of a provider's own message
_REJECTIONS = 10  # in a row, which shows a mistake that every request shares
_UNUSABLE = 200  # trials in a row, each paid for at every attempt


class Lane:
    def __init__(
        self,
        replay: Replay,
        judge: Judge,
        transport: HttpTransport | FunctionTransport,
        gate: Gate,
        queue: Queue,
    ) -> None:
        self.replay, self.judge, self.transport, self.queue = replay, judge, transport, queue
        self._gate = gate
        self.same_account: list[Lane] = [self]
        self._failures: dict[str, Failure] = {}  # by trial id
        self.started = self.replies = self.retries = 0
        self._rejections = self._unusable = 0

    async def record(self, call: Call) -> bool:
        """Whether a reply to the call is now on disk."""
        self.started += 1
        replies_before = self.replies
        tries = busy = billed = 0
        while True:
            try:
                failure = await self._try(call)
            except Stopped:
                return False
            if failure is None:
                return True
            busy += failure.scope == "busy"
            tries += failure.scope != "busy"
            billed += failure.billed
            most = _TRIES if self.replies else _TRIES_UNPROVEN
            if failure.scope not in ("busy", "passing"):
                break
            if tries >= most or billed >= _TRIES_BILLED or busy >= _TRIES_BUSY:
                if self.replies == replies_before and self._rejections:
                    self.queue.stop(self._describe(failure))  # it is down, not stuck on one request
                self._rejections += 1
                break
            self.retries += 1
            with suppress(TimeoutError):
                await asyncio.wait_for(self.queue.stopped.wait(), _delay(failure, tries + busy))
        self._failures[call.trial.id] = failure
        return False

    def why_unrecorded(self, trial: str) -> Miss | None:
        failure, stop = self._failures.get(trial), self.queue.stop_cause
        if failure and self._describe(failure) != stop:
            return self._miss(failure)
        return Miss(stop) if stop else None

    def review(self, outcome: Outcome) -> None:
        """After a reply: stops where further calls would be money thrown away."""
        self.stop_if_model_changed(outcome)
        if outcome.status != MISSING:
            self._unusable = 0 if outcome.reading else self._unusable + 1
        if self._unusable >= _UNUSABLE:
            self.queue.stop(
                f"{_UNUSABLE} trials in a row gave no usable reply ({outcome.status}). "
                "Check the scale, parse= and the token limit against the replies in the cassette"
            )

    def stop_if_model_changed(self, outcome: Outcome) -> None:
        if isinstance(miss := outcome.lacks, Miss) and miss.cause == SERVED_MODEL_CHANGED:
            self.queue.stop(f"{miss.cause} ({miss.detail}); a new snapshot= records it afresh")

    async def _try(self, call: Call) -> Failure | None:
        reservation = await self._gate.enter(self.queue, call)
        cost: float | None = 0.0
        try:
            if self.queue.stop_cause:
                raise Stopped
            cost = None
            try:
                async with asyncio.timeout(self.judge.timeout):
                    response = await self.transport.send(call.body)
            except TimeoutError:
                summary = f"no reply within timeout={self.judge.timeout:g} s"
                raise Failure("passing", summary, billed=True) from None
            cost = self._store(call, response)
            self.replies, self._rejections = self.replies + 1, 0
            self.queue.window.widen(self.judge.concurrency or self._gate.concurrency)
            return None
        except Failure as failure:
            cost = None if failure.billed else 0.0
            self._react(failure)  # before leaving, which lets the next call in
            return failure
        finally:
            self._gate.leave(self.queue, reservation, cost)

    def _store(self, call: Call, response: Response) -> float | None:
        study, trial = self.replay.study, call.trial
        reply = read_reply(self.judge, json.loads(response.text))
        cost = reply.cost
        if cost is None and (reply.input_tokens or reply.output_tokens or self.judge.function):
            cost = price_of(self.judge, reply.input_tokens, reply.output_tokens)
        self._gate.budget.unpriced_calls += cost is None
        self.queue.meter.observe(cost)
        if study.private:
            response = replace(
                response, text=json.dumps(wordless_response(study, self.judge, call.prompt, reply))
            )
        entry = new_entry(trial.id, self.judge.snapshot, call.attempt, call.stored_body, response, cost)
        try:
            self.replay.store(trial, entry)
        except OSError as error:
            self._gate.stop(cannot_write(error))
            self._gate.budget.spent += cost or 0.0
            raise Failure("trial", cannot_write(error)) from None
        return cost

    def _react(self, failure: Failure) -> None:
        if (failure.retry_after or 0) > _LONGEST_RETRY_AFTER:
            self.queue.stop(f"{self._describe(failure)}; it asks for a wait of {failure.retry_after:.0f} s")
        elif failure.scope == "busy" or failure.retry_after:
            self.queue.window.narrow(failure.retry_after or 0.0)
        self._rejections += failure.scope == "request"
        if failure.scope == "account":
            for lane in self.same_account:
                lane.queue.stop(self._describe(failure))
        elif failure.scope == "judge" or (failure.scope == "request" and self._rejections >= _REJECTIONS):
            self.queue.stop(self._describe(failure))

    def _miss(self, failure: Failure) -> Miss:
        return Miss(failure.summary, "" if self.replay.study.private else failure.detail[:_LONGEST_DETAIL])

    def _describe(self, failure: Failure) -> str:
        return ": ".join(filter(None, self._miss(failure)[:2]))


def cannot_write(error: OSError) -> str:
    return f"the cassettes cannot be written ({error.strerror}). What is already stored is kept"


def _delay(failure: Failure, tries: int) -> float:
    if failure.retry_after:
        return failure.retry_after
    return float(min(_LONGEST_BACKOFF, 0.1 * 2**tries) * random.uniform(0.5, 1))
