"""The places in a judge's prose that say which of two works it chose."""

import re
from collections.abc import Iterator
from typing import Literal

from .afterthoughts import afterthoughts
from .nearby_words import (
    ARROW,
    DECORATION,
    MARKER,
    OBJECT,
    OPENING,
    THEREFORE,
    as_seen,
    find_all,
    first_line,
    is_closing,
    is_hedged,
    is_own_working,
    is_reported,
    is_unqualified,
    last_line,
    sentence_after,
    sentence_before,
    withholds,
)
from .stated_verdicts import Force, Stated, verdict_of

Winner = Literal["first", "second", "tie"]
Pick = Stated[Winner]

WINNERS: dict[str, Winner] = {
    **dict.fromkeys(("a", "1", "first"), "first"),
    **dict.fromkeys(("b", "2", "second"), "second"),
    **dict.fromkeys(("c", "3", "tie", "draw", "equal"), "tie"),
}
_WORK = "assistant|response|answer|option|model|output|candidate|submission|work|solution|summary"
_A_WORK = rf"(?:(?:{_WORK})[ _]?\(?)"
_NAMED = (
    rf"(?:the |a (?=tie|draw))?(?P<noun>{_A_WORK})?"
    rf"(?P<winner>[abc123]|first|second|tie|draw|equal)(?![^\W_])\)?"
    rf"(?:[\]*]{{0,2}} ?(?P<sign>>>?|<<?|==?) ?[\[*]{{0,2}}{_A_WORK}?(?P<rival>[ab12])(?![^\W_])\)?)?"
    rf"(?:(?:['’]s)? (?:{_WORK}|one)\b)?"
)
_BETTER = (
    r"[*_]{0,2} (?:wins|(?:is|was|(?:has )?performed) (?:the )?"
    r"(?:(?:slight|clear|significant|marginal|definite)ly |much |far )?"
    rf"(?:better|superior|preferred|winner)(?: (?:{_WORK}|one|choice))?)"
)
_ONLY = re.compile(rf"(?i){_NAMED}(?: wins| is better)?")
_ENDS = re.compile(rf"(?i)\s*+$|[ \t]*+[^\w \t]|_| (?:as|because|since|for|due|over)\b|{_BETTER}")
_IN_DOUBT = re.compile(
    rf"(?i)[?]|[.,/-]\d|[*_\] ]{{0,4}}(?:{ARROW}|[/|&<>=]{{1,2}}|or|and) ?{OPENING}{_NAMED}"
    r"|[*_]{0,2} is(?:n| not| worse)"
)

_MARKED = re.compile(rf"(?i){MARKER}(?:{_NAMED})?")
_LABELLED = re.compile(
    rf"(?i)(?<![^\W_])(?P<label>winner|verdict|choice|decision|preference|label|final answer"
    rf"|(?:preferred|better|best)(?: (?:{_WORK}))?)[*_\"']{{0,3}} ?[:=][*_]{{0,3}}\s{{0,8}}+"
    rf"{OPENING}(?:{_NAMED})?"
)
_FIRST_PERSON = re.compile(
    rf"(?i)\b(?:I(?:['’]d| would| will)? (?:recommend )?(?:choose|choosing|pick|select|prefer)"
    rf"|(?:(?:my|my final|the final) (?:choice|verdict|decision)|the (?:winner|better (?:{_WORK}))) is:?)"
    rf"\s{{1,8}}+{OPENING}{_NAMED}"
)
_RANKING = re.compile(rf"(?i)(?<!\w)(?={_A_WORK}[ab12][)\]*]{{0,3}} ?[<>=]){_NAMED}")
_BEFORE_RANKING = re.compile(r"(?i)\b(?:order(?:ing)?|rank(?:ing|ed)?)\b")
_THE_ANSWER = re.compile(
    rf"(?i)\b(?:the|my) (?:final )?answer is:?\s{{1,4}}\[?{_NAMED}(?=\]?[.,]?(?: as |\s*+$))"
)
_BOTH_EQUAL = re.compile(rf"(?i)\b(?:the two|both) (?:{_WORK})s are (?:equivalent|equally good|tied)\b")
_ONE_BETTER = re.compile(
    rf"(?i)\b{_NAMED}{_BETTER}"
    rf"(?: (?:than|to) (?:the )?{_A_WORK}?(?:[ab12]|first|second|other)\)?(?:['’]s)?(?: (?:{_WORK}|one))?)?"
    r"(?=[*_]{0,2}(?:[.!\n]|$|,? (?:overall|because|as|since|in this)\b))"
)
_LEAD_IN = re.compile(
    rf"(?i)(?:.*, (?=so |therefore|thus))?\W*+(?:(?:{THEREFORE}|all in all|on balance),? "
    r"|(?:based on|given|considering|taking|(?:on|for) th(?:is|at|ese|ose))\b(?:(?!alone|only)[^,])*+, )*+"
    r"(?:I (?:would say|think|believe|conclude) (?:that )?)?[*_\[]*"
)
_TURNS = re.compile(r"(?i)\b(?:but|however|although|while)\b")
_THINKS_AGAIN = re.compile(r"(?i)\A\W*(?:but|however)\b|\b(?:on closer|actually,)")
# A work by name or place. An "A" before a word that is no verb is the article.
_MENTION = (
    rf"(?i:{_A_WORK}(?P<named>[ab12])|(?P<place>first|second|tie))\b"
    r"|\b(?!A [a-z]*[a-rt-z]\b)(?P<letter>[AB])\b"
)
_FAVOURED = re.compile(rf"\b(?:{_MENTION})(?:(?: one)?(?P<better>{_BETTER})(?! (?:at|in|on|for) )|\W*$)")
_NAMES_NEXT = re.compile(r"(?i)(?:^|:|\b(?:that|it|it is|it['’]s|it to|with|meant?|actually))\W*\Z")
_HEADING = re.compile(r"(?i)[*_#(\[ ]{0,6}(?P<winner>[ab]|tie)[*_)\]]{0,3}(?::| [-–—])[*_]{0,2}\s")
_MARK = r"(\d{1,3}(?:\.\d{1,3})?)"
_PAIR_OF_MARKS = re.compile(rf"{_MARK}[ ,] ?{_MARK}")
_OWN_MARK = re.compile(
    rf"(?im)^[\d.*\- ]{{0,5}}(?:{_WORK}) ([ab12])(?:['’]s)?(?: score)?\**: ?{_MARK}(/\d{{1,3}}) *$"
)


