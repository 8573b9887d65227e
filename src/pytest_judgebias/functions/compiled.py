"""What can be told of a function from its compiled form."""

import dis
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType


def closure_of(function: FunctionType) -> dict[str, object]:
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not assigned yet
            found[name] = cell.cell_contents
    return found


def global_names(code: CodeType) -> list[str]:
    steps = (step for each in _nested(code) for step in dis.get_instructions(each))
    return [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]


def literals(code: CodeType) -> list[str]:
    constants = (constant for each in _nested(code) for constant in each.co_consts)
    return [
        repr(sorted(map(repr, it)) if isinstance(it, frozenset) else it)
        for it in constants
        if not isinstance(it, CodeType)
    ]


def bytecode(code: CodeType) -> object:
    return [[[each.co_code.hex(), each.co_names] for each in _nested(code)], literals(code)]


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
