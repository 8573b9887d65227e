"""A cap that holds because each call's worst case is reserved before it is sent.

The worst case is an input token for each byte of the request, plus the reply's token limit. The real cost
then replaces it. A call that broke off may have been billed, so it keeps its reservation.
"""

import math
from dataclasses import dataclass

from ..providers.provider import Reply
from ..study.judge import Judge
from ..text import dollars
from .prices import Tokens, price_of


@dataclass
class Outgoing:
    """A request, as far as its cost goes."""

    size: int  # bytes
    token_limit: int | None
    limit_is_ours: bool = False  # the judge has none, and a budget cannot hold without one


@dataclass
class Budget:
    cap: float | None = None
    spent: float = 0.0
    uncertain: float = 0.0  # reserved for calls whose cost nobody reported
    reserved: float = 0.0
    queued: float = 0.0  # the worst case of the batches that are out
    unpriced_calls: int = 0

    @property
    def room(self) -> float:
        taken = self.spent + self.uncertain + self.reserved + self.queued
        return math.inf if self.cap is None else self.cap - taken

    def fits(self, amount: float) -> bool:
        return not amount or amount <= self.room

    def settle(self, reservation: float, cost: float | None) -> None:
        self.reserved -= reservation
        self.charge(cost, reservation)

    def charge(self, cost: float | None, worst: float) -> None:
        """`cost` is None where the call may have been billed for an unknown amount."""
        if cost is None:
            self.uncertain += worst
        else:
            self.spent += cost

    def __str__(self) -> str:
        text = f"{dollars(self.spent)} spent"
        if self.cap is not None:
            text += f" of {dollars(self.cap)}"
            if self.uncertain:
                text += f", and up to {dollars(self.uncertain)} on calls that reported no cost"
            if self.queued:
                text += f", and up to {dollars(self.queued)} in a queue"
        return text + (f" ({self.unpriced_calls:,} calls have no price)" if self.unpriced_calls else "")


@dataclass
class Meter:
    """What one judge's next call could cost."""

    judge: Judge
    replies: int = 0  # in this run
    dearest: float = 0.0
    longest: int = 0  # reply, in tokens
    markup: float = 1.0  # of what the provider has charged over what the judge's price says
    tokens_a_byte: float = 0.0  # the most so far

    def worst(self, request: Outgoing, *, batch: bool = False) -> float:
        """A token is at least a byte, so the body's length bounds the input. The price may prove too low."""
        by_price, likely = (
            price_of(self.judge, Tokens(request.size * share, request.token_limit or 0), batch=batch) or 0.0
            for share in (1, self.tokens_a_byte)
        )
        return max(self.dearest, by_price, likely * self.markup)

    def observe(self, request: Outgoing, reply: Reply, cost: float | None, priced: float | None) -> None:
        """`priced` is what the judge's price says of the reply."""
        self.replies += 1
        self.dearest, self.longest = max(self.dearest, cost or 0.0), max(self.longest, reply.output_tokens)
        self.tokens_a_byte = max(self.tokens_a_byte, reply.input_tokens / request.size)
        if cost and priced:
            self.markup = max(self.markup, cost / priced)
