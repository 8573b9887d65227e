"""Asking Claude to cache a prompt, which it does only where a message is marked."""

import json
from collections.abc import Sequence
from dataclasses import replace

from .provider import Query

_MARK = "cache_control"


def with_cache_marks(query: Query, ends: Sequence[int]) -> Query:
    """A judge that sets marks of its own keeps just those."""
    if f'"{_MARK}":' in json.dumps([dict(query.params), query.messages]):
        return query
    messages = list(query.messages)
    for end in ends:
        if content := messages[end].get("content"):
            *parts, last = [{"type": "text", "text": content}] if isinstance(content, str) else content
            messages[end] = {**messages[end], "content": [*parts, {**last, _MARK: {"type": "ephemeral"}}]}
    return replace(query, messages=messages)
