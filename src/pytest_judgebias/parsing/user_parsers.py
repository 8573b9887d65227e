"""Running the user's own `parse=`.

A pattern is matched against the text after the thinking, and against each tool call's JSON arguments. A
function of one argument is called with each of those arguments, and with the text, thinking included but not
a prefill. Results that differ are ambiguous. A function of two is called once. An exception means that it
found no verdict.
"""

import inspect
import re
from collections.abc import Callable, Sequence
from typing import Any

from ..providers.messages import ToolCall
from .nearby_words import with_plain_spaces

Parse = str | re.Pattern[str] | Callable[[str], Any]


def takes_the_reply(parse: object) -> bool:
    """Whether it is a function of two arguments: the text, and the whole `Reply`."""
    if not callable(parse):
        return False
    try:
        parameters = inspect.signature(parse).parameters.values()
    except ValueError:  # built-ins such as `int` have none
        return False
    positional = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    return sum(each.kind in positional and each.default is each.empty for each in parameters) == 2


def matches_in(pattern: str | re.Pattern[str], answer: str, calls: Sequence[ToolCall]) -> list[re.Match[str]]:
    """A hidden space must not hide a match, and a pattern that names one must still find it."""
    texts = [answer, *(call.arguments for call in calls)]
    spellings = dict.fromkeys([*texts, *map(with_plain_spaces, texts)])
    return [match for text in spellings if text for match in re.finditer(pattern, text)]


def captured(match: re.Match[str]) -> str:
    """The first group that took part in the match, or all of it."""
    return next((group for group in match.groups() if group is not None), match[0])


def results_of(function: Callable[[str], Any], text: str, calls: Sequence[ToolCall]) -> list[object]:
    """What it finds in each call's arguments, and in the text."""
    parts = filter(str.strip, [*(call.arguments for call in calls), text])
    return [result for part in parts if (result := result_of(function, part)) is not None]


def result_of(function: Callable[..., Any], *arguments: object) -> object:
    try:
        return function(*arguments)
    except Exception:  # the user's error may quote the reply, which may be private
        return None
