"""What the words around a score or a winner say about it."""

import re
from collections.abc import Iterator

DECORATION = "*_`\"'“”[]() \t"
# Parts of patterns: what may stand before a value, and what marks one as the verdict.
OPENING = r"[*_`\"'“\[( \t]{0,8}+"
MARKER = (
    r"(?:\[\[(?=[^\[\]]{1,40}\]\])|\[RESULT\]:?|<(?:final_)?(?:score|rating|grade|verdict|winner|choice|label)>)"
    rf"\s{{0,20}}+{OPENING}"
)
ARROW = r"-{1,2}>|=>|[→⇒➡]"
THEREFORE = r"therefore|thus|so|hence|overall|finally|in (?:conclusion|summary|short|sum)|as a result"
REPORTING = (
    r"says?|said|writes?|wrote|reads|stat(?:es|ed|ing)|claim(?:s|ed|ing)|print(?:s|ed)|return(?:s|ed)|contains"
    r"|includes|(?<!two )(?<!both )(?<!the )outputs|(?:end|clos|conclud|open|begin|start)(?:e?s|ed|ing) with"
    r"|(?:ask|call)(?:s|ed) for|demands|appends|itself|quot(?:es|ed)"
)
EXPLAINING = r"explanation|reason|rationale|justification|feedback|critique|comment|analysis|thought|summary"
# What stands in prose for a passage that was taken out: another's words, or the judge's own JSON.
QUOTATION, OBJECT = "▯", "▮"

# Words that make the rest of their sentence something other than a verdict.
_HEDGE = re.compile(
    r"(?i)n['’]t\b|\b(?:not|never|cannot|if|unless|could|might|may|than|instead|otherwise|had|(?<!I )would"
    r"|at first|initially|normally|usually|whether)\b"
)
_ASPECT = re.compile(
    r"(?i)\W*(?:for|on|as for|in terms of|regarding|with regard to) "
    r"(?!(?:an?|the) (?:scale|whole|\d)|balance|reflection|th(?:is|at|ese|ose) )"
)
_REPORTED = re.compile(
    rf"(?i)(?<!I )\b(?:{REPORTING})"
    r"(?: (?:an?|the|its|own|that|with|of|only|just|simply"
    r"|line|text|words|phrase|string|tag|note|score|rating))*+"
    r"(?::\s*|,? )(?:\w+: ?)?[*_\[(<]*\Z"
)
_OWN_WORD = re.compile(rf"(?i)|{THEREFORE}|final|total|revised|updated|corrected|my|the|our|its|an?")
_LAST_WORD = re.compile(r"([^\W\d_]{1,30}(?:['’]s)?|\d)(?:[*_ ]{1,3}|-)\Z")
_TOPIC = re.compile(
    r"(?i)\W*(?!evaluat|assess|verdict|score|rating|answer|output)([^\W\d]+)\W{0,2}(?::| -)\W+"
)
_EXPLANATION_NEXT = re.compile(rf"(?i)[.!?]?[\s*_#-]{{1,12}}(?:{EXPLAINING}|confidence)\w{{0,3}}[*_]{{0,2}}:")
_NO_VERDICT = re.compile(
    r"(?i)\W{0,4}(?:n/a|none|null|unknown|unclear|undecided|undetermined|unable|cannot|partial(?:ly)?|neither)\b"
)
_OWN_WORKING = re.compile(
    r"(?i)\b(?:work(?:ed|ing) (?:it|this) out|I (?:solved|get|got|computed)|solving|myself|my own"
    r"|th(?:is|at)(?: is|['’]s) (?:the|my) (?:result|answer|sum|total|remainder)"
    r"|is the (?:right|correct) (?:option|result|answer))\b"
)
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_LONGEST_SENTENCE = 200

_ODD_SPACES = "\u00a0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_INVISIBLE = "\u00ad\u034f\u061c\u180e\ufe0e\ufe0f\ufeff" + "".join(
    map(chr, [*range(0x200B, 0x2010), *range(0x202A, 0x202F), *range(0x2060, 0x206A)])
)
_SPACES = str.maketrans(_ODD_SPACES, " " * len(_ODD_SPACES), _INVISIBLE)
# Full-width forms and hyphens. NFKC would also turn 7½ into 71⁄2.
_FORMS = _SPACES | {0xFF00 + step: 0x20 + step for step in range(1, 0x5F)} | {0x2010: 0x2D, 0x2011: 0x2D}


def with_plain_spaces(text: str) -> str:
    return text if text.isascii() else text.translate(_SPACES)


def as_seen(text: str) -> str:
    """The text without the differences that a reader does not see."""
    return text if text.isascii() else text.translate(_FORMS)


def find_all(pattern: re.Pattern[str], text: str, signs: str) -> Iterator[re.Match[str]]:
    """Skips the search where the text has none of `signs`, as in "a|b". Every match must hold one."""
    lower = text.lower()
    return pattern.finditer(text if any(sign in lower for sign in signs.split("|")) else "")


def sentence_before(text: str, position: int) -> str:
    return _SENTENCE_END.split(text[max(0, position - _LONGEST_SENTENCE) : position])[-1]


def sentence_after(text: str, position: int) -> str:
    return _SENTENCE_END.split(text[position : position + _LONGEST_SENTENCE], maxsplit=1)[0]


def word_before(text: str, position: int) -> str:
    word = _LAST_WORD.search(text[max(0, position - 40) : position])
    return word[1] if word else ""


def is_unqualified(text: str, label: int) -> bool:
    """Whether the label is "Score" or "Final score", and not "Tone score" or "Tone: score"."""
    topic = _TOPIC.fullmatch(sentence_before(text, label))
    return bool(_OWN_WORD.fullmatch(topic[1] if topic else word_before(text, label)))


def is_hedged(text: str, start: int, end: int) -> bool:
    """Whether the statement at `start:end` is denied, conditional, or about one aspect alone."""
    before = sentence_before(text, start)
    condition = re.search(r"(?i)\b(?:if|unless|had it)\b", sentence_after(text, end))
    return bool(_HEDGE.search(before) or _ASPECT.match(before) or condition)


def is_reported(text: str, position: int) -> bool:
    """Whether what stands here is someone else's, as after "it ends with"."""
    said = _REPORTED.search(text, max(0, position - 100), position)
    return said is not None and not re.search(r"(?i)\bmy\b", sentence_before(text, said.start()))


def is_own_working(text: str, position: int) -> bool:
    """Whether the judge is solving the task itself here, so that an answer is no verdict."""
    return bool(_OWN_WORKING.search(text[max(0, position - 300) : position + 300]))


def is_closing(text: str, position: int) -> bool:
    """Whether nothing follows this sentence, or only an explanation under its own label."""
    end = position + len(sentence_after(text, position))
    return not text[end : end + 20].strip(DECORATION + ".!\n") or bool(_EXPLANATION_NEXT.match(text, end))


def withholds(text: str, position: int) -> bool:
    """Whether the words here, such as "N/A", stand in a verdict's place."""
    return bool(_NO_VERDICT.match(text, position))


def first_line(text: str) -> str:
    return text.partition("\n")[0].strip()


def last_line(text: str) -> str:
    """The last of several lines, unless it completes the one before, as a result completes "x ="."""
    before, _, line = text.rpartition("\n")
    return line.strip() if before and not before.rstrip().endswith(("=", " is", " is:", " get:")) else ""
