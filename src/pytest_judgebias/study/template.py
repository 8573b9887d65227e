"""A user's production prompt, with {fields} to fill."""

import re
from collections.abc import Mapping

from ..tables.table import column_key

_FIELD = r"\{(\w(?:[\w -]*\w)?)\}"
_FORMAT_PIECE = re.compile(r"(\{\{|\}\})|" + _FIELD)


class Template:
    """Fills fields in one pass, so braces in a value stay as they are.

    Where the text is a valid `str.format` template, `{{` is a brace. Where it holds bare braces, as around
    an example of JSON, every brace but a field's stands for itself.
    """

    def __init__(self, text: str) -> None:
        self._literals = [""]
        self.fields: list[str] = []
        pieces = _FORMAT_PIECE.split(text)
        if any("{" in literal or "}" in literal for literal in pieces[::3]):
            pieces = re.split(_FIELD, text)
            self._literals, self.fields = pieces[::2], pieces[1::2]
            return
        self._literals[0] = pieces[0]
        for escape, name, literal in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
            if escape:
                self._literals[-1] += escape[0] + literal
            else:
                self.fields.append(name)
                self._literals.append(literal)

    @property
    def keys(self) -> set[str]:
        return {column_key(name) for name in self.fields}

    def fill(self, values: Mapping[str, str]) -> str:
        """`values` are keyed by `column_key`."""
        filled = [self._literals[0]]
        for name, literal in zip(self.fields, self._literals[1:], strict=True):
            filled += values[column_key(name)], literal
        return "".join(filled)
