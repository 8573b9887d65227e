"""A reply as its tokens, each with the probabilities of what could have stood in its place."""

import codecs
import math
from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from ..providers.provider import Reply
from .readings import Unusable

_CERTAIN = 0.99  # for a token that comes with no rival


class TokenOdds:
    def __init__(self, reply: Reply) -> None:
        self._tokens = reply.logprobs
        if not (reply.text and any(token.get("top_logprobs") for token in self._tokens)):
            raise Unusable("no_probabilities")
        decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._pieces = [decode(bytes(it.get("bytes") or _spelling(it).encode())) for it in self._tokens]
        self._ends = list(accumulate(map(len, self._pieces)))
        joined, answer = "".join(self._pieces), reply.text.strip()
        # Local servers list the tokens of the thinking too, and some garble a character that spans two.
        self._start = max(joined.rfind(answer), 0)
        self.text = answer if answer in joined else joined

    def is_one_token(self, start: int, end: int) -> bool:
        return self._index(start) == self._index(end - 1)

    def first_piece(self, start: int) -> str:
        """The token that opens the text at `start`, from there on. Empty where it is part of a character."""
        index = self._index(start)
        if index and not self._pieces[index - 1] and not self._pieces[index].isascii():
            return ""
        return self.text[start : self._ends[index] - self._start]

    def rivals(self, start: int) -> list[tuple[str, float]]:
        """Each listed token at `start` with its probability, the sampled one included."""
        token = self._tokens[self._index(start)]
        listed = token.get("top_logprobs") or []
        if not any(_spelling(each) == _spelling(token) for each in listed):
            listed = [*listed, token]
        rivals = [(_spelling(each), chance) for each in listed if (chance := _probability(each))]
        if not rivals or (len(rivals) == 1 and len(listed) == 1 and rivals[0][1] < _CERTAIN):
            raise Unusable("no_probabilities")
        return rivals

    def has_long_numbers(self) -> bool:
        """Whether the model is seen to hold two digits in one token, so that its "1" opens no "10"."""
        listed = (each for token in self._tokens for each in (token, *(token.get("top_logprobs") or ())))
        return any(len(digits := _spelling(each).strip()) > 1 and digits.isdecimal() for each in listed)

    def _index(self, position: int) -> int:
        return bisect_right(self._ends, self._start + position)


def _spelling(token: Mapping[str, Any]) -> str:
    return str(token.get("token") or "")


def _probability(token: Mapping[str, Any]) -> float:
    logprob = token.get("logprob")
    return math.exp(min(logprob, 0)) if isinstance(logprob, int | float) and not math.isnan(logprob) else 0.0
