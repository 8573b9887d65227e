"""One judge's calls: each is sent, retried where that can help, and stored the moment it arrives."""

import asyncio
import json
import random
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..cassettes.entries import Response
from ..cassettes.misses import Miss
from ..cassettes.private import stored_text, wordless
from ..parsing.interpretation import read_reply
from ..providers.failures import Failure
from ..providers.provider import DEFAULT_TOKEN_LIMIT, Reply
from ..replay.forms import compact
from ..replay.outcomes import Call
from ..replay.replay import Replay
from ..study.judge import Judge
from ..trials.requests import query_of
from .functions import FunctionTransport
from .gate import Gate, Queue, Stopped
from .http import HttpTransport
from .money import Outgoing
from .prices import Tokens, pays_by_the_token, price_of
from .reply_watch import ReplyWatch
from .shared_prefixes import SharedPrefixes

_SET_A_LIMIT = 'Give the judge a limit of its own, as in params={"max_tokens": 32000}, or raise the budget.'

_TRIES = 10
_TRIES_UNPROVEN = 6  # while the judge has not answered once
_TRIES_BILLED = 6  # each of these may cost money
_TRIES_BUSY = 30
_LONGEST_BACKOFF = 8.0
_LONGEST_RETRY_AFTER = 900.0
_LONGEST_DETAIL = 300  # characters of a provider's own message
_REJECTIONS = 10  # in a row, which shows a mistake that every request shares


