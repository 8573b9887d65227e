"""Removing a model's thinking, which servers without a reasoning parser leave in the reply."""

import re

from .readings import Unusable

_NAME = r"(?:\w{1,10}:)?(?:think(?:ing)?|thoughts?)"
_OPENING = (
    rf"<{_NAME}>|\[{_NAME}\]|◁think▷|<\|(?:begin_of_thought|start_thinking|think)\|>"
    r"|(?:<\|start\|>assistant)?<\|channel\|?>(?:analysis|thought)|here is my thought process:"
    r"|(?-i:\A(?:assistant)?analysis(?=[^\s:a-z_]| [A-Z]))"  # gpt-oss, with its special tokens dropped
)
_CLOSING = (
    rf"</{_NAME}>|\[/{_NAME}\]|◁/think▷|<\|(?:end_of_thought|end_thinking|/think)\|>|<channel\|>"
    r"|<\|channel\|>final(?: ?<\|constrain\|>\w{1,10})?|(?-i:assistantfinal)|^here is my response:"
)
_TAG = re.compile(rf"(?im)(?P<opening>(?:^|(?<=[.!] ))[ \t]{{0,20}}(?:{_OPENING}))|{_CLOSING}|(?P<fence>```)")
_SIGNS = ("<", "[/", "[T", "[t", "◁", "assistantfinal", "Here is my")  # far quicker to look for than _TAG
_SPECIAL_TOKEN = re.compile(r"<\|\w{1,30}\|>")
_LOOK_BACK = 200


def answer_of(text: str) -> str:
    """What follows the thinking, which may be nothing."""
    answer = text.strip()
    if answer.startswith(("analysis", "assistant")) or any(sign in answer for sign in _SIGNS):
        answer = _SPECIAL_TOKEN.sub("", answer[_end_of_thinking(answer) :]).strip()
    return answer


def _end_of_thinking(text: str) -> int:
    """Some servers drop the opening tag, so a closing one is enough, unless the judge only quotes it."""
    end, thinking, fenced = 0, False, False
    for tag in _TAG.finditer(text):
        if tag["fence"]:
            fenced = not fenced
        elif thinking or not (fenced or _is_quoted(text, end, tag.start())):
            end, thinking, fenced = tag.end(), tag["opening"] is not None, False
    if thinking:
        raise Unusable("truncated")
    return end


def _is_quoted(text: str, start: int, position: int) -> bool:
    line = text[max(start, position - _LOOK_BACK) : position].rpartition("\n")[2]
    in_json_string = text.startswith("{", start) and line != "" and not line.endswith("}")
    is_open = line.count('"') % 2 or line.count("`") % 2 or line.count("“") > line.count("”")
    return bool(in_json_string or is_open or line.startswith(">"))
