"""Text from users and models, made inert for each place that shows it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

# Controls, format characters (bidi overrides, zero-width ones), surrogates and line separators.
_HIDDEN = {"Cc", "Cf", "Cs", "Zl", "Zp"}
_JOINERS = "\u200c\u200d"  # Persian, the Indic scripts and emoji are spelled with these
_NOT_IN_XML = "\ufffe\uffff"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')  # some spreadsheets split at semicolons and tabs too
# An underscore inside a word is not emphasis. "://" and "www." would become links.
_MARKDOWN = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\.", re.IGNORECASE)
# A word joiner after "@" keeps a name from notifying whoever has that account.
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@&#8288;"})
_LATEX = str.maketrans(
    {
        **{special: "\\" + special for special in "&%$#_{}"},
        **{bracket: "{" + bracket + "}" for bracket in "[]*"},  # or the \\ before them takes them as options
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "−": "$-$",
        "±": r"$\pm$",
        "×": r"$\times$",
        "κ": r"$\kappa$",
    }
)


def plain(text: str) -> str:
    """`text` on one line, with each character that would act instead of showing spelled out."""
    if text.isprintable():
        return text
    return "".join(ascii(char)[1:-1] if _hidden(char) else char for char in text)


def plain_lines(text: str) -> str:
    """Like `plain`, but line breaks and tabs stay."""
    return re.sub(r"[^\n\t]+", lambda run: plain(run[0]), text.replace("\r\n", "\n"))


def _hidden(char: str) -> bool:
    return (unicodedata.category(char) in _HIDDEN and char not in _JOINERS) or char in _NOT_IN_XML


def markdown(text: str) -> str:
    """For use inside a line, never at its start."""
    return _MARKDOWN.sub(r"\\\g<0>", plain(text)).translate(_ENTITIES)


def latex(text: str) -> str:
    return plain(text).translate(_LATEX)


def csv_text(text: str) -> str:
    """A CSV cell that no spreadsheet runs as a formula."""
    if text.startswith(_FORMULA_STARTS):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def csv_cell(value: str | float | None) -> str:
    if isinstance(value, str):
        return csv_text(value)
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    return repr(float(value)).removesuffix(".0")


def csv_file(header: Iterable[str], records: Iterable[Iterable[str | float | None]]) -> str:
    return "".join(",".join(map(csv_cell, record)) + "\n" for record in (header, *records))