def winner_of(value: object) -> Winner | None:
    """The winner that a value names, with nothing else in it."""
    only = _ONLY.fullmatch(as_seen(str(value)).strip().strip(DECORATION + "#.!"))
    return _winner(only) if only else None


def winner_in(text: str) -> Winner | None:
    places = (_marked, _labelled, _first_person, _ranked, _opening, _closing, _concluded)
    picks = [pick for place in places for pick in place(text)]
    if not any(pick.force != "aside" and pick.value for pick in picks):
        picks += _higher_mark(text)
    return verdict_of([*picks, *afterthoughts(text, favoured_in, picks)])


def favoured_in(clause: str) -> list[Winner]:
    """The works that a clause calls better, or ends on, as in "make that B"."""
    found = _FAVOURED.finditer(clause)
    return [
        _mentioned(said) for said in found if said["better"] or _NAMES_NEXT.search(clause, 0, said.start())
    ]


def _mentioned(said: re.Match[str]) -> Winner:
    return WINNERS[(said["named"] or said["place"] or said["letter"]).casefold()]


def _winner(named: re.Match[str]) -> Winner | None:
    parts = named.groupdict()
    winner = WINNERS[(parts.get("winner") or "tie").casefold()]
    if sign := parts.get("sign"):
        rival = WINNERS[parts["rival"].casefold()]
        if winner in (rival, "tie"):
            return None
        return winner if ">" in sign else rival if "<" in sign else "tie"
    is_a_third_work = winner == "tie" and parts.get("noun") and not parts["noun"].lower().startswith("option")
    return None if is_a_third_work else winner


def _pick(said: re.Match[str], force: Force) -> Pick:
    text, end = said.string, said.end()
    if said["winner"] and _IN_DOUBT.match(text, end):
        return Stated(end, force, fault="ambiguous")
    is_described = said[0].lower().startswith("winner") and text.startswith(" is ", end)
    is_named = said["winner"] and (is_described or _ENDS.match(text, end))
    return Stated(end, force, _winner(said) if is_named else None)


def _marked(text: str) -> Iterator[Pick]:
    for said in _MARKED.finditer(text):
        is_a_score = not said["winner"] and text[said.end() : said.end() + 1].isdigit()
        if not is_reported(text, said.start()) and not is_a_score:
            yield _pick(said, "mark")


def _labelled(text: str) -> Iterator[Pick]:
    for said in find_all(_LABELLED, text, ":|="):
        start, label = said.start(), said["label"].lower()
        if is_reported(text, start) or not is_unqualified(text, start) or text.startswith(OBJECT, said.end()):
            continue
        if label == "final answer" and said["winner"] and not (said["noun"] or said["sign"]):
            if is_closing(text, said.end()) and _may_name_a_work(said["winner"], text, start):
                yield _pick(said, "weak")
            continue
        pick = _pick(said, "firm")
        is_decisive = (
            label in ("winner", "verdict") or "final" in text[max(0, start - 8) : said.end()].lower()
        )
        if pick.value or pick.fault or is_decisive or withholds(text, said.end()):
            yield pick


def _first_person(text: str) -> Iterator[Pick]:
    for said in find_all(
        _FIRST_PERSON, text, "choos|pick|select|prefer|choice|verdict|decision|winner|better"
    ):
        if not is_hedged(text, said.start(), said.end()) and not is_reported(text, said.start()):
            pick = _pick(said, "firm")
            if pick.value or pick.fault:
                yield pick


