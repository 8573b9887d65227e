"""What to tell a user whose judge's replies cannot be read."""

import re
from collections.abc import Iterator

from ..providers.provider import Reply
from ..study.rubric import Rubric, Scale
from .formats import read_choice, read_rating
from .nearby_words import with_plain_spaces
from .readings import Unusable
from .thinking import answer_of
from .tool_arguments import NOT_A_VERDICT

_NUMBER = r"-?\d+(?:\.\d+)?"
_WINNER = r"[ABC123]|first|second|tie"
_LABEL = r"(?<!\w)(?P<label>[^\W\d]\w{0,30})[*_\"']{0,3} ?[:：=>\[(→]"
_OUT_OF = re.compile(r"(?i)(?:\d ?/ ?|\d out of |\bmax(?:imum)?:? )(\d{1,4})\b")
_RANGE = re.compile(r"(?im)\d ?(?:-|–|to|or) ?\d+\W*$")
_SCORE_WORD = re.compile(r"(?i)score|rating|grade|verdict|winner")
_MOST_TRIES = 20  # each one reads the reply again

_SCALE = "Give jb.Rubric(scale=) the scale that your prompt asks for."
_TOKEN_LIMIT = "Raise the token limit in params=; a model's thinking counts against it."


def suggest_parse(reply: Reply, rubric: Rubric, asks: str) -> str:
    """A `parse=` that reads this reply, or else the likely cause. It may hold a word of the reply."""
    if reply.unusable == "refused":
        return "The model or its provider refused to answer, so no parse= can help."
    text = reply.value if isinstance(reply.value, str) else reply.text
    try:
        answer = answer_of(text)
    except Unusable:
        return f"The reply ends inside its thinking. {_TOKEN_LIMIT}"
    if reply.unusable == "truncated":
        return f"The reply stopped at its token limit before a whole verdict. {_TOKEN_LIMIT}"
    if reply.value is not None and not isinstance(reply.value, str):
        return f"The function must return {_wanted(rubric, asks)}."
    if not answer and not reply.tool_calls:
        return f"The reply is empty. {_TOKEN_LIMIT}"
    if asks not in ("rating", "choice"):
        return "The reply is not in the form that was asked for. Try a model that follows a JSON schema."
    said = with_plain_spaces("\n".join([answer, *(call.arguments for call in reply.tool_calls)]).strip())
    return _for_a_verdict(reply, text, said, rubric, asks)


def _for_a_verdict(reply: Reply, text: str, said: str, rubric: Rubric, asks: str) -> str:
    scale = rubric.scale
    tops = {int(top) for top in _OUT_OF.findall(said)}
    if asks == "rating" and not scale.grades and len(tops) == 1 and scale.high not in tops:
        top = tops.pop()
        return f"The reply seems to score out of {top}, but the scale is {_described(scale)}. {_SCALE}"
    for pattern in list(dict.fromkeys(_patterns(said, rubric, asks)))[:_MOST_TRIES]:
        try:
            reading = _read(reply, text, pattern, rubric, asks)
        except Unusable as unusable:
            if unusable.reason == "out_of_range":
                return f"The reply's score is not on the rubric's scale, {_described(scale)}. {_SCALE}"
        else:
            return f'Try parse=r"{pattern}", which reads this reply as {reading}.'
    if reply.tool_calls:
        return (
            f"The reply is a tool call, and no argument holds {_wanted(rubric, asks)}. Check the scale, "
            "or give parse= a function of (text, reply) that reads reply.tool_calls."
        )
    return (
        f"The reply does not plainly hold {_wanted(rubric, asks)}. Check that the rubric's scale is the "
        "prompt's, or give parse= a function that finds the verdict in the text."
    )


def _patterns(said: str, rubric: Rubric, asks: str) -> Iterator[str]:
    """The likeliest first. None holds a quotation mark, so each can be pasted into r"..."."""
    if asks == "choice":
        value = _WINNER
    else:
        value = "|".join(map(_literal, sorted(rubric.scale.grades, key=len, reverse=True))) or _NUMBER
    flags, end = ("", "") if value == _NUMBER else ("(?i)", r"(?!\w)")
    if asks == "rating" and len(rubric.dimensions) > 1:
        groups = {name: re.sub(r"[\s-]+", "_", name) for name in rubric.dimensions}
        if all(map(str.isidentifier, groups.values())):
            each = (rf"{_literal(name)}\W+?(?P<{group}>{value}){end}" for name, group in groups.items())
            yield "(?i)" + "|".join(each)
            if value == _NUMBER and len(re.findall(_NUMBER, said)) == len(groups):
                yield r"\D+".join(f"(?P<{group}>{value})" for group in groups.values())
        return
    if _RANGE.search(said):  # a pattern would take one end of it
        return
    labels = re.finditer(rf"{flags}{_LABEL}\W{{0,8}}?(?:{value}){end}", said)
    last_first = [found["label"] for found in labels][::-1]
    for label in sorted(last_first, key=lambda label: not _SCORE_WORD.search(label)):
        if not NOT_A_VERDICT.search(label.lower()):
            yield rf"{flags}\b{label}\W+?({value}){end}"
    if asks == "rating" and not rubric.scale.grades:
        if not re.search(r"(?m)^2[.)] ", said):  # not a numbered list
            yield rf"^\W*?({value})"
        yield rf"({value})(?: ?/ ?| out of ){rubric.scale.high:g}\b"
        yield rf"({value})\W*$"
    else:  # with case, so that the word "a" is no verdict
        yield rf"^\W*({value})(?![\w ])"
        yield rf"\b({value})\W*$"


def _literal(name: str) -> str:
    return re.escape(name).replace("\\ ", " ").replace('"', r"\x22")


def _read(reply: Reply, text: str, pattern: str, rubric: Rubric, asks: str) -> str:
    if asks == "choice":
        winner = read_choice(text, calls=reply.tool_calls, parse=pattern).winner
        return "a tie" if winner == "tie" else f"a win for the {winner} work"
    names = {score: grade for grade, score in rubric.scale.grades.items()}
    scores = read_rating(text, rubric, calls=reply.tool_calls, parse=pattern).scores
    shown = {name: names.get(score, f"{score:g}") for name, score in scores.items()}
    return ", ".join(shown.values() if len(shown) == 1 else map(" ".join, shown.items()))


def _described(scale: Scale) -> str:
    return "/".join(scale.grades) or f"{scale.low:g} to {scale.high:g}"


def _wanted(rubric: Rubric, asks: str) -> str:
    if asks == "choice":
        return "a winner (first, second or tie)"
    each = f" for each of {', '.join(rubric.dimensions)}" if len(rubric.dimensions) > 1 else ""
    return f"one score ({_described(rubric.scale)}){each}"
