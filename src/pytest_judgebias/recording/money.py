"""Prices, and a cap that holds because each call's worst case is reserved before it is sent."""

from dataclasses import dataclass

from ..providers.provider import Reply
from ..study.judge import Judge
from ..text import dollars


@dataclass
class Outgoing:
    """A request, as far as its cost goes."""

    size: int  # bytes
    token_limit: int | None
    limit_is_ours: bool = False  # the judge has none, and a budget cannot hold without one


def price_of(judge: Judge, input_tokens: float, output_tokens: float) -> float | None:
    if isinstance(judge.price, tuple | list):
        return (judge.price[0] * input_tokens + judge.price[1] * output_tokens) / 1e6
    return judge.price


@dataclass
class Budget:
    cap: float | None = None
    spent: float = 0.0
    uncertain: float = 0.0  # reserved for calls whose cost nobody reported
    reserved: float = 0.0
    unpriced_calls: int = 0

    def fits(self, amount: float) -> bool:
        return (
            self.cap is None or not amount or self.spent + self.uncertain + self.reserved + amount <= self.cap
        )

    def settle(self, reservation: float, cost: float | None) -> None:
        """`cost` is None where the call may have been billed for an unknown amount."""
        self.reserved -= reservation
        if cost is None:
            self.uncertain += reservation
        else:
            self.spent += cost

    def __str__(self) -> str:
        text = f"{dollars(self.spent)} spent"
        if self.cap is not None:
            text += f" of {dollars(self.cap)}"
            if self.uncertain:
                text += f", and up to {dollars(self.uncertain)} on calls that reported no cost"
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

    def worst(self, request: Outgoing) -> float:
        """A token is at least a byte, so the body's length bounds the input. The price may prove too low."""
        by_price, likely = (
            price_of(self.judge, request.size * share, request.token_limit or 0) or 0.0
            for share in (1, self.tokens_a_byte)
        )
        return max(self.dearest, by_price, likely * self.markup)

    def observe(self, request: Outgoing, reply: Reply, cost: float | None) -> None:
        self.replies += 1
        self.dearest, self.longest = max(self.dearest, cost or 0.0), max(self.longest, reply.output_tokens)
        self.tokens_a_byte = max(self.tokens_a_byte, reply.input_tokens / request.size)
        if cost and (priced := price_of(self.judge, reply.input_tokens, reply.output_tokens)):
            self.markup = max(self.markup, cost / priced)


def pays_by_the_token(judge: Judge) -> bool:
    return isinstance(judge.price, tuple | list) and judge.price[1] > 0