def _ranked(text: str) -> Iterator[Pick]:
    """`Assistant 2 > Assistant 1`. The works must be named, since sums use bare letters and numbers."""
    for said in find_all(_RANKING, text, "<|>|="):
        if said["sign"] and not is_reported(text, said.start()):
            before = sentence_before(text, said.start())
            is_overall = _BEFORE_RANKING.search(before) or _LEAD_IN.fullmatch(before.replace(":", ","))
            is_whole = not re.match(r" (?:for|in|on)\b", text[said.end() : said.end() + 5])
            yield _pick(said, "firm" if is_overall and is_whole else "aside")


def _may_name_a_work(value: str, text: str, position: int) -> bool:
    """Not where it is the judge's own answer to the task, or where the works go by other names."""
    near = text[max(0, position - 300) : position + 300]
    other_names = "[AB]" if value.isdigit() else "[12]"
    is_renamed = len(value) == 1 and re.search(rf"(?i:{_WORK}) {other_names}\b", near)
    return not (is_renamed or is_own_working(text, position))


def _opening(text: str) -> Iterator[Pick]:
    """An opening "A" or "A:" may be a heading, if the reply goes on to the other work."""
    line = first_line(text).strip(DECORATION + "#.")
    heading = _HEADING.match(text)
    value = heading["winner"] if heading else line
    winner = winner_of(value)
    if winner is None:
        return
    if not heading and "\n" not in text:
        yield Stated(0, "firm", winner)
    elif (heading or len(value) == 1) and _may_name_a_work(value, text, 0):
        rival = {"a": "B", "b": "A", "1": "2", "2": "1"}.get(value.lower(), "A")
        rivals_name = rf"(?i:(?:{_WORK}) )?" if heading else ""
        rivals_heading = rf"(?m)(?:^|[.;,] )[*_#(\[ ]{{0,6}}{rivals_name}{rival}[*_)\]]{{0,3}}"
        if re.search(rivals_heading + r"(?::| [-–—]|\.\s|\.?$)", text):
            yield Stated(0, "aside" if heading else "opening", fault="ambiguous")
        else:
            yield Stated(0, "aside" if heading and _is_a_review(text, winner) else "opening", winner)


def _is_a_review(text: str, work: Winner) -> bool:
    """Whether the words after "A:" find fault with that work, or turn to the other."""
    if re.search(r"(?i)\b(?:worse|weaker|inferior|too)\b", sentence_after(text, 3)):
        return True
    mentions = re.finditer(rf"\b(?P<beaten>(?:than|[uU]nlike|over) (?:the )?)?(?:{_MENTION})", text)
    names_another = any(_mentioned(said) != work and not said["beaten"] for said in mentions)
    return work != "tie" and (
        names_another or bool(re.search(r"(?<!than )\b[Tt]he (?:other|latter)\b", text))
    )


def _closing(text: str) -> Iterator[Pick]:
    line = last_line(text)
    if winner := winner_of(line):
        yield Stated(len(text), "firm", winner)
    elif " " not in line and withholds(line, 0):
        yield Stated(len(text), "firm")
    elif (sentence := sentence_before(text, len(text))).startswith("[") and (winner := winner_of(sentence)):
        yield Stated(len(text), "weak", winner)


def _concluded(text: str) -> Iterator[Pick]:
    """Whole sentences such as "Output (a) is better", which decide only at either end of the reply."""
    last_paragraph = text.rfind("\n")
    for pattern, signs in (
        (_THE_ANSWER, "answer is"),
        (_BOTH_EQUAL, "are equ|are tied"),
        (_ONE_BETTER, "wins|better|superior|preferred|winner"),
    ):
        for said in find_all(pattern, text, signs):
            start, end = said.span()
            before, after = sentence_before(text, start), text[end : end + 400]
            if heading := _HEADING.match(before):
                before = before[heading.end() :]
            if not _LEAD_IN.fullmatch(before) or is_hedged(text, start, end):
                continue
            if pattern is _THE_ANSWER and not _may_name_a_work(said["winner"], text, start):
                continue
            opens = start == len(before) and not _THINKS_AGAIN.search(after)
            closes = (start > last_paragraph or is_closing(text, end)) and not _TURNS.search(after)
            if winner := _winner(said):
                yield Stated(end, "weak" if opens or closes else "aside", winner)


def _higher_mark(text: str) -> Iterator[Pick]:
    """A first line such as "7 8", or one "Assistant 1: 7/10" for each work."""
    marks = _OWN_MARK.findall(text)
    if pair := _PAIR_OF_MARKS.fullmatch(first_line(text)):
        first, second = map(float, pair.groups())
    elif [winner_of(name) for name, _, _ in marks] == ["first", "second"] and marks[0][2] == marks[1][2]:
        first, second = (float(mark) for _, mark, _ in marks)
    else:
        return
    yield Stated(0, "weak", "tie" if first == second else "first" if first > second else "second")
