"""What a judge adds after its verdict that takes the verdict back or sums up with another."""

import re
from collections.abc import Callable, Iterable, Iterator

from .stated_verdicts import Stated, T

_CLAUSE_OPENS = r"(?:^|(?<=[.,;:!?(…—–-]))[ *_#]{0,6}+(?:(?:but|no|oh|hmm|so),? ){0,2}"
_TAKES_BACK = (
    rf"{_CLAUSE_OPENS}(?:wait|hold on|hang on)(?= ?[^\w ]| no| actually)"
    r"|\b(?:(?:up)?on (?:reflection|second thoughts?)|scratch that|I take (?:that|it) back|I was wrong"
    r"|changed? my (?:mind|verdict|score|rating)|let me reconsider)\b"
)
# These open a remark on the work as often, so they count only with a value after them.
_CORRECTS = (
    r"actually|correction|corrected|revised|updated?|adjusted|amended|edit|sorry|oops|or rather|I meant?"
    r"|(?:up)?on closer|(?:down|up)grad\w+"
)
_SUMS_UP = (
    r"overall|all in all|in all|on balance|all things considered|in (?:conclusion|summary|sum)"
    r"|(?:as a|on the) whole"
)
_MOVES = r"lower|rais|reduc|increas|bump|drop|downgrad|upgrad|chang|revis|correct|adjust|mak|bring|switch"
_MAY_REVISE = (
    rf"{_CLAUSE_OPENS}(?:{_CORRECTS}|{_SUMS_UP})\b"
    r"|\b(?:it|this|answer|response) is (?=(?:an? )?[\d.]{1,4}(?:/| out of | overall))"
    rf"|\b(?<!^To )(?<![^I] would )(?<!could )(?:{_MOVES})\w{{0,3}} "
    r"(?:it|this|that|to|(?:my|the) (?:score|rating|grade|verdict))\b"
)
_CUE = re.compile(rf"(?im)(?P<takes_back>{_TAKES_BACK})|{_MAY_REVISE}")
_REST_OF_LINE = re.compile(r"\W{0,12}[^\n]{0,300}")
_CLAUSE_ENDS = re.compile(r"[,;.!] | (?:but|so) ")
_UNMEANT = re.compile(r"(?i)n['’]t\b|\b(?:not|never|if|unless|could|might|than|short of)\b")


def afterthoughts(
    text: str, values_in: Callable[[str], Iterable[T]], stated: Iterable[Stated[T]] = ()
) -> Iterator[Stated[T]]:
    """`values_in` finds the scores or winners that a clause names."""
    # The search is slow, and nothing before the last firm statement can count.
    start = max(
        (each.position for each in stated if each.force in ("mark", "firm") and each.value), default=0
    )
    for cue in _CUE.finditer(text, start):
        if cue["takes_back"]:
            yield Stated(cue.start(), "afterthought", fault="ambiguous")
        elif rest := _REST_OF_LINE.match(text, cue.end()):
            for clause in _CLAUSE_ENDS.split(cue[0] + rest[0]):
                if not _UNMEANT.search(clause):
                    yield from (Stated(cue.start(), "afterthought", value) for value in values_in(clause))
