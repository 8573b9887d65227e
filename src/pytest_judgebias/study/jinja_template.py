"""A template in Jinja. Only a judge that asks for this syntax imports it."""

import re
from typing import Any

from jinja2 import StrictUndefined, TemplateSyntaxError, UndefinedError, meta, pass_eval_context
from jinja2.filters import do_tojson
from jinja2.nodes import EvalContext
from jinja2.sandbox import ImmutableSandboxedEnvironment

from ..errors import StudyError
from .structured_work import EditedJson
from .template_fields import TemplateFields

_FORMAT_FIELD = re.compile(r"(?<!\{)\{(\w+)(?:\.\w+)*\}(?!\})")
_MISSING_NAME = re.compile(r"(?:'\w+ object' has no attribute )?'(\w+)'(?: is undefined)?")
_RAW_BLOCK = re.compile(r"\{%-? *raw\b.*?endraw", re.DOTALL)


class _Unfilled(StrictUndefined):
    """Fails inside a list too, where Jinja's own would print as "Undefined"."""

    __slots__ = ()
    __repr__ = StrictUndefined._fail_with_undefined_error


def _printable(value: object) -> object:
    if callable(value) and not isinstance(value, StrictUndefined):  # as in {{ order.items }}
        name = getattr(value, "__name__", "")
        raise StudyError(f"a method stands where a value should; for a key, write ['{name}']")
    return value.written(str) if isinstance(value, EditedJson) else value


@pass_eval_context
def _to_json(context: EvalContext, value: Any, indent: int | None = None) -> str:
    if isinstance(value, EditedJson):
        return value.written(lambda work: do_tojson(context, work, indent))
    return do_tojson(context, value, indent)


# Jinja's other defaults stay, so that the text is what production renders.
_ENVIRONMENT = ImmutableSandboxedEnvironment(undefined=_Unfilled, finalize=_printable)
# A request that differs on each run would be paid for on each run.
del _ENVIRONMENT.filters["random"], _ENVIRONMENT.globals["lipsum"]
_ENVIRONMENT.filters["tojson"] = _to_json


class JinjaTemplate:
    advice = "Jinja writes a field in double braces, and plain braces inside {% raw %}"
    sees_types = True
    may_cut = True

    def __init__(self, text: str) -> None:
        try:
            self._template = _ENVIRONMENT.from_string(text)
        except TemplateSyntaxError as error:
            raise StudyError(
                f"line {error.lineno} of a template is not valid Jinja: {error.message}"
            ) from None
        self._text = text
        self.names = meta.find_undeclared_variables(_ENVIRONMENT.parse(text))
        self._lookalikes = _FORMAT_FIELD.findall(_RAW_BLOCK.sub("", text))

    @staticmethod
    def spell(name: str) -> str:
        return f"{{{{ {name} }}}}"

    def unfilled(self, fields: TemplateFields) -> str | None:
        return next((name for name in self._lookalikes if name in fields.nested), None)

    def fill(self, fields: TemplateFields) -> str:
        values = fields.nested
        try:
            return self._template.render(values)
        except Exception as error:  # a template is a program, and can raise anything
            known = ", ".join(sorted(map(str, values)))
            raise StudyError(f"cannot be filled: {self._cause(error)}. Its fields are {known}") from None

    def _cause(self, error: Exception) -> str:
        """An error may quote a target, which may be private. Only the template's own names are safe."""
        if not isinstance(error, UndefinedError):
            return str(error) if isinstance(error, StudyError) else f"it raised {type(error).__name__}"
        missing = _MISSING_NAME.fullmatch(str(error))
        return str(error) if missing and missing[1] in self._text else "it reads a value that is not there"
