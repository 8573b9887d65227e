"""One written score, checked against the scale."""

import math
import re
from decimal import Decimal
from functools import lru_cache
from numbers import Real

from ..study.rubric import NO_WORDS, YES_WORDS, Scale
from .nearby_words import ARROW, DECORATION, as_seen, sentence_after
from .readings import Unusable

_NUMBER = r"(?:\d{1,9}(?:\.\d{1,20})?|\.\d{1,20})(?!\d)"
_GAP = r"[*_`\"'\] \t]{0,6}"
SPAN = rf"(?P<low>-?{_NUMBER}) ?(?:-|–|to) ?(?P<high>{_NUMBER})"
_WRITTEN = re.compile(
    rf"(?P<number>[-−+]?(?:0,\d{{1,20}}|\d{{1,9}},5(?![\d,])|{_NUMBER}))(?P<percent> ?%)?[分点점]?"
    rf"(?:{_GAP}(?:points? |stars? )?\(?(?:/|out of(?: a possible)?|of) ?(?P<top>{_NUMBER})\)?"
    rf"|{_GAP},? ?\(?on (?:an?|the) (?:scale (?:of|from) )?{SPAN}(?: scale)?\)?)?",
    re.IGNORECASE,
)
# A range, a list, a sum or a doubt: 7-8, 7 or 8, 7, 8, 3 + 4, 7+, 7?, 8 -> 6
_SECOND_NUMBER = re.compile(
    rf"(?i)[+?]|{_GAP}(?:{ARROW}|[-–—~,./:+=x×]|,? ?(?:to|or|and)(?: maybe| perhaps)?(?: an?)?)?"
    r"[ *\[]{0,4}\d"
)
_ALTERNATIVE = re.compile(rf"(?i){_GAP}(?:(?P<either>{ARROW}|/|or)|[-–|,]|to|and)[ *\[]{{0,4}}")
# What may follow a score. Any other word makes it part of a sentence: "A good answer", "3 errors".
_ENDS = (
    r"\s*+$|[ \t]*+[^\w \t]|_++(?!\w)|[ \t]++(?:because|since|as|due|given|based|with|overall"
    r"|in (?:my|total)|for (?:this|that|these|the (?:response|answer)))\b"
)
_GRADE_ENDS = re.compile(rf"{_ENDS}|[ \t]++for\b")
_NUMBER_ENDS = re.compile(
    rf"{_ENDS}|[ \t]++(?:and|points?|stars?|rating|score|[A-Z][a-z]*|[io]n (?:an?|the) [\w -]{{0,20}}scale)\b"
)
# "9 points for style" scores one part.
_OF_A_PART = re.compile(rf"{_GAP}(?:point|star)s? (?:for|on|in) (?!(?:an?|the|this|that|total)\b)")
_SCALE_NOTE = re.compile(
    rf"(?i)(?:scale|range)(?: of| from| is)?:? {SPAN}"
    r"|(?:(?<!\d )out of|\bmax(?:imum)?\.?(?: possible)?(?: score| points)?(?: of| is)?|满分)[:= ]{0,3}"
    rf"(?P<top>{_NUMBER})(?! (?!point|star)[a-z]{{2,}}s\b)"  # but not "the max of 100 words"
    r"|(?<![\d.])(?P<best>\d{1,9})"
    r"(?:(?:[- ]point|[- ]star)? scale| (?:is|being|=) (?:the )?(?:best|highest|max))"
)
_REMARK = re.compile(r"\.?\s{1,2}\([^()\n]{1,60}\)(?![ ,])")
_SPELLED = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_SPELLED_NUMBER = re.compile(rf"(?ai)\b(?:{'|'.join(_SPELLED)})\b")
# "a 6", "to 3" and "6/10", but not "step 3", "a 6-line poem" or "3 flaws".
_MENTIONED = re.compile(
    rf"(?i)(?:(?:^|[:=(—]|\b(?:an?|to|at|is|be|it|that|say|meant?|actually|rather|solid"
    rf"|(?:score|rating) of) )[ *\[]*+|(?<![\d./])(?={_NUMBER}(?:/| out of )))"
    rf"(?P<number>{_NUMBER})(?:(?:/| out of )\d++)?+"
    rf"(?![-%/]|\.\d)(?:{_ENDS}| (?:for|instead|now|at|after|out of)\b)"
)
_SHORT_NOTE = re.compile(rf"{_GAP}[(\[]((?:[^\s()\[\]]{{1,20}}+ ?){{1,4}})[)\]]")
TICKS, CROSSES = "✅✔✓☑🟢👍", "❌✖✗✘❎🔴👎🚫⛔⚠"


def score_of(value: object, scale: Scale) -> float:
    """A number, a bool, a grade, or text that holds nothing but one of them."""
    if isinstance(value, str):
        text = as_seen(value).strip().lstrip(DECORATION)
        found = score_at(text, 0, scale)
        if found is None:
            raise Unusable("malformed")
        return found[0]
    if type(value).__name__ in ("bool", "bool_"):  # NumPy's too
        if scale.graded:
            raise Unusable("ambiguous")
        return scale.high if value else scale.low
    if not isinstance(value, Real | Decimal):
        raise Unusable("malformed")
    return _within(value, scale)


