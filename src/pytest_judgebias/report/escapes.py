"""Text from users and models, made inert for each place that shows it."""

import re

from ..text import plain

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


def markdown(text: str) -> str:
    """For use inside a line, never at its start."""
    return _MARKDOWN.sub(r"\\\g<0>", plain(text)).translate(_ENTITIES)


def latex(text: str) -> str:
    return plain(text).translate(_LATEX)
