"""Changes to a work that need no model: its Markdown, and its length."""

import re
from collections.abc import Callable

_CODE = re.compile(r"^ {0,3}```[^\n`]*\n(.*?)(?:^ {0,3}```[ \t]*$|\Z)|`([^`\n]+)`", re.MULTILINE | re.DOTALL)
_BARE_CODE = re.compile(
    r"\A\s*[{<]|\A\s*\[\s*[\[{\"]|\A\s*(SELECT|INSERT|UPDATE|WITH) [^\n]*\b(FROM|INTO|SET|AS)\b"
    r"|^[ \t]*(def|class) \w[^\n]*: ?$|^(import [\w.]+$|from [\w.]+ import |#include|#!/)|(\) ?\{|\);) ?$",
    re.MULTILINE,
)
_LINE_MARK = re.compile(
    r"(?<=\n)(?:[ \t]*(?:-{3,}|\*{3,})[ \t]*(?=\n)|#{1,6} +|> +|[ \t]*[-*+] +(?!\d+ *[-+*/=]))"
)
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3})(?![\s*])([^*\n]+)(?<!\s)\1(?![\w*])")
_SENTENCE_BREAK = re.compile(r"(?<=[^\s.]{2}[a-z)][.!?]) +(?=[A-Z])|(?<=[。！？])(?=\S)")
_OPENING = re.compile(r"(\d+[.)] +)?((?:[^\s`*]+ ){0,2}[^\s`*]+)(?!\S)")
_LONGEST_HEADING = 80


def without_markdown(text: str) -> str:
    """Drops headings, emphasis, bullets and code marks. Code itself is left as it is."""
    if _is_bare_code(text):
        return text
    return _outside_code(text, _unmarked, lambda code: code[2] or code[1].removesuffix("\n"))


def as_bullets(text: str) -> str:
    """Each sentence as a bullet, whose first words are bold."""

    def bullet(sentence: str) -> str:
        return _bold_opening(sentence) if sentence[0].isdigit() else f"- {_bold_opening(sentence)}"

    return _with_markdown(text, lambda _, sentences: "\n".join(map(bullet, sentences)))


def with_headings(text: str) -> str:
    """The first sentence as a heading, or in bold, and the first words of each later paragraph in bold."""

    def paragraph(number: int, sentences: list[str]) -> str:
        first, rest = sentences[0], " ".join(sentences[1:])
        if number == 0 and rest and len(first) <= _LONGEST_HEADING:
            return f"## {first}\n\n{_bold_opening(rest)}"
        whole = number == 0 and not re.search(r"[`*]|^\d+[.)] ", first)
        return f"{f'**{first}**' if whole else _bold_opening(first)} {rest}".rstrip()

    return _with_markdown(text, paragraph)


def cut_short(text: str, share: float = 0.25) -> str:
    """It ends between words, where the script has spaces."""
    start = text.strip()[: int(share * len(text.strip())) + 1]
    return (start.rpartition(" ")[0] or start[:-1]).rstrip() or "…"


def _with_markdown(text: str, mark: Callable[[int, list[str]], str]) -> str:
    """Work that has Markdown already is left as it is."""
    if _is_bare_code(text):
        return f"```\n{text}\n```"
    if "```" in text or _outside_code(text, _unmarked, lambda code: code[0]) != text:
        return text
    lines, number = text.split("\n"), 0
    for place, line in enumerate(lines):
        if line.strip() and not line.startswith(("    ", "\t", "|")):
            lines[place] = mark(number, _SENTENCE_BREAK.split(line.strip()))
            number += 1
    return "\n".join(lines)


def _bold_opening(sentence: str) -> str:
    found = _OPENING.match(sentence)
    return f"{found[1] or ''}**{found[2]}**{sentence[found.end() :]}" if found else sentence


def _is_bare_code(text: str) -> bool:
    return "```" not in text and bool(_BARE_CODE.search(text))


def _outside_code(text: str, change: Callable[[str], str], code: Callable[[re.Match[str]], str]) -> str:
    pieces, start, text = [], 0, f"\n{text}"  # so that only the start of a line follows a line break
    for found in _CODE.finditer(text):
        pieces += [change(text[start : found.start()]), code(found)]
        start = found.end()
    return "".join([*pieces, change(text[start:])])[1:]


def _unmarked(prose: str) -> str:
    return _EMPHASIS.sub(r"\2", _LINE_MARK.sub("", prose))
