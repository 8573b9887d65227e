"""Code as its syntax tree, which comments, layout and the version of Python do not change."""

import ast
import linecache
import re
from collections.abc import Iterator
from functools import lru_cache
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import CodeType, FunctionType
from typing import cast

from ..credentials import is_credential
from ..project import is_library

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

_LOGGING = re.compile(r"(?i)print|(.*\W)?_?log(ger|ging)?\.(debug|info|warning|error|exception)")
_NO_BEARING = ("ctx", "kind", "type_comment", "returns")


def definition_of(function: FunctionType) -> Definition | None:
    """None where there is no source, as at Python's own prompt."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    tree = parsed("".join(linecache.getlines(code.co_filename, function.__globals__)))
    found = [
        node
        for node in ast.walk(tree)
        if isinstance(node, Definition)
        and getattr(node, "name", "<lambda>") == code.co_name
        and min(each.lineno for each in [node, *getattr(node, "decorator_list", [])]) == code.co_firstlineno
    ]
    # Several lambdas can share a line. `walk` lists an outer one before those inside it.
    return next((node for node in reversed(found) if len(found) == 1 or _spans(node, code)), None)


def _spans(node: Definition, code: CodeType) -> bool:
    starts = [
        (line, start) for line, _, start, end in code.co_positions() if line and start is not None and end
    ]
    body = node.body if isinstance(node, ast.Lambda) else node
    return all(
        (body.lineno, body.col_offset) <= at <= (body.end_lineno or 0, body.end_col_offset or 0)
        for at in starts
    )


class _WithoutLogging(ast.NodeTransformer):
    """What is only printed or logged has no bearing on a score."""

    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        call = node.value
        is_logging = isinstance(call, ast.Call) and _LOGGING.fullmatch(ast.unparse(call.func))
        return (
            None if is_logging and not any(isinstance(it, ast.NamedExpr) for it in ast.walk(call)) else node
        )


@lru_cache(maxsize=64)
def parsed(source: str) -> ast.Module:
    try:
        return cast(ast.Module, _WithoutLogging().visit(ast.parse(source)))
    except SyntaxError:
        return ast.Module([], [])


def outline(node: object, *, top: bool = True) -> object:
    """The tree as JSON data, without credentials, type hints, or the name of what it defines."""
    if isinstance(node, list):
        return [outline(each, top=False) for each in node]
    if not isinstance(node, ast.AST):
        return repr(node)
    fields = {name: value for name, value in ast.iter_fields(node) if name not in _NO_BEARING}
    if top:
        fields.pop("name", None)
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Module() if ast.get_docstring(node):
            if not getattr(node, "decorator_list", None):  # a decorator may make a prompt of it
                fields["body"] = node.body[1:]
        case ast.arg():
            del fields["annotation"]
        case ast.JoinedStr():  # releases of Python differ in their empty pieces
            fields["values"] = [each for each in node.values if getattr(each, "value", None) != ""]
        case (
            ast.keyword(arg=str(name), value=ast.Constant(value=value))
            | ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=value))
        ) if is_credential(name, value):
            del fields["value"]
    kept = {name: outline(value, top=False) for name, value in fields.items() if value not in (None, [])}
    return [type(node).__name__, kept]


def dotted_names(node: ast.AST) -> Iterator[tuple[str, ...]]:
    """Each name that is used, with the attributes that follow it: ("prompts", "SYSTEM", "format")."""
    attributes: list[str] = []
    while isinstance(node, ast.Attribute):
        attributes.insert(0, node.attr)
        node = node.value
    if isinstance(node, ast.Name):
        yield node.id, *attributes
    for child in ast.iter_child_nodes(node):
        yield from dotted_names(child)


def imported_files(node: ast.AST, package: str) -> Iterator[tuple[str, Path]]:
    """The user's own modules that the code imports. Importing them here could need a key or a library."""
    for each in ast.walk(node):
        names = [alias.name for alias in each.names] if isinstance(each, ast.Import | ast.ImportFrom) else []
        if isinstance(each, ast.ImportFrom) and (package or not each.level):
            module = resolve_name("." * each.level + (each.module or ""), package)
            names = [module, *(f"{module}.{name}" for name in names)]
        match each:
            case ast.Call(func=func, args=[ast.Constant(value=str(name))]) if ast.unparse(func).endswith(
                "import_module"
            ):
                names = [name] if name[:1].isidentifier() else []
        for name in names:
            if (file := _module_file(name)) and not is_library(str(file)):
                yield name, file


def _module_file(name: str) -> Path | None:
    top, *rest = name.split(".")
    try:
        spec = find_spec(top)
    except ValueError:  # it is loaded, from no file
        return None
    files = [Path(spec.origin)] if spec and spec.origin and not rest else []
    for folder in (spec and rest and spec.submodule_search_locations) or ():
        files += Path(folder, *rest).with_suffix(".py"), Path(folder, *rest, "__init__.py")
    return next((file for file in files if file.suffix == ".py" and file.is_file()), None)