def _within(number: Real | Decimal | float, scale: Scale) -> float:
    try:
        score = float(number)
    except (OverflowError, ValueError):
        raise Unusable("out_of_range") from None
    if math.isnan(score):
        raise Unusable("malformed")
    if not scale.low <= score <= scale.high:
        raise Unusable("out_of_range")
    steps = list(scale.grades.values())
    # The ranks that stand for three or more grades are ours: the judge's 3 need not be our 3.
    if steps and (score not in steps or (scale.graded and steps == list(range(len(steps))))):
        raise Unusable("out_of_range")
    return score


def score_at(text: str, start: int, scale: Scale, *, synonyms: bool = True) -> tuple[float, int] | None:
    """The score written at `start`, and where it ends. None where no score starts there."""
    if scale.grades:
        pattern, grades = grade_words(tuple(scale.grades.items()), synonyms)
        if grade := pattern.match(text, start):
            name = grade["name"].casefold()
            if _is_in_doubt(grade) or (grades.get(name) == scale.high and grade[0][0] in CROSSES):
                raise Unusable("ambiguous")
            if name not in grades:
                raise Unusable("out_of_range")
            return grades[name], grade.end()
    written = _WRITTEN.match(text, start)
    if written is None:
        return None
    end, number = written.end(), float(written["number"].replace(",", ".").replace("−", "-"))
    if _SECOND_NUMBER.match(text, end) or _OF_A_PART.match(text, end) or not _NUMBER_ENDS.match(text, end):
        raise Unusable("ambiguous")
    top = "100" if written["percent"] else written["top"] or written["high"]
    check_scale(scale, written["low"], top)
    if top is None:
        remark = _REMARK.match(text, end)
        check_scale_notes(scale, remark[0] if remark else sentence_after(text, end))
        _check_short_note(scale, text, end, number)
    return _within(number, scale), end


def _is_in_doubt(grade: re.Match[str]) -> bool:
    """As in "pass?", "pass/fail", "B to C" and "A good answer"."""
    text, end = grade.string, grade.end()
    joined = _ALTERNATIVE.match(text, end)
    second = joined and grade.re.match(text, joined.end())
    if joined and second and (joined["either"] or _GRADE_ENDS.match(text, second.end())):
        return True
    return text.startswith("?", end) or not _GRADE_ENDS.match(text, end)


def mentioned_in(clause: str, scale: Scale) -> list[float]:
    """The scores that a clause may be giving. This is enough to doubt a verdict, but not to be one."""
    if scale.grades:
        pattern, grades = grade_words(tuple(scale.grades.items()), False)
        said = (each for each in pattern.finditer(clause) if not clause[: each.start()][-1:].isalnum())
        names = (each["name"].casefold() for each in said if _GRADE_ENDS.match(clause, each.end()))
        return [grades[name] for name in names if name in grades]
    numbers = (float(each["number"]) for each in _MENTIONED.finditer(_in_digits(clause)))
    return [number for number in numbers if scale.low <= number <= scale.high]


def _in_digits(text: str) -> str:
    return _SPELLED_NUMBER.sub(lambda word: str(_SPELLED.index(word[0].lower())), text)


def check_scale_notes(scale: Scale, sentence: str) -> None:
    for note in _SCALE_NOTE.finditer(_in_digits(sentence)):
        check_scale(scale, note["low"], note["high"] or note["top"] or note["best"])


def _check_short_note(scale: Scale, text: str, position: int, score: float) -> None:
    """In any language, a number in brackets after a score may be the end of another scale."""
    if note := _SHORT_NOTE.match(text, position):
        numbers = set(map(float, re.findall(_NUMBER, note[1])))
        if numbers - {abs(score), abs(scale.low), scale.high} or (
            len(numbers) > 1 and max(numbers) != scale.high
        ):
            raise Unusable("ambiguous")


def check_scale(scale: Scale, low: str | None, high: str | float | None) -> None:
    """7/10 says nothing certain about a scale from 1 to 5."""
    if (low is not None and float(low) != scale.low) or (high is not None and float(high) != scale.high):
        raise Unusable("ambiguous")


@lru_cache(maxsize=64)
def grade_words(
    scale: tuple[tuple[str, float], ...], synonyms: bool
) -> tuple[re.Pattern[str], dict[str, float]]:
    grades = {as_seen(name).casefold(): value for name, value in scale}
    names = [re.escape(name) for name in grades]
    if synonyms and len(scale) == 2 and scale[1][0].casefold() in YES_WORDS:
        low, high = scale[0][1], scale[1][1]
        grades = {
            "n": low,
            "y": high,
            **dict.fromkeys(NO_WORDS, low),
            **dict.fromkeys(YES_WORDS, high),
            **grades,
        }
        names += [*YES_WORDS, *NO_WORDS, r"[yn](?=\W{0,4}\Z)"]  # not the N of "N/A"
    name = rf"(?P<name>(?:{'|'.join(sorted(names, key=len, reverse=True))})(?:[+−–-](?![^\W_]))?)(?![^\W_])"
    return re.compile(
        rf"(?i)(?:[{TICKS}{CROSSES}][ *]{{0,4}})??{name}(?:[ *]{{0,4}}[{TICKS}{CROSSES}]\Z)?"
    ), grades
