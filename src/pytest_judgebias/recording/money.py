"""Prices, and a cap that holds because each call's worst case is reserved before it is sent."""

from dataclasses import dataclass

from ..providers.provider import DEFAULT_TOKEN_LIMIT
from ..replay.outcomes import Call
from ..study.judge import Judge
from ..text import dollars

_HEADROOM = 2  # over the dearest call so far, where no token limit bounds the next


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
    dearest: float | None = None  # of its calls in this run

    def worst(self, call: Call, *, alone: bool) -> float:
        """A token is at least a byte, so the body's length bounds the input.

        Nothing bounds a reply with no token limit. With other calls in flight it gets a generous allowance;
        alone, near the cap, a multiple of the dearest so far.
        """
        seen = self.dearest or 0.0
        if call.token_limit is not None or self.judge.function is not None:
            return max(seen, price_of(self.judge, len(call.body), call.token_limit or 0) or 0.0)
        allowance = len(call.body) // 4 if alone else DEFAULT_TOKEN_LIMIT
        return max(_HEADROOM * seen, price_of(self.judge, len(call.body), allowance) or 0.0)

    def observe(self, cost: float | None) -> None:
        self.dearest = max(self.dearest or 0.0, cost or 0.0)
