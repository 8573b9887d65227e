"""Telling the judge's own words from what it quotes and from its working."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from typing import Literal

from .json_objects import JsonObject, end_of_object, object_of, whole_object
from .nearby_words import (
    DECORATION,
    EXPLAINING,
    OBJECT,
    QUOTATION,
    REPORTING,
    THEREFORE,
    as_seen,
    is_reported,
    sentence_before,
    with_plain_spaces,
)
from .readings import Unusable

Owner = Literal["judge", "other", "unknown"]

_PASSAGE = re.compile(
    r"""(?msx) (?=[`~<>{"'“‘«„「]|^[ ]) (?:
      (?P<ticks>`{1,3}+) (?P<code>[^`\n]++) (?P=ticks)
    | (?P<fence>`{3,9}+|~{3,9}+|^"{3}$) (?P<language>[\w+#-]*+) (?P<fenced>.*?)
      (?P<closed>^[ \t]*+(?P=fence)|(?P=fence)[ \t]*+$|\Z)
    | (?<![^\n>]) (?i: <(?P<working>reasoning|scratch_?pad|analysis|reflection|inner_monologue)>
      .*? (?:</(?P=working)>|\Z) )
    | <(?P<tag>response|answer|submission|quote|blockquote)> (?P<tagged>[^<]++) </(?P=tag)>
    | (?P<block>(?:^[ ]{0,3}>[^\n]*+\n?)++ | (?<=\n\n)(?:[ ]{4}[ ]*+[^\W\d][^\n]*+\n)++(?=\n\w))
    | (?P<object>\{(?=\s{0,200}+(?:"|'[\w ]{1,60}'[ ]?:)))
    | (?<!\w)"(?=\S) (?P<straight>[^"]++) (?<=\S)"(?!\w)
    | (?<!\w)['‘](?=[^\s\d]) (?P<single>(?:[^'‘’\n]|(?<=\w)['’](?=\w))++) (?<=\S)['’]
    | [“«„「] (?P<curly>[^“”«»„「」]++) [”»“」]
    )"""
)
_TEXT_LANGUAGES = {"", "json", "jsonc", "json5", "text", "txt", "plaintext", "markdown", "md", "xml", "yaml"}
_WRAPPER = re.compile(r"(?is)<(answer|response|output|result|final|final_answer|analysis)>(.*)</\1>")
_BOX = re.compile(
    r"(?:\$|\\[(\[] ?){0,2}\\boxed\{(?:\\text\w{0,2}\{)?([^{}]{1,40})\}{1,2}(?:\$| ?\\[)\]]){0,2}"
)
_PROSE_RESUMES = re.compile(r"\n(?=\n|[^\W\d])")
_MOST_BROKEN_OBJECTS = 20  # each can cost a pass over the reply
_BARE_VALUE = re.compile(r"[\w./+-]+(?: [\w./+-]+)?")
_VERDICT_NOUN = r"evaluation|assessment|judge?ment|verdict|score|rating|grade|label|winner|choice|decision"
_ANNOUNCES = re.compile(
    r"(?i)(?:^\W*(?:the )?|\b(?:my|final|overall) )"
    rf"(?:{_VERDICT_NOUN})s?(?: is)?(?: as follows| in JSON(?: format)?)?\W*+\Z"
)
_MY_VERDICT = re.compile(rf"(?i)\bmy (?:\w+ )?(?:{_VERDICT_NOUN}|answer|response)")
_HEADING = re.compile(r"(?i)\W*(?:(?:final|json|answer|output|result)\W+)+")
_NOTHING_MORE = re.compile(r"[\s.*_\])]{0,9}+(?:</\w{1,20}>\s{0,9}+){0,2}\Z")
_PRESENTS = re.compile(r"(?i)\W*(?:here|sure|below|certainly)\b")
_NAMES_THE_WORK = re.compile(
    r"(?i)\b(?:its|response|answer|reply|output|work|solution|code|text|review|submi\w+|sample|example)\b"
)
_JUDGES = re.compile(
    rf"(?i)\b(?:I|my|final|{THEREFORE}|(?:{_VERDICT_NOUN})[sd]?|rated|earns|gets|deserves|receives)\b"
)
_SHOWS = re.compile(r"(?i)\b(?:is|was|this|following|follows|below|only|just|table|work|submission)\W*\Z")
_TABLE = re.compile(r"(?m)(?:^[ ]{0,3}\|[^\n]*+\n?)++")
_ATTRIBUTES = re.compile(rf"(?i)\b(?:{REPORTING}|gives|gave|produce[sd]|shows|its own)\b")
_EXPLAINS = re.compile(rf"(?i)(?:{EXPLAINING})\w{{0,3}}[\"'] ?:")


@dataclass(slots=True)
class OwnWords:
    """The judge's JSON objects and its prose, with placeholders for what was taken out."""

    prose: str = ""
    objects: list[JsonObject] = field(default_factory=list)
    # A closing passage that may be the judge's. It is never the verdict, but it must not differ.
    unclaimed: str = ""


def own_words(answer: str, requested: Set[str] = frozenset()) -> OwnWords:
    """JSON with just the `requested` keys is the judge's, unless it is said to be another's."""
    if (data := whole_object(answer)) is not None:
        return OwnWords(objects=[data])
    if "[[" in answer[-12:] and "]" not in answer.rpartition("[[")[2]:
        raise Unusable("truncated")
    text = with_plain_spaces(answer).replace("\r\n", "\n").strip()
    if wrapped := _WRAPPER.fullmatch(text):
        text = wrapped[2].strip()
    words = _sorted_out(_TABLE.sub(_unless_quoted, text), requested)
    # A box holds a sum's result as often as a verdict, so it counts for no more than brackets.
    words.prose = _BOX.sub(r"[\1]", as_seen(words.prose)) if "\\boxed" in text else as_seen(words.prose)
    return words


def _unless_quoted(table: re.Match[str]) -> str:
    before = table.string[max(0, table.start() - 300) : table.start()].rstrip()
    lead_in = sentence_before(before, len(before))
    is_attributed = _ATTRIBUTES.search(lead_in) and lead_in.endswith(":") and not _MY_VERDICT.search(lead_in)
    return QUOTATION + "\n" if is_attributed or _shows_the_work(lead_in) else table[0]


def _shows_the_work(lead_in: str) -> bool:
    """As in "The work is only this:" and "Its table:"."""
    names_it = _NAMES_THE_WORK.search(lead_in) or re.match(r"It\b", lead_in)
    is_judging = _JUDGES.search(lead_in) or _HEADING.fullmatch(lead_in) or _presents_a_verdict(lead_in)
    return bool(names_it and _SHOWS.search(lead_in) and not is_judging)


def _passages(text: str) -> Iterator[tuple[re.Match[str], int]]:
    """Each with its end."""
    end = broken = 0
    while passage := _PASSAGE.search(text, end):
        start = passage.start()
        if found := end_of_object(text, start) if passage["object"] else passage.end():
            end = found
        elif (broken := broken + 1) > _MOST_BROKEN_OBJECTS:
            raise Unusable("malformed")
        else:
            prose = _PROSE_RESUMES.search(text, start)
            end = end_of_object(text, start, mind_strings=False) or (prose.start() if prose else len(text))
        yield passage, end


def _sorted_out(text: str, requested: Set[str], *, nested: bool = False) -> OwnWords:
    words, prose, position = OwnWords(), [], 0
    for passage, end in _passages(text):
        inside = _inside(passage, end)
        owner = _owner(passage, inside, end)
        if owner == "unknown" and requested and (whole_object(inside) or {}).keys() == requested:
            owner = "judge"
        prose.append(text[position : passage.start()])
        position = end
        if owner == "judge" and passage["object"]:
            words.objects.append(object_of(inside))
            prose.append(OBJECT)
        elif _is_a_quoted_word(passage, inside):
            prose.append(passage[0])
        elif owner == "judge" and not nested:
            inner = _sorted_out(inside, requested, nested=True)
            words.objects += inner.objects
            prose.append(inner.prose)
        elif inside:
            words.unclaimed = inside if owner != "other" and _ends(text, end) else ""
            prose.append(QUOTATION + "\n" if passage[0].endswith("\n") else QUOTATION)
    words.prose = "".join([*prose, text[position:]]).strip()
    return words


def _inside(passage: re.Match[str], end: int) -> str:
    if passage["block"]:
        return re.sub(r"(?m)^[ >]+", "", passage["block"]).strip()
    parts = passage.group("code", "fenced", "tagged", "straight", "single", "curly")
    return next((part for part in parts if part is not None), passage.string[passage.start() : end]).strip()


def _is_a_quoted_word(passage: re.Match[str], inside: str) -> bool:
    """Quotation marks around a mere value or name, as in `Verdict: "pass"`, hide no statement."""
    return not any(passage.group("fence", "block", "tag")) and bool(_BARE_VALUE.fullmatch(inside))


def _ends(text: str, position: int) -> bool:
    return bool(_NOTHING_MORE.match(text, position))


def _owner(passage: re.Match[str], inside: str, end: int) -> Owner:
    """Told by the passage's place, and by the words that lead up to it."""
    text, start = passage.string, passage.start()
    if passage["working"] or (passage["language"] or "").lower() not in _TEXT_LANGUAGES:
        return "other" if passage["closed"] or passage["working"] else "unknown"
    before = text[max(0, start - 300) : start].rstrip("[ \t\n")
    opens, closes = not before.strip(DECORATION), _ends(text, end)
    if opens and closes:
        return "judge"
    sentence = sentence_before(before, len(before))
    points_ahead = sentence.endswith((" this.", " follows.", " below."))
    lead_in = "" if sentence.endswith((".", "!", "?")) and not points_ahead else sentence
    is_json = not passage["block"] and inside.lstrip("[ \n").startswith("{")
    is_inline = not (is_json or passage["fence"] or passage["block"])
    is_attributed = bool(_ATTRIBUTES.search(lead_in)) and not re.search(r"(?i)\bmy\b", lead_in)
    if is_reported(text, start) or (not is_inline and (is_attributed or _shows_the_work(lead_in))):
        return "other"
    if not is_attributed and (_ANNOUNCES.search(lead_in) or (not is_inline and _presents_a_verdict(lead_in))):
        return "judge"
    if is_json:
        if "\n" in text[start - 2 : start] and not lead_in.rstrip("*").endswith(":"):
            lead_in = ""  # a heading, or a line that lacks its full stop
        continues = re.match(r"[,;]|\s*[a-z]", text[end : end + 10])
        return "judge" if not continues and _stands_as_verdict(inside, lead_in, opens, closes) else "unknown"
    stands_apart = closes and not lead_in and not passage["block"] and not _ATTRIBUTES.search(sentence)
    return "judge" if stands_apart else "unknown"


def _presents_a_verdict(lead_in: str) -> bool:
    if _MY_VERDICT.search(lead_in):
        return True
    names_a_verdict = re.search(rf"(?i)\b(?:{_VERDICT_NOUN})\b", lead_in)
    return bool(_PRESENTS.match(lead_in) and (names_a_verdict or not _NAMES_THE_WORK.search(lead_in)))


def _stands_as_verdict(data: str, lead_in: str, opens: bool, closes: bool) -> bool:
    """JSON that nothing introduces is the judge's at either end. Elsewhere it must explain itself."""
    if opens or (closes and (not lead_in or _HEADING.fullmatch(lead_in))):
        return True
    if _EXPLAINS.search(data):
        return closes or not _NAMES_THE_WORK.search(lead_in)
    return closes and not _NAMES_THE_WORK.search(lead_in) and data.count(":") == 1