class Unwritten(Failure):
    """A reply arrived, and the disk did not take it."""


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
        self._failures: dict[str, Failure] = {}  # by trial id
        self.started = self.replies = self.retries = 0
        self._rejections = 0
        self.watch = ReplyWatch(replay, judge, queue)
        self.prefixes = SharedPrefixes(replay, ())  # of the trials that it is recording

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
                    self.queue.stop(self.describe(failure))  # it is down, not stuck on one request
                self._rejections += 1
                break
            self.retries += 1
            with suppress(TimeoutError):
                await asyncio.wait_for(self.queue.stopped.wait(), retry_delay(failure, tries + busy))
        self.give_up(call, failure)
        return False

    def give_up(self, call: Call, failure: Failure) -> None:
        self._failures[call.trial.id] = failure

    def why_unrecorded(self, trial: str) -> Miss | None:
        failure, stop = self._failures.get(trial), self.queue.stop_cause
        if failure and self.describe(failure) != stop:
            return self._miss(failure)
        return Miss(stop, advice=self.queue.stop_advice) if stop else None

    def outgoing(self, call: Call) -> tuple[dict[str, Any], Outgoing]:
        """The body to send, which may ask for caching though the recorded one does not."""
        judge, query = self.judge, query_of(self.judge, call.form.prompt)
        if ends := self.prefixes.ends(call.trial):
            query = judge.api.cached(query, ends)
        body = {} if judge.function else judge.api.request(query)
        request = Outgoing(len(compact(body)), judge.api.token_limit(body))
        if self._gate.budget.cap is not None and request.token_limit is None and pays_by_the_token(judge):
            request.token_limit, request.limit_is_ours = DEFAULT_TOKEN_LIMIT, True
            if judge.api.bounded(body, DEFAULT_TOKEN_LIMIT) is None:
                self.queue.stop(
                    "a budget cannot hold, since nothing limits the length of its replies", _SET_A_LIMIT
                )
        return body, request

    def within_limit(self, body: dict[str, Any], request: Outgoing) -> dict[str, Any]:
        return (request.limit_is_ours and self.judge.api.bounded(body, request.token_limit or 0)) or body

    async def _try(self, call: Call) -> Failure | None:
        body, request = self.outgoing(call)
        # Re-asks go first, so that a judge whose replies cannot be read is found out in a few trials.
        reservation = await self._gate.enter(self.queue, request, first=call.attempt > 1)
        body = self.within_limit(body, request)
        cost: float | None = 0.0
        try:
            if self.queue.stop_cause:
                raise Stopped
            cost = None
            try:
                async with asyncio.timeout(self.judge.timeout):
                    if isinstance(self.transport, FunctionTransport):
                        response = await self.transport.ask(call.form.prompt)
                    else:
                        response = await self.transport.send(compact(body))
            except TimeoutError:
                summary = f"no reply within timeout={self.judge.timeout:g} s"
                raise Failure("passing", summary, billed=True) from None
            reply = read_reply(self.judge, json.loads(response.text))
            cost = self.cost_of(request, reply)
            self.keep(call, request, response, reply, cost)
            self.queue.window.widen(self.judge.concurrency or self._gate.concurrency)
            return None
        except Failure as failure:
            cost = cost or (None if failure.billed else 0.0)
            self.react(failure)  # before leaving, which lets the next call in
            return failure
        finally:
            self._gate.leave(self.queue, reservation, cost)

    def cost_of(
        self, request: Outgoing, reply: Reply, *, batch: bool = False, share: float | None = None
    ) -> float | None:
        """What the provider reports for the call, or its `share` of a batch's bill, or else its price."""
        priced = as_served = None
        if reply.input_tokens or reply.output_tokens or self.judge.function:
            priced = price_of(self.judge, Tokens.of(reply), batch=batch)
            as_served = price_of(self.judge, Tokens.of(reply), batch=batch, served=reply.served_model)
        cost = next((it for it in (reply.cost, share, as_served, priced) if it is not None), None)
        self._gate.budget.unpriced_calls += cost is None
        self.queue.meter.observe(request, reply, cost, priced)
        return cost

    def keep(
        self, call: Call, request: Outgoing, response: Response, reply: Reply, cost: float | None
    ) -> None:
        if request.limit_is_ours and (
            reply.unusable == "truncated" or reply.output_tokens > (request.token_limit or 0)
        ):
            self.queue.stop(
                f"a reply ran past the {request.token_limit:,} tokens that the budget allowed it",
                _SET_A_LIMIT,
            )
            if reply.unusable == "truncated":  # production would not have cut it, so it answers nothing
                raise Stopped
        study = self.replay.study
        if study.private:
            response = replace(
                response, text=stored_text(wordless(study, self.judge, call.form.prompt, reply))
            )
        try:
            self.replay.store(call, response, cost)
        except OSError as error:
            self._gate.stop(cannot_write(error))
            raise Unwritten("trial", cannot_write(error)) from None
        self.replies, self._rejections = self.replies + 1, 0
        self.watch.after(call, reply)

    def react(self, failure: Failure) -> None:
        if (failure.retry_after or 0) > _LONGEST_RETRY_AFTER:
            self.queue.stop(f"{self.describe(failure)}; it asks for a wait of {failure.retry_after:.0f} s")
        elif failure.scope == "busy" or failure.retry_after:
            self.queue.window.narrow(failure.retry_after or 0.0)
        self._rejections += failure.scope == "request"
        if failure.scope == "account":
            self._gate.stop(self.describe(failure), self.queue.account)
        elif failure.scope == "judge" or (failure.scope == "request" and self._rejections >= _REJECTIONS):
            self.queue.stop(self.describe(failure))

    def _miss(self, failure: Failure) -> Miss:
        return Miss(failure.summary, "" if self.replay.study.private else failure.detail[:_LONGEST_DETAIL])

    def describe(self, failure: Failure) -> str:
        return ": ".join(filter(None, self._miss(failure)[:2]))


def cannot_write(error: OSError) -> str:
    return f"the cassettes cannot be written ({error.strerror}). What is already stored is kept"


def retry_delay(failure: Failure, tries: int) -> float:
    if failure.retry_after:
        return failure.retry_after
    return float(min(_LONGEST_BACKOFF, 0.1 * 2**tries) * random.uniform(0.5, 1))
