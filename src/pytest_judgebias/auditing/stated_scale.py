"""The scale that a judge's own prompt asks for. A wrong one would give a wrong margin."""

import re

from ..study.rubric import ScaleLike

_RANGE = re.compile(
    r"(?<![\w.-])([01])(?: \([^()\n]{1,40}\))?(?: ?[-–] ?| to | and )(\d{1,3})"
    r"(?!\w|\.\d)(?! (?:sentence|word|paragraph|line|reason|bullet))"
)
_TWO_WORDS = re.compile(
    r"(?i)\b(?:(pass)\W{0,3}(?: or |/)\W{0,3}(fail)|(yes)\W{0,3}(?: or |/)\W{0,3}(no)"
    r"|(correct)\W{0,3}(?: or |/)\W{0,3}(incorrect)|(true)\W{0,3}(?: or |/)\W{0,3}(false))\b"
)


def stated_scale(prompt: str) -> ScaleLike | None:
    """None unless it states exactly one."""
    found: set[ScaleLike] = {
        (int(low), int(high)) for low, high in _RANGE.findall(prompt) if int(high) > int(low)
    }
    found |= {"/".join(filter(None, words)).lower() for words in _TWO_WORDS.findall(prompt)}
    return found.pop() if len(found) == 1 else None
