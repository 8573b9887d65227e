"""Scores in free text.

A firm statement is marked (`[[7]]`), labelled (`Score: 7`), in the first person, or alone on the first
or last line. All firm statements must agree. Without one, a mention ("earning a rating of 7") will do.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from ..study.rubric import Scale
from .readings import Unusable
from .reply_text import DECORATION, MARKER, OPENING, agreed, filled_lines, is_hedged, sentence_before
from .score_values import SPAN, check_scale, score_at

_NOUNS = "score|rating|grade"
_TO_VALUE = rf"(?P<gap>[*_ \t]{{0,8}}+(?:\r?\n\s{{0,8}}+)?){OPENING}"
_RANGE_NOTE = rf"(?:[*_]{{0,2}} ?[(\[](?:{SPAN}|(?:out of |/)(?P<top>\d{{1,9}})|[^\d()\n]{{1,30}})[)\]])?"
_WORK = r"(?:(?:the|this) (?:[\w'’]{1,20} ){0,2}?(?:response|answer|reply|output|text|work)|it|this)"
_ARTICLE = r"(?:an? (?:solid |perfect |strong )?(?=[\d*_\"'\[]|(?-i:[A-Z])))?"

_MARKED = re.compile(MARKER, re.IGNORECASE)
_FIRST_PERSON = re.compile(
    rf"(?i)\bI(?:['’]d|['’]ll| would| will)?(?: therefore)? (?:rate|score|grade|give|assign|award) {_WORK} "
    rf"(?:as |at |with )?(?:(?:an?|the) (?:overall |final )?(?:{_NOUNS}) of )?{_ARTICLE}{OPENING}"
)
_MENTION = re.compile(
    rf"(?i)\b(?:(?:{_NOUNS})(?: (?:for|of) (?:this|the) [\w'’]{{1,20}}(?: \w{{1,20}})??)?"
    rf" (?:of|is(?: \w{{1,20}}ly)?|would be)|(?:is|be) (?:rated|scored|graded)(?: as| at)?"
    rf"|{_WORK} (?:deserves|earns|merits|scores)):? {_ARTICLE}{OPENING}"
)
_LAST_WORD = re.compile(r"([^\W\d_]{1,30}(?:['’]s)?|\d)[*_ ]{1,3}$")
_OWN = re.compile(r"(?i)overall|final|total|my|the|our|its|an?")
_ANOTHERS = re.compile(
    r"(?i)confidence|certainty|reference|previous|prior|original|example|possible|passing|perfect|credit"
    r"|max(?:imum)?|min(?:imum)?|highest|lowest|his|her|their|your|(?!assistant|response|answer)\w+['’]s"
)
_SUMMING_UP = re.compile(r"(?i)\b(?:overall|final|total|average)\b[\w *]{0,12}:")


@lru_cache(maxsize=256)
def _label(names: str) -> re.Pattern[str]:
    """`Name: `, `"name": `, `Name (1-10) = `, `<name>`, a table cell, or a heading above the value."""
    return re.compile(
        rf"(?i)(?<![^\W_])(?<!/)(?:{names})(?![^\W_]){_RANGE_NOTE}[*_`\"'\]]{{0,3}}"
        rf"(?P<sign>[ \t]{{0,3}}[:=：|>]| [-–—](?= )|(?=[ \t]{{0,3}}\r?\n)){_TO_VALUE}"
    )


def _names(dimension: str) -> str:
    return "[ _-]".join(map(re.escape, re.split(r"[\s_-]+", dimension.strip()))) + f"(?:[ _](?:{_NOUNS}))?"


def scores_in(text: str, dimensions: Sequence[str], scale: Scale) -> dict[str, float] | None:
    """None where the text lacks a dimension."""
    if len(dimensions) == 1:
        score = _single(text, dimensions[0], scale)
        return None if score is None else {dimensions[0]: score}
    labels = sorted(
        (label.start(), dimension, label)
        for dimension in dimensions
        for label in _label(_names(dimension)).finditer(text)
        if not _word_before(text, label.start()).isalpha()
    )
    found: dict[str, list[float]] = {dimension: [] for dimension in dimensions}
    ends = [start for start, _, _ in labels[1:]] + [len(text)]
    for (_, dimension, label), end in zip(labels, ends, strict=False):
        section = _SUMMING_UP.split(text[label.end() : end], maxsplit=1)[0]
        found[dimension] += [*_after_label(text, label, scale), *_labelled(section, _NOUNS, scale, firm=True)]
        found[dimension] += _marked(section, scale)
    scores = {dimension: score for dimension in dimensions if (score := agreed(found[dimension])) is not None}
    return scores if len(scores) == len(dimensions) else None


def _single(text: str, dimension: str, scale: Scale) -> float | None:
    names = f"{_names(dimension)}|{_NOUNS}|verdict"
    if scale.grades:
        names += "|result|judge?ment|decision" + ("" if scale.graded else "|pass/fail|pass(?:ed)?")
    firm = [
        *_marked(text, scale),
        *_labelled(text, names, scale, firm=True),
        *_overall(text, scale),
        *_phrased(text, _FIRST_PERSON, scale),
        *_alone(text, scale),
    ]
    return agreed(firm or [*_labelled(text, names, scale, firm=False), *_phrased(text, _MENTION, scale)])


def _word_before(text: str, position: int) -> str:
    word = _LAST_WORD.search(text[max(0, position - 40) : position])
    return word[1] if word else ""


def _marked(text: str, scale: Scale) -> Iterator[float]:
    for mark in _MARKED.finditer(text):
        if found := score_at(text, mark.end(), scale):
            yield found[0]


def _labelled(text: str, names: str, scale: Scale, *, firm: bool) -> Iterator[float]:
    """A bare label is firm. "Accuracy score" may be one part of several, and "Confidence score" is none."""
    for label in _label(names).finditer(text):
        word = _word_before(text, label.start())
        if not _ANOTHERS.fullmatch(word) and firm == (not word or bool(_OWN.fullmatch(word))):
            yield from _after_label(text, label, scale)


def _overall(text: str, scale: Scale) -> Iterator[float]:
    """`Overall:` opens a closing remark as often as a score."""
    for label in _label("overall").finditer(text):
        with suppress(Unusable):
            yield from _after_label(text, label, scale)


def _after_label(text: str, label: re.Match[str], scale: Scale) -> Iterator[float]:
    if not label["sign"] and sentence_before(text, label.start()).strip(DECORATION + "#").count(" ") > 1:
        return  # the end of a sentence, not a heading
    if "\n" in label["gap"]:  # "1." below a heading starts a list
        scores = list(_whole_line(text[label.end() : label.end() + 200].partition("\n")[0], scale))
    else:
        found = score_at(text, label.end(), scale)
        scores = [found[0]] if found else []
        if re.match(r"(?i)not\b", text[label.end() : label.end() + 4]) and scale.grades:
            raise Unusable("ambiguous")
    if scores:
        check_scale(scale, label["low"], label["top"] or label["high"])
    yield from scores


def _phrased(text: str, phrase: re.Pattern[str], scale: Scale) -> Iterator[float]:
    for said in phrase.finditer(text):
        if _ANOTHERS.fullmatch(_word_before(text, said.start())) or is_hedged(text, said.start(), said.end()):
            continue
        if found := score_at(text, said.end(), scale, synonyms=False):
            if stated := re.search(rf"(?i)scale (?:of|from) {SPAN}", sentence_before(text, said.start())):
                check_scale(scale, stated["low"], stated["high"])
            yield found[0]


def _alone(text: str, scale: Scale) -> Iterator[float]:
    """A score that is the first or last line, or opens the reply as in "7/10 - solid" and "PASS: because"."""
    lines = filled_lines(text)
    if not lines:
        return
    first = lines[0].lstrip(DECORATION + "#")
    yield from _whole_line(first, scale, synonyms=len(lines) == 1)
    if len(lines) > 1 and not lines[-2].endswith((":", "=")):
        yield from _whole_line(lines[-1], scale, synonyms=False)
    opening = re.match(r"([^\W\d]{2,30}|[\d.]{1,9}/\d{1,9})[*_]{0,2}(?:[.,:!]| [-–—])[*_]{0,2} (.*)", first)
    if opening and not re.match(r"(?i)\W*(?:yes|no|true|false)\W*$", opening[2]):
        yield from _whole_line(opening[1], scale, synonyms=False)


def _whole_line(line: str, scale: Scale, *, synonyms: bool = True) -> Iterator[float]:
    line = line.strip().lstrip(DECORATION + "#").rstrip(DECORATION + ".!")
    try:
        found = score_at(line, 0, scale, synonyms=synonyms)
    except Unusable:
        # Only a line that is all score can be a bad one; any other is a sentence.
        if re.fullmatch(r"(?:[-+−–\d.,/% ]|to|or|out of){1,30}", line):
            raise
        return
    if found and found[1] == len(line):
        yield found[0]
