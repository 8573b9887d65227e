"""The places in a judge's prose that state a score."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from ..study.rubric import Scale
from .afterthoughts import afterthoughts
from .nearby_words import (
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
    word_before,
)
from .readings import Unusable
from .score_values import CROSSES, SPAN, TICKS, check_scale, check_scale_notes, mentioned_in, score_at
from .stated_verdicts import Force, Stated, verdict_of

Score = Stated[float]

_NOUNS = "score|rating|grade"
_SUMMARIES = "evaluation|assessment|judgment|judgement"
_ALL_VALUE = re.compile(r"(?m)[\d.]{1,6}(?: ?/ ?| out of )\d|(?:\W )?[\w.]{1,20}\W{0,4}$")  # and not a remark
_TO_VALUE = rf"(?P<gap>[*_ \t]{{0,8}}+(?:\n\s{{0,8}}+)?){OPENING}"
_RANGE_NOTE = (
    rf"(?:[*_]{{0,2}} ?[(\[](?:{SPAN}|(?:out of |max:? |/)(?P<top>\d{{1,9}})|[^\d()\n]{{1,30}})[)\]])?"
)
_THE_WORK = r"(?:the|this) (?:[\w'’]{1,20} ){0,2}?(?:response|answer|reply|output|submission|text|work)"
_ARTICLE = r"(?:an? (?:solid |perfect |strong )?(?=[\d*_\"'\[]|(?-i:[A-Z])))?"
_A_SCORE_OF = rf"(?:(?:an?|the) (?:overall |final )?(?:{_NOUNS}) of )?{_ARTICLE}{OPENING}"

_MARKED = re.compile(MARKER, re.IGNORECASE)
_FIRST_PERSON = re.compile(
    r"(?i)\bI(?:['’]d|['’]ll| would| will)?(?: therefore)? (?:rate|score|grade|give|assign|award) "
    rf"(?:(?:{_THE_WORK}|it|this) (?:as |at |with )?|(?=an? )){_A_SCORE_OF}"
)
# Sentences that score this very work. "A film with a rating of 7" and "short of a score of 5" do not.
_OF_THE_WORK = re.compile(
    rf"(?i)\b(?:(?:{_THE_WORK}|(?P<vague>it|this)) (?:is (?:rated|scored|graded)(?: as| at)?"
    r"|deserves|earns|merits|gets|receives|scores)|(?P<result>, earning(?: it)?)"
    rf"|(?:my|the (?:assistant|response|answer)['’]s|(?P<bare>the)) (?:final |overall )?(?:{_NOUNS})"
    rf"(?: for (?:{_THE_WORK}|this conversation))? (?:is(?: \w{{1,20}}ly)?|would be)"
    rf"|(?P<boxed>the final answer is)(?=:? \[)):? (?:(?:{_NOUNS}): )?{_A_SCORE_OF}"
)
_ANOTHERS = re.compile(
    r"(?i)confidence|certainty|reference|previous|prior|original|example|possible|passing|perfect|credit"
    r"|initial|draft|sub|partial|max(?:imum)?|min(?:imum)?|highest|lowest|his|her|their|your"
    r"|(?!assistant|response|answer)\w+['’]s"
)
_UNMET = re.compile(r"(?i)\b(?:not|never|could|(?<!I )would(?! be)) (?:\w+ ){0,4}$")
_QUALIFIER = re.compile(r"\W*(?:[\w'’]+(?::| -)? ){1,2}[*_]*")
_NUMBERED_FIELD = re.compile(r":(?<!\d:)[*_ ]{0,4}\d")
_STARTS_SENTENCE = re.compile(rf"(?i)[\W\d]*(?:(?:{THEREFORE}|my|the|final|total|revised|updated)\W+)*")
_SUMMING_UP = re.compile(
    r"(?i)\b(?:overall|final|total|average)\b[\w *]{0,12}:|\n[#* ]*+overall[\w *]{0,12}\n"
)
_OVERALL = re.compile(r"(?im)^[#*\d. ]{0,9}+overall(?: \w{1,12})?\**(?::| *$)")
_HEADING = re.compile(r"(?m)^[#*\d. ]{0,9}+[^\W\d][^\d\n.:]{0,40}+[*: ]{0,5}\n")
_OF_THE_SCALE = re.compile(r"(?i)\bscale\b|\b(?:scor|rat|grad)(?:e[sd]?|ings?) [a-z ]{0,20}out of")
_OF_SOMETHING_ELSE = re.compile(
    r"(?i)\W*(?:the|this|its?)\b(?!.*\b(?:scor|rat|grad)(?:e[sd]?|ing)\b)(?! scale)"
)
_OPENS = re.compile(
    rf"(?P<value>(?:[{TICKS}{CROSSES}][ *]*+)?[^\W\d]{{2,30}}|\d[\d.]{{0,8}}?(?:/\d{{1,9}})?)"
    r"[*_\]]{0,2}(?P<sign>[.,:!]| ?[–—]| -)[*_]{0,2} "
    r"(?P<rest>\W{0,3}[^\W\d].*)"
)
_LIST_ITEM = re.compile(r"(?:\n|[.;] )[ *_#]{0,6}\d{1,3}[*_]{0,2}(?:[.:)]| [-–—])[*_]{0,2} \W{0,3}[^\W\d]")


@lru_cache(maxsize=256)
def _label(names: str) -> re.Pattern[str]:
    """`Name: `, `"name": `, `Name (1-10) = `, `Name (4/10):`, `<name>`, a table cell, or a heading."""
    return re.compile(
        rf"(?i)(?<![^\W_])(?<!/)(?P<name>{names})(?![^\W_]){_RANGE_NOTE}[*_`\"'\]]{{0,3}}"
        rf"(?P<sign>[ \t]{{0,3}}[:=|>]| [-–—](?= )|(?=[ \t]{{0,3}}\n)"
        rf"| ?\((?=[\d.]{{1,6}}/\d{{1,3}}\)\**(?::| [-–—]|\n|$))){_TO_VALUE}"
    )


@lru_cache(maxsize=256)
def _names(dimension: str) -> str:
    words = re.split(r"[\s_-]+", as_seen(dimension).strip())
    return "[ _-]".join(map(re.escape, words)) + f"(?:[ _](?:{_NOUNS}))?"


def scores_in(text: str, dimensions: Sequence[str], scale: Scale) -> dict[str, float] | None:
    """None where the text lacks a dimension."""
    _check_declared_scale(text, scale)
    values_in = partial(mentioned_in, scale=scale)
    if len(dimensions) == 1:
        stated = _without_parts(text, list(_single(text, dimensions[0], scale)))
        score = verdict_of([*stated, *afterthoughts(text, values_in, stated)])
        return None if score is None else {dimensions[0]: score}
    labels = sorted(
        (label.start(), dimension, label)
        for dimension in dimensions
        for label in _label(_names(dimension)).finditer(text)
        if is_unqualified(text, label.start()) or word_before(text, label.start()).isdigit()
        if not is_reported(text, label.start())
    )
    found: dict[str, list[Score]] = {dimension: [] for dimension in dimensions}
    ends = [start for start, _, _ in labels[1:]] + [len(text)]
    for (_, dimension, label), end in zip(labels, ends, strict=False):
        section = _SUMMING_UP.split(text[label.end() : end], maxsplit=1)[0]
        found[dimension] += _after_label(text, label, "firm", scale)
        found[dimension] += [
            replace(each, position=label.end() + each.position)
            for each in (
                *_labelled(section, _NOUNS, scale),
                *_marked(section, scale),
                *afterthoughts(section, values_in),
            )
            if each.force in ("firm", "mark", "afterthought")
        ]
    scores = {name: score for name in dimensions if (score := verdict_of(found[name])) is not None}
    return scores if len(scores) == len(dimensions) else None


def _check_declared_scale(text: str, scale: Scale) -> None:
    """Words such as "Using a 5-point scale" hold for the whole reply, unless it scores out of our top."""
    if scale.grades or f"/{scale.high:g}" in text:
        return
    for said in find_all(_OF_THE_SCALE, text, "scale|out of"):
        sentence = sentence_before(text, said.start()) + sentence_after(text, said.start())
        if not _OF_SOMETHING_ELSE.match(sentence):
            check_scale_notes(scale, sentence)


def _without_parts(text: str, stated: list[Score]) -> list[Score]:
    """Before an Overall section that has a score, scores under headings of their own are its parts."""
    overall = _OVERALL.search(text)
    if overall is None:
        return stated
    cut = overall.start()
    scored = {each.position for each in stated if each.force in ("firm", "mark") and _is_filled(each)}
    parts = {position for position in scored if position < cut}
    if scored == parts or _HEADING.search(text, overall.end(), min(scored - parts)):
        return stated
    are_headed = 1 < len(parts) <= len(_HEADING.findall(text, 0, cut))
    return [each for each in stated if each.position >= cut] if are_headed else stated


def _single(text: str, dimension: str, scale: Scale) -> Iterator[Score]:
    names = f"{_names(dimension)}|{_NOUNS}|verdict|label"
    if scale.grades:
        names += "|classification" + ("" if scale.graded else "|pass/fail|pass(?:ed)?")
    yield from _marked(text, scale)
    yield from _labelled(text, names, scale)
    yield from _loosely_labelled(text, scale)
    yield from _phrased(text, scale)
    yield from _opening(text, scale)
    yield from _closing(text, scale)


def _at(text: str, position: int, force: Force, scale: Scale, *, synonyms: bool = True) -> Score:
    try:
        found = score_at(text, position, scale, synonyms=synonyms)
        if found and not scale.grades:
            check_scale_notes(scale, sentence_before(text, position))
    except Unusable as unusable:
        return Stated(position, force, fault=unusable.reason)
    return Stated(position, force, found[0] if found else None)


def _is_filled(score: Score) -> bool:
    return score.value is not None or score.fault is not None


def _marked(text: str, scale: Scale) -> Iterator[Score]:
    for mark in _MARKED.finditer(text):
        if not is_reported(text, mark.start()):
            score = _at(text, mark.end(), "mark", scale)
            is_a_list = score.value is None and "," in text[mark.end() : mark.end() + 8].partition("]")[0]
            is_unmet = _UNMET.search(sentence_before(text, mark.start()))
            yield replace(score, force="aside") if is_a_list or is_unmet else score


def _labelled(text: str, names: str, scale: Scale) -> Iterator[Score]:
    """A bare label is firm. "Tone score" may be one part of several, and "Confidence score" is none."""
    has_one_field = len(_NUMBERED_FIELD.findall(text)) <= 1
    for label in _label(names).finditer(text):
        start = label.start()
        if _ANOTHERS.fullmatch(word_before(text, start)) or is_reported(text, start):
            continue
        before = sentence_before(text, start)
        if is_unqualified(text, start) and not _is_in_passing(label, before):
            yield from _after_label(text, label, "firm", scale)
        elif not _QUALIFIER.fullmatch(before):
            yield from _after_label(text, label, "aside", scale)
        elif has_one_field and (is_closing(text, label.end()) or before.lower().strip(" *#") == "quality"):
            # Beside a verdict this scores a part, so it is placed where it cannot overrule one.
            for score in filter(_is_filled, _after_label(text, label, "weak", scale)):
                yield replace(score, position=0)


def _is_in_passing(label: re.Match[str], before: str) -> bool:
    """An equation in the working, a remark in brackets, or a label under a condition."""
    if before.endswith(" (") and re.search(r"\) ?\w", sentence_after(label.string, label.end())):
        return True
    if "=" in label["sign"]:
        stands_out = label["name"][0].isupper() or label.start() == 0 or is_closing(label.string, label.end())
        return not (stands_out and _STARTS_SENTENCE.fullmatch(before))
    return bool(re.match(r"(?i)\W*(?:if|unless|at first|initially)\b", before))


def _loosely_labelled(text: str, scale: Scale) -> Iterator[Score]:
    """Labels that head a remark or a step of the working as often as a verdict."""
    signs = f"overall|final|{_SUMMARIES}" + ("|result|decision|answer" if scale.grades else "")
    names = f"final (?:answer|mark|result|decision)|(?:final|overall) (?:quality|{_SUMMARIES})|{signs}"
    for label in find_all(_label(names), text, signs):
        name = label["name"].lower()
        if not _STARTS_SENTENCE.fullmatch(sentence_before(text, label.start())):
            continue
        if name == "overall":
            yield from (score for score in _after_label(text, label, "firm", scale) if not score.fault)
        elif name.endswith(("quality", "evaluation", "assessment")) or ("judg" in name and not scale.grades):
            if _ALL_VALUE.match(text, label.end()):
                yield from (
                    each for each in _after_label(text, label, "firm", scale) if each.value is not None
                )
        elif scale.grades and name.endswith("answer"):  # which may be the judge's own answer to the task
            if is_closing(text, label.end()) and max(map(len, scale.grades)) > 2:
                scores = _after_label(text, label, "weak", scale)
                yield from (score for score in scores if name != "answer" or score.value is not None)
        elif scale.grades:
            stands_out = name != "result" or label.start() < 5 or is_closing(text, label.end())
            yield from _after_label(text, label, "firm" if stands_out else "aside", scale)
        elif name.startswith("final"):
            concludes = is_closing(text, label.end()) and not is_own_working(text, label.start())
            yield from _after_label(text, label, "weak" if concludes else "aside", scale)


def _after_label(text: str, label: re.Match[str], force: Force, scale: Scale) -> Iterator[Score]:
    position, before = label.end(), sentence_before(text, label.start())
    if not label["sign"] and before.strip(DECORATION + "#").count(" ") > 1:
        return  # the end of a sentence, not a heading
    if "(" in label["sign"] and not _STARTS_SENTENCE.fullmatch(before):
        return
    if "\n" in label["gap"]:  # "1." below a heading starts a list
        score = _whole(first_line(text[position : position + 200]), position, force, scale)
    else:
        score = _at(text, position, force, scale)
    if score.value is not None:
        try:
            check_scale(scale, label["low"], label["top"] or label["high"])
        except Unusable as unusable:
            score = Stated(position, force, fault=unusable.reason)
    elif scale.grades and re.match(r"(?i)not\b", text[position : position + 4]):
        score = Stated(position, force, fault="ambiguous")
    if _is_filled(score) or _promises_a_score(text, label, before, scale):
        yield score


def _promises_a_score(text: str, label: re.Match[str], before: str, scale: Scale) -> bool:
    """Whether other words after this label leave the verdict unknown. After `Overall:` they are a remark."""
    if text.startswith(OBJECT, label.end()):
        return False
    if not _STARTS_SENTENCE.fullmatch(before):
        return label["name"].isupper() and bool(label["sign"])
    if withholds(text, label.end()):
        return True
    name = label["name"].lower()
    if not label["sign"] and "final" not in before.lower():
        return False
    nouns = ("grade", "verdict", "label") if scale.grades else ("score", "rating")
    is_one_word = scale.grades and name != "overall" and " " not in sentence_after(text, label.end()).strip()
    return bool(name.endswith(nouns) or "final" in before.lower() or is_one_word)


def _phrased(text: str, scale: Scale) -> Iterator[Score]:
    scoring = (
        "rated|scor|grade|rating is|rating for|rating would|deserves|earn|merits|gets|receives|answer is"
    )
    for pattern, signs in ((_FIRST_PERSON, "i |i'|i’"), (_OF_THE_WORK, scoring)):
        for said in find_all(pattern, text, signs):
            if is_hedged(text, said.start(), said.end()) or is_reported(text, said.start()):
                continue
            force = "firm" if pattern is _FIRST_PERSON else _force_of_mention(text, said)
            score = _at(text, said.end(), force, scale, synonyms=False)
            if score.value is not None or (score.fault and force == "firm") or "my final" in said[0].lower():
                yield score


def _force_of_mention(text: str, said: re.Match[str]) -> Force:
    """With a vague subject, only the closing sentence can be the verdict."""
    if not any(said.group("vague", "result", "bare", "boxed")):
        return "weak"
    before = sentence_before(text, said.start())
    concludes = said["result"] or _STARTS_SENTENCE.fullmatch(before) or before.endswith(", so ")
    return "weak" if concludes and is_closing(text, said.end()) else "aside"


def _opening(text: str, scale: Scale) -> Iterator[Score]:
    """A score that is the first line, or opens it as in "7/10 - solid", "2. Stiff" and "PASS: because"."""
    line, is_all = first_line(text).lstrip(DECORATION + "#"), "\n" not in text
    score = _whole(line, 0, "opening", scale, synonyms=is_all)
    opens = _OPENS.match(line)
    if not _is_filled(score) and opens and _opens_with_a_verdict(opens, text, scale):
        # These may also open a remark or a list, so they give way to any other verdict.
        is_weak = opens["value"] + opens["sign"] == "1." or _is_a_plain_answer(
            opens["value"].lower(), text, scale
        )
        score = _whole(opens["value"], 0, "weak" if is_weak else "opening", scale, synonyms=is_weak)
    if _is_filled(score):
        yield score


def _opens_with_a_verdict(opens: re.Match[str], text: str, scale: Scale) -> bool:
    value, sign, rest = opens.group("value", "sign", "rest")
    if re.match(r"(?i)\W*(?:(?:yes|no|true|false)\W*$|(?:or|to|maybe|perhaps|out of)\b)", rest):
        return False
    if not value[0].isdigit():  # a checklist has more lines like it
        others = filter(None, (_OPENS.match(line.lstrip(DECORATION)) for line in text.splitlines()[1:]))
        return all(
            _whole(other["value"], 0, "aside", scale, synonyms=False).value is None for other in others
        )
    heads_an_item = sign == "." and (re.match(r"[\w *]{1,30}:", rest) or re.search(r"\n *[-*] ", text))
    return "/" in value or not (heads_an_item or _LIST_ITEM.search(text) or scale.grades or sign == ",")


def _is_a_plain_answer(word: str, text: str, scale: Scale) -> bool:
    """A yes or no that stands for a grade, unless the reply then turns, as in "Yes, but"."""
    if word not in ("yes", "no") or word in map(str.lower, scale.grades):
        return False
    opposite = r"fail(?:s|ed)?" if word == "yes" else r"yes|passe[sd]"
    return not re.search(rf"(?i)\b(?:but|however|{opposite})\b", text)


def _closing(text: str, scale: Scale) -> Iterator[Score]:
    """A score that is the last line or the last sentence."""
    line = last_line(text)
    if line and not text[: -len(line)].rstrip().endswith(":"):
        score = _whole(line, len(text), "firm", scale, synonyms=False)
        is_a_verdicts_shape = " " not in line and (withholds(line, 0) or (scale.grades and line.isupper()))
        if _is_filled(score) or (is_a_verdicts_shape and re.fullmatch(r"[\w*/.]+", line)):
            yield score
            return
    sentence = sentence_before(text, len(text))
    if len(sentence) < len(text) and text[-len(sentence) - 1] == " ":
        force: Force = "weak" if re.search(r"\[|/|out of", sentence) else "aside"
        yield from filter(_is_filled, [_whole(sentence, len(text), force, scale, synonyms=False)])


def _whole(line: str, position: int, force: Force, scale: Scale, *, synonyms: bool = True) -> Score:
    """The score that is all of a line."""
    line = line.strip().lstrip(DECORATION + "#").rstrip(DECORATION + ".,!")
    try:
        found = score_at(line, 0, scale, synonyms=synonyms)
    except Unusable as unusable:
        # Only a line that is all score can be a bad one; any other is a sentence.
        is_all_score = re.fullmatch(r"(?:[-+−–\d.,/% ]|to|or|out of){1,30}(?:\(.{1,20})?", line)
        return Stated(position, force, fault=unusable.reason if is_all_score else None)
    return Stated(position, force, found[0] if found and found[1] == len(line) else None)
