"""Verdicts in tool calls. Arguments are read as JSON, or else by being the only one that can be a verdict.

The latter needs a tool that is named for giving a verdict, such as `submit_grade`. `{"hallucinated": true}`
needs a `parse=`, since only the user knows which end is meant. Several calls, and any verdict in the text,
must agree.
"""

import re
from collections.abc import Iterator, Sequence

from ..providers.messages import ToolCall
from ..study.rubric import Rubric, Scale
from .choice_json import choice_from_value, keyed_winners
from .choice_prose import Winner
from .json_objects import JsonObject, explanation_in, key_of, object_of, whole_object
from .readings import Rating
from .score_json import is_a_grade, rating_in
from .score_values import score_of

_VERDICT_TOOL = re.compile(
    r"rat(?:e|ing)|scor|grad|eval|judg|verdict|assess|review|classif|label|submit|record|report|respon|result"
    r"|answer|output|feedback|choose|choice|select|pick|prefer|compar|winner|decide|decision|extract|json"
)
NOT_A_VERDICT = re.compile(
    r"confiden|certain|probab|reference|expected|previous|threshold|weight|count|^num|^(?:max|min)|length|index"
    r"|^id$|(?:item|case|question|sample|target|trace)id$|error|issue|mistake|violation|penalt|severity"
    r"|step|turn|line|worse|worst|loser|reject"
)
# True is the top of the scale under these names. Under "hallucinated" or "toxic" it may be either end.
_PRAISE = re.compile(
    r"(?:is|was)?(?:valid|ok|good|acceptable|accepted|approved|accurate|relevant|grounded|faithful|helpful"
    r"|supported|success(?:ful)?|satisfied|value|answer|decision|outcome|judge?ment|meets\w+|\w+met)"
)


def called_ratings(calls: Sequence[ToolCall], rubric: Rubric) -> Iterator[Rating | None]:
    if len(rubric.dimensions) > 1:  # each may have a call of its own
        yield rating_in({"calls": [_arguments(call) for call in calls]}, rubric)
        return
    scale = rubric.scale
    for call in calls:
        arguments = _arguments(call)
        rating = rating_in(arguments, rubric)
        values = [each for each in _candidates(call, arguments) if scale.grades or _is_a_number(each[1])]
        if rating is None and len(values) == 1 and _has_one_meaning(*values[0], scale):
            rating = Rating(dict.fromkeys(rubric.dimensions, score_of(values[0][1], scale)))
        yield rating


def called_winners(calls: Sequence[ToolCall]) -> Iterator[Winner]:
    for call in calls:
        arguments = _arguments(call)
        winners = list(keyed_winners(arguments))
        # A number under an unknown name may count from 0, or be a score.
        words = [value for _, value in _candidates(call, arguments) if not _is_a_number(value)]
        yield from winners or map(choice_from_value, words if len(words) == 1 else ())


def called_explanation(calls: Sequence[ToolCall]) -> str:
    return next(filter(None, (explanation_in(whole_object(call.arguments) or {}) for call in calls)), "")


def _arguments(call: ToolCall) -> JsonObject:
    return object_of(call.arguments) if call.arguments.strip() else {}


def _candidates(call: ToolCall, arguments: JsonObject) -> list[tuple[str, object]]:
    """The names and values that could be a verdict, in a tool that is named for giving one."""
    if not _VERDICT_TOOL.search(call.name.lower()):
        return []
    return [
        (key_of(name), value)
        for name, value in arguments.items()
        if isinstance(value, int | float) or (isinstance(value, str) and 0 < len(value.split()) <= 3)
        if not NOT_A_VERDICT.search(key_of(name)) and not explanation_in({name: value})
    ]


def _is_a_number(value: object) -> bool:
    return str(value).lstrip("-")[:1].isdigit()


def _has_one_meaning(name: str, value: object, scale: Scale) -> bool:
    """Whether a value means the same on this scale, whatever the argument's name asks."""
    if not scale.grades or is_a_grade(value, scale):
        return True
    best = key_of(list(scale.grades)[-1])
    return best in ("yes", "true", name.removeprefix("is")) or bool(_PRAISE.fullmatch(name))
