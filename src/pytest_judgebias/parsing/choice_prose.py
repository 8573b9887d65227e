"""Which of two works a judge chose, in free text. As with scores, firm statements must agree."""

import re
from collections.abc import Iterator
from typing import Literal

from .readings import Unusable
from .reply_text import DECORATION, MARKER, OPENING, agreed, filled_lines, is_hedged, sentence_before

Winner = Literal["first", "second", "tie"]

_WINNERS: dict[str, Winner] = {
    **dict.fromkeys(("a", "1", "first", "a>b", "a>>b", "b<a"), "first"),
    **dict.fromkeys(("b", "2", "second", "b>a", "b>>a", "a<b"), "second"),
    **dict.fromkeys(("c", "3", "tie", "draw", "equal", "a=b", "b=a"), "tie"),
}
_WORK = "assistant|response|answer|option|model|output|candidate|submission|work|solution"
_NAMED = (
    rf"(?:the |a (?=tie|draw))?(?:(?:{_WORK})[ _]?\(?)?"
    rf"(?P<winner>[ab] ?(?:>>?|<|=) ?[ab]|[abc123]|first|second|tie|draw|equal)(?![^\W_])\)?"
    rf"(?:(?:['’]s)? (?:{_WORK}|one)\b)?"
)
_ONLY = re.compile(rf"(?i){_NAMED}(?: wins| is better)?")
_ENDS = re.compile(r"(?i)\s*+$|[ \t]*+[^\w \t]|_| (?:as|because|since|for|due|over|is|wins)\b")
_SECOND_CHOICE = re.compile(rf"(?i)[?]|[.,/-]\d|[*_\] ]{{0,4}}(?:/|\||or|and|&) ?{OPENING}{_NAMED}")

_MARKED = re.compile(MARKER + _NAMED, re.IGNORECASE)
_LABELLED = re.compile(
    rf"(?i)(?<![^\W_])(?:winner|verdict|choice|decision|preference|final answer|(?:preferred|better|best)"
    rf"(?: (?:{_WORK}))?)[*_\"']{{0,3}} ?[:=][*_]{{0,3}}\s{{0,8}}+{OPENING}{_NAMED}"
)
_FIRST_PERSON = re.compile(
    rf"(?i)\b(?:I(?:['’]d| would| will)? (?:recommend )?(?:choose|choosing|pick|select|prefer)"
    rf"|(?:my (?:final )?(?:choice|verdict)|the (?:winner|better (?:{_WORK}))) is:?)"
    rf"\s{{1,8}}+{OPENING}{_NAMED}"
)
# Weaker statements count only as a whole sentence of the closing paragraph.
_LEAD_IN = re.compile(
    r"(?i)\W*(?:(?:therefore|thus|so|hence|overall|in conclusion),? )?(?:I (?:would say|think) (?:that )?)?"
)
_CONCLUSION = re.compile(
    rf"(?i)\b(?:the|my) answer is:? {_NAMED}(?=[.,]?(?: as |\s*+$))"
    rf"|\b(?:the two|both) (?:{_WORK})s are (?:equivalent|equally good|tied)\b"
)
_BETTER = re.compile(
    rf"(?i)\b{_NAMED} (?:is|was|(?:has )?performed) (?:\w{{1,20}}ly |much )?(?:better|superior)"
    r"(?= than| to| overall|\.|$)"
)
_MARK = r"(\d{1,3}(?:\.\d{1,3})?)"
_PAIR_OF_MARKS = re.compile(rf"{_MARK}[ ,] ?{_MARK}")
_OWN_MARK = re.compile(
    rf"(?im)^[\d.*\- ]{{0,5}}(?:{_WORK}) ([ab12])(?:['’]s)?(?: score)?\**: ?{_MARK}(/\d{{1,3}}) *$"
)


def winner_of(value: object) -> Winner | None:
    """The winner that a value names, with nothing else in it."""
    only = _ONLY.fullmatch(str(value).strip().strip(DECORATION + "#.!"))
    return _winner(only) if only else None


def winner_in(text: str) -> Winner | None:
    lines = filled_lines(text)
    if not lines:
        return None
    firm = [*_stated(text, _MARKED), *_stated(text, _LABELLED), *_stated(text, _FIRST_PERSON)]
    # An opening "A" is a heading, not a verdict, if a "B" follows: then they disagree.
    letters = [line for line in lines if len(line.strip(DECORATION)) == 1]
    firm += filter(None, map(winner_of, [*(letters if letters[:1] == lines[:1] else ()), lines[-1]]))
    return agreed(firm or [*_concluded(lines[-1]), *_higher_mark(lines[0], text)])


def _winner(named: re.Match[str]) -> Winner:
    winner = _WINNERS.get((named["winner"] or "tie").casefold().replace(" ", ""))
    if winner is None:
        raise Unusable("malformed")
    return winner


def _stated(text: str, pattern: re.Pattern[str]) -> Iterator[Winner]:
    for said in pattern.finditer(text):
        if pattern is _FIRST_PERSON and is_hedged(text, said.start(), said.end()):
            continue
        if _SECOND_CHOICE.match(text, said.end()) or re.match(
            r" is(?:n| not| worse)", text[said.end() : said.end() + 9]
        ):
            raise Unusable("ambiguous")
        if _ENDS.match(text, said.end()):
            yield _winner(said)


def _concluded(paragraph: str) -> Iterator[Winner]:
    for pattern in (_CONCLUSION, _BETTER):
        for said in pattern.finditer(paragraph):
            goes_on = re.search(
                r"(?i)\b(?:but|however|although|while)\b", paragraph[said.end() : said.end() + 400]
            )
            whole = _LEAD_IN.fullmatch(sentence_before(paragraph, said.start()))
            if whole and not goes_on and not is_hedged(paragraph, said.start(), said.end()):
                yield _winner(said)


def _higher_mark(first_line: str, text: str) -> Iterator[Winner]:
    """A first line such as "7 8", or one "Assistant 1: 7/10" for each work."""
    marks = _OWN_MARK.findall(text)
    if pair := _PAIR_OF_MARKS.fullmatch(first_line):
        first, second = map(float, pair.groups())
    elif [winner_of(name) for name, _, _ in marks] == ["first", "second"] and marks[0][2] == marks[1][2]:
        first, second = (float(mark) for _, mark, _ in marks)
    else:
        return
    yield "tie" if first == second else "first" if first > second else "second"
