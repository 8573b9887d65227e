"""Taking a reply apart: thinking, JSON and prose."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from ..tables.table import column_key
from .readings import Unusable

T = TypeVar("T")

DECORATION = "*_`\"'“”[]() \t"
# Parts of patterns: what may stand before a value, and what marks one as the verdict.
OPENING = r"[*_`\"'“\[( \t]{0,8}+"
MARKER = (
    r"(?:\[\[(?=[^\[\]]{1,40}\]\])|\[RESULT\]:?|\\boxed\{|<(?:score|rating|grade|verdict|winner|choice)>)"
    rf"\s{{0,20}}+{OPENING}"
)

# Words that make the rest of their sentence something other than a verdict.
_HEDGE = re.compile(
    r"(?i)n['’]t\b|\b(?:not|never|cannot|if|unless|could|might|may|than|instead|otherwise|had)\b"
)
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_LONGEST_SENTENCE = 200
_THOUGHT = re.compile(r"(?i)(?:^|\n)[ \t]{0,20}(?P<opening><think(?:ing)?>)|\n?</think(?:ing)?>")
_OPENS_AS_JSON = re.compile(r"\s*+(?:```(?:json)?\s*+)?\{")
_OBJECT = re.compile(r'\{\s{0,200}"')
_MOST_BROKEN_OBJECTS = 20  # each failure can cost a pass over the reply
_EXPLANATION_KEYS = (
    "explanation",
    "reason",
    "reasoning",
    "rationale",
    "justification",
    "feedback",
    "critique",
)


def agreed(values: Iterable[T]) -> T | None:
    """The one value that a reply states, however often. None if it states none."""
    found = None
    for value in values:
        if found is not None and value != found:
            raise Unusable("ambiguous")
        found = value
    return found


def _without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data = dict(pairs)
    if len(data) < len(pairs) and any(data[key] != value for key, value in pairs):
        raise Unusable("ambiguous")
    return data


_DECODER = json.JSONDecoder(object_pairs_hook=_without_conflicts, strict=False)


def split_thinking(text: str) -> tuple[str, bool]:
    """What follows the thinking, and whether that never ended. Some servers drop the opening tag."""
    start, thinking = 0, False
    for tag in _THOUGHT.finditer(text) if "<" in text else ():
        if not thinking and _OPENS_AS_JSON.match(text, start) and not tag[0].startswith("\n"):
            break  # inside the answer's JSON, a tag is only quoted
        start, thinking = tag.end(), tag["opening"] is not None
    return text[start:].strip(), thinking


def answer_of(text: str) -> str:
    answer, unfinished = split_thinking(text)
    if unfinished or ("[[" in text[-12:] and "]" not in text.rpartition("[[")[2]):
        raise Unusable("truncated")
    if answer:
        return answer
    raise Unusable("empty")


def split_json(text: str) -> tuple[list[dict[str, Any]], str]:
    """The JSON objects in an answer, and the prose around them."""
    objects, prose = [], []
    kept = position = broken = 0
    while opening := _OBJECT.search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, opening.start())
        except json.JSONDecodeError as error:
            # A cut `"score": 1` may have been 10.
            rest = text[error.pos :].rstrip("` \r\n")
            if error.msg.startswith("Unterminated") or (len(rest) < len("false") and "}" not in rest):
                raise Unusable("malformed" if rest.endswith("}") else "truncated") from None
            position, broken = max(error.pos, opening.end()), broken + 1
            if broken > _MOST_BROKEN_OBJECTS:
                raise Unusable("malformed") from None
        except (RecursionError, ValueError):
            raise Unusable("malformed") from None
        else:
            objects.append(value)
            prose.append(text[kept : opening.start()])
            kept = position
    return objects, "\n".join([*prose, text[kept:]]).strip()


def key_of(name: object) -> str:
    """A JSON key or a dimension, whatever its case and word separators."""
    return column_key(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(name))).replace("_", "")


def explanation_in(data: Mapping[Any, Any]) -> str:
    texts = {key_of(key): value for key, value in data.items() if isinstance(value, str)}
    return next((texts[key] for key in _EXPLANATION_KEYS if key in texts), "")


def filled_lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("```")]


def sentence_before(text: str, position: int) -> str:
    return _SENTENCE_END.split(text[max(0, position - _LONGEST_SENTENCE) : position])[-1]


def is_hedged(text: str, start: int, end: int) -> bool:
    """Whether the statement at `start:end` is denied, or holds only on some condition."""
    after = _SENTENCE_END.split(text[end : end + _LONGEST_SENTENCE], maxsplit=1)[0]
    return bool(
        _HEDGE.search(sentence_before(text, start)) or re.search(r"(?i)\b(?:if|unless|had it)\b", after)
    )
