"""Which replies that stopped at their token limit are still a whole verdict."""

import re
from collections.abc import Mapping
from typing import Any

from ..providers.bodies import TOKEN_LIMITS
from ..providers.provider import Reply
from ..study.rubric import Scale
from .json_objects import whole_object
from .nearby_words import DECORATION, as_seen
from .thinking import answer_of

_FEW_TOKENS = 16  # the lowest limit that OpenAI's Responses API takes
_LAST_NUMBER = re.compile(r"(?<![\d.])(\d{1,9}(?:\.\d{1,9})?)([.,]?)\Z")
_CLOSED = re.compile(
    r"(?:[\w *]{1,20}:[* ]{0,3})?(?:\[\[[^\]]{1,20}\]\]|<(\w{1,20})>[^<]{1,20}</\1>|[A-Z]{3,20})"
)


def asks_for_few_tokens(params: Mapping[str, Any]) -> bool:
    limits = (params.get(name) for name in (*TOKEN_LIMITS, "max_output_tokens"))
    return any(isinstance(limit, int) and 0 < limit <= _FEW_TOKENS for limit in limits)


def is_whole(reply: Reply, scale: Scale | None, *, meant_to_stop: bool) -> bool:
    """`scale` is None for a choice. Unless it was meant to stop, "4" may be 4.5 and "A" may be a word."""
    answer = as_seen(answer_of(reply.text))
    is_open = not reply.text[-1:].isspace()
    if reply.tool_calls or not answer or (is_open and scale and _opens_another_score(answer, reply, scale)):
        return False
    if re.match(r"1\.\s+\S", answer):  # a list, cut before its second item
        return False
    if meant_to_stop:
        # A longer reply that ends on a number or a letter may have been cut in its verdict.
        return len(answer.split()) <= 3 or not answer[-1].isalnum() or answer[-2:].isalpha()
    is_top = scale is not None and answer == f"{scale.high:g}"
    is_a_line = not is_open and reply.text.endswith("\n") and " " not in answer
    return is_top or is_a_line or bool(_CLOSED.fullmatch(answer)) or whole_object(answer) is not None


def _opens_another_score(answer: str, reply: Reply, scale: Scale) -> bool:
    if scale.grades:
        last = answer.split()[-1].lstrip(DECORATION).casefold()
        names = [name.casefold() for name in scale.grades]
        return last in names and any(name != last and name.startswith(last) for name in names)
    number = _LAST_NUMBER.search(answer[-30:])
    if number is None:
        return False
    if number[2]:
        return float(number[1]) < scale.high
    could_grow = number[1].isdigit() and 0 < int(number[1]) * 10 <= scale.high
    return could_grow and not _writes_numbers_whole(reply)


def _writes_numbers_whole(reply: Reply) -> bool:
    """A model that weighed "10" as one token did not mean it by "1"."""
    others = reply.logprobs[-1].get("top_logprobs") or () if reply.logprobs else ()
    return any(re.fullmatch(r" ?\d{2,}", str(other.get("token"))) for other in others)
