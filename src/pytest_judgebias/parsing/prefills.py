"""Replies that continue an assistant turn which the prompt began, such as `{"score":`."""

from collections.abc import Callable

from ..providers.messages import content_text
from ..trials.prompts import Prompt
from .readings import Choice, Rating, Unusable


def read_after_prefill(prompt: Prompt, text: str, read: Callable[[str], Rating | Choice]) -> Rating | Choice:
    """The reply may also stand alone: some providers start afresh, and a stop sequence drops the end."""
    prefill = _prefill(prompt)
    if prefill and not text.lstrip().startswith(prefill.strip()):
        try:
            return read(prefill + text)
        except Unusable as unusable:
            if unusable.reason not in ("malformed", "truncated"):
                raise
    return read(text)


def _prefill(prompt: Prompt) -> str:
    """A last assistant turn that holds the work is what is judged, and not the judge's words."""
    if not prompt.messages or prompt.messages[-1]["role"] != "assistant":
        return ""
    turn = content_text(prompt.messages[-1])
    return "" if any(shown.text in turn for shown in prompt.shown) else turn
