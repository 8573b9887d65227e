"""A template with {fields} to fill, as `str.format` writes them."""

import re
from collections.abc import Callable

from ..errors import StudyError
from .template_fields import TemplateFields, as_text, field_key, value_at

_NAME = r"\w(?:[\w -]*\w)?"
_PATH = r"[^\W\d]\w*(?:\.-?\w+|\[-?\w+\])*"
_SPEC = r":(?:.?[<>^]\d+|[,_]|\d*\.\d+[a-z%]?|0\d+d|[sdf])"  # narrow, since {score: 3} is no field
_FIELD = rf"\{{({_NAME}|{_PATH}(?:![rsa])?(?:{_SPEC})?)\}}"
_FORMAT_PIECE = re.compile(r"(\{\{|\}\})|" + _FIELD)
_CONVERSIONS: dict[str, Callable[[object], str]] = {"": as_text, "s": str, "r": repr, "a": ascii}

_JINJA = re.compile(
    rf"\{{%-? *(?:if|for|set)\b|\{{\{{ {_PATH} (?:\}}\}}|\|)|\{{\{{ ?{_PATH} ?\| ?\w+ ?\}}\}}"
)
# In doubled braces, or with a space inside. That is a mistake only where it names a real field.
_LOOKALIKE = re.compile(rf"(?<!\{{)\{{(?:\{{ *| +)({_PATH}|{_NAME}) *\}}")


class FormatTemplate:
    """Fills fields in one pass, so braces in a value stay as they are.

    Where the text is a valid `str.format` template, `{{` is a brace. Where it holds bare braces, as around
    an example of JSON, every brace but a field's stands for itself.
    """

    advice = 'Write a field in single braces, or give the judge syntax="jinja"'
    sees_types = False

    def __init__(self, text: str) -> None:
        (self._opening, *literals), fields = _split(text)
        self._pieces = list(zip(fields, map(field_key, fields), literals, strict=True))
        self.names = {field_key(name) for each in fields for name in (each, _root(each))}
        self.may_cut = any(each != _root(each) for each in fields)
        self._lookalikes = [found[1] for found in _LOOKALIKE.finditer(text)]
        self._jinja = _JINJA.search(text)

    @staticmethod
    def spell(name: str) -> str:
        return f"{{{name}}}"

    def unfilled(self, fields: TemplateFields) -> str | None:
        if self._jinja:
            return self._jinja[0]
        known = fields.columns.keys()
        return next((it for it in self._lookalikes if known & {field_key(it), field_key(_root(it))}), None)

    def fill(self, fields: TemplateFields) -> str:
        filled = [self._opening]
        for field, key, literal in self._pieces:
            value = fields.columns.get(key)
            filled += _nested_value(field, fields) if value is None else value, literal
        return "".join(filled)


def _split(text: str) -> tuple[list[str], list[str]]:
    """The fields, and the literal texts around them."""
    pieces = _FORMAT_PIECE.split(text)
    if any("{" in literal or "}" in literal for literal in pieces[::3]):
        pieces = re.split(_FIELD, text)
        return pieces[::2], pieces[1::2]
    literals, fields = [pieces[0]], []
    for escape, name, literal in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        if escape:
            literals[-1] += escape[0] + literal
        else:
            fields.append(name)
            literals.append(literal)
    return literals, fields


def _root(field: str) -> str:
    return re.split(r"[.\[!:]", field)[0]


def _nested_value(field: str, fields: TemplateFields) -> str:
    expression, _, spec = field.partition(":")
    name, _, conversion = expression.partition("!")
    try:
        value = value_at(fields.nested, name)
    except LookupError:
        known = ", ".join(sorted(fields.columns))
        raise StudyError(f"names {{{field}}}, but its fields are {known}") from None
    try:
        return format(_CONVERSIONS[conversion](value) if conversion or not spec else value, spec)
    except (TypeError, ValueError):
        raise StudyError(f"has {{{field}}}, but a {type(value).__name__} cannot be formatted so") from None
