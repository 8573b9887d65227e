"""All that a function does: its code, and the project's own values and helpers that the code reaches.

A change to its code, or to a helper, decorator, class, constant, default or bound value that it reaches, is a
miss. Comments, layout, type hints, logging, its name, hosts in URLs, keys, and a start time or run id are
not. Of a library's object, only the model, prompt and similar settings count. An environment variable counts
where a constant holds its value, but not where it is read at run time. Nor does a file that is only tested
for, or a module whose name is computed.
"""

import ast
import inspect
import json
import os
import re
import sys
import textwrap
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from datetime import date, datetime, timedelta
from enum import Enum
from functools import partial
from numbers import Number
from pathlib import Path, PurePath
from types import FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any
from uuid import UUID

from ..credentials import is_credential
from ..errors import StudyError
from ..hashing import digest, disguise
from ..project import is_library
from .compiled import bytecode, closure_of, global_names, literals
from .syntax import definition_of, dotted_names, imported_files, outline, parsed

OWN_CODE = "the function's code"

# A library's object also holds its version, connections and the like, which differ between machines.
_BEARS_ON_A_SCORE = re.compile(
    r"model(_name|_id)?|(.*_)?(template|prompt|instructions?|messages|criteria|steps|rubric|examples)"
    r"|content|description|temperature|top_p|threshold|first|middle|last|bound|kwargs|func|loader|mapping"
)
_START = re.compile(r"(?i)start|began|created|now|time|t0")
_RUN_ID = re.compile(r"(?i)(run|session|trace|request|correlation)_?id$")
_URL = re.compile(r"https?://[^/\s]*([^?\s]*)\S*")

# A part that a function changed by running, such as a counter or a cache, and what it was before.
_BEFORE_RUNNING: dict[tuple[str, str], str] = {}


class Footprint:
    def __init__(self, function: Callable[..., Any], root: Path) -> None:
        self._function, self._root = function, root
        self.folders = [root]  # and then that of each piece of its code
        self.credentials: list[str] = []
        self._keys = {value for name, value in os.environ.items() if is_credential(name, value)}
        self.attributes: set[str] = set()  # that its code mentions
        self.caches: list[Any] = []  # helpers that would not open their files again
        self._seen: dict[int, tuple[str, object]] = {}
        self._modules: set[Path] = set()
        self._described: dict[str, list[object]] = defaultdict(list)
        try:
            self._add(OWN_CODE, function)
        except RecursionError:
            raise StudyError("a judge's function uses values that are nested too deeply to compare") from None
        digests = {name: disguise(json.dumps(each)) for name, each in self._described.items()}
        self.parts = {name: _BEFORE_RUNNING.get((name, each), each) for name, each in digests.items()}
        self.digest = digest(" ".join(self.parts.values()))[:24]
        self._as_found = digests
        del self._seen, self._described

    def allow_for_its_own_changes(self) -> None:
        """Call after the function has run, so that a later run in this process still finds its recordings."""
        for name, after in Footprint(self._function, self._root)._as_found.items():
            if name in self.parts and after != self._as_found[name]:
                _BEFORE_RUNNING[name, after] = self.parts[name]

    def _add(self, name: str, value: object) -> None:
        self._described[name].append(self._describe(value, name))

    def _describe(self, value: Any, name: str) -> object:
        """As JSON data. What has a name of its own becomes a part of its own, so that a miss can name it."""
        if value is None or _marks_the_run(name, value):
            return None
        if isinstance(value, str) and (not value or value in self._keys or is_credential(name, value)):
            self.credentials.append(value)
            return None  # as it is in CI, where no key is set
        if isinstance(value, Enum):
            return [value.name, self._describe(value.value, name)]
        if isinstance(value, str | PurePath):
            return self._portable(str(value))
        if isinstance(value, Number | bytes | UUID | date | timedelta | range):
            return str(value)
        if isinstance(value, re.Pattern):
            return [str(value.pattern), value.flags]
        if isinstance(value, set | frozenset):
            return sorted(json.dumps(self._describe(each, name)) for each in value)
        if isinstance(value, tuple):
            return [self._describe(each, name) for each in value]
        if id(value) in self._seen:
            return {"the same as": self._seen[id(value)][0]}
        self._seen[id(value)] = name, value  # kept, so that no id is used again
        if isinstance(value, Mapping) and value is not os.environ:
            return [[self._describe(key, ""), self._describe(each, str(key))] for key, each in value.items()]
        if isinstance(value, list | deque):
            return [self._describe(each, name) for each in value]
        return self._describe_object(value, name)

    def _describe_object(self, value: Any, name: str) -> object:
        if isinstance(value, partial):
            for keyword, each in value.keywords.items():
                self._add(keyword, each)
            return self._describe((value.func, value.args), name)
        if isinstance(value, MethodType):
            return self._describe((value.__func__, value.__self__), name)
        if isinstance(value, FunctionType):
            return self._describe_function(value)
        if isinstance(value, property):
            return self._describe(value.fget, name)
        if isinstance(value, type):
            return self._describe_class(value) if _is_own(value) else value.__name__
        if isinstance(value, ModuleType):
            return self._describe_module(value.__name__, Path(value.__file__ or "")) if _is_own(value) else ""
        try:
            return self._describe_instance(value, name)
        except (
            RuntimeError,
            TypeError,
            ValueError,
            LookupError,
        ) as error:  # a proxy for what does not exist yet
            if isinstance(error, RecursionError):
                raise
            return type(value).__name__

    def _describe_function(self, function: FunctionType) -> object:
        code = function.__code__
        closure = closure_of(function)
        if is_library(code.co_filename):  # it may be a decorator around the user's code
            inner = [
                each for each in closure.values() if isinstance(each, FunctionType | MethodType | partial)
            ]
            inner += getattr(function, "registry", {}).values()  # of `singledispatch`
            return [code.co_name, self._describe(tuple(inner), "")]
        self.folders.append(Path(code.co_filename).absolute().parent)
        parameters = inspect.signature(function, follow_wrapped=False).parameters.values()
        self._add_all({each.name: each.default for each in parameters if each.default is not each.empty})
        definition, used = definition_of(function), global_names(code)
        if definition is None:
            self._add_all({name: function.__globals__[name] for name in used if name in function.__globals__})
            self._add_all(closure)
            return bytecode(code)
        used += [
            name for each in getattr(definition, "decorator_list", []) for name, *_ in dotted_names(each)
        ]
        visible = {name: function.__globals__[name] for name in used if name in function.__globals__}
        self._follow(definition, {**visible, **closure}, function.__globals__.get("__package__") or "")
        return outline(definition)

    def _describe_class(self, kind: type) -> object:
        members = {
            name: getattr(each, "__func__", each)
            for name, each in vars(kind).items()
            if not name.startswith(("__", "_abc_"))
            or (isinstance(each, FunctionType) and definition_of(each))
        }
        self._add_all(members, prefix=kind.__name__)
        bases = [self._describe(base, "") for base in kind.__bases__]
        try:  # a schema's fields and docstring are a prompt too
            (definition,) = parsed(textwrap.dedent(inspect.getsource(kind))).body
        except (OSError, TypeError, ValueError):
            return [bases, kind.__doc__, list(vars(kind).get("__annotations__", ()))]
        declared = [each for each in getattr(definition, "body", []) if isinstance(each, ast.AnnAssign)]
        self._follow(ast.Module([*declared], []), vars(sys.modules[kind.__module__]), "")
        is_schema = any(base is not object and not _is_own(base) for base in kind.__mro__)
        return [bases, outline(declared), inspect.cleandoc(kind.__doc__ or "") if is_schema else ""]

    def _describe_instance(self, value: Any, name: str) -> object:
        kind = type(value)
        state = dict(getattr(value, "__dict__", None) or {})
        slots = [slot for base in kind.__mro__ for slot in getattr(base, "__slots__", ()) if slot[:2] != "__"]
        state |= {slot: getattr(value, slot) for slot in slots if hasattr(value, slot)}
        if _is_own(kind) or isinstance(value, SimpleNamespace):
            self._add_all(state, prefix=kind.__name__)
            return self._describe(kind, name)
        if hasattr(kind, "cache_clear"):
            self.caches.append(value)
        if hasattr(kind, "tolist") or hasattr(kind, "to_csv"):  # NumPy and pandas
            return (
                self._describe(value.tolist(), name)
                if hasattr(kind, "tolist")
                else value.to_csv(lineterminator="\n")
            )
        if "root_render_func" in state:  # a Jinja template keeps no source
            return literals(state["root_render_func"].__code__)
        if hasattr(kind, "base_url"):  # its path can name a deployment
            state["base_url"] = str(value.base_url)
        kept = [
            key
            for key in sorted(state)
            if _BEARS_ON_A_SCORE.fullmatch(key) or key in ("__wrapped__", "base_url")
        ]
        return [
            kind.__name__,
            self._describe({key: state[key] for key in kept if state[key] is not None}, name),
        ]

    def _describe_module(self, name: str, file: Path) -> object:
        if file.suffix == ".py" and file not in self._modules:
            self._modules.add(file)
            self.folders.append(file.parent)
            tree = parsed(file.read_text(encoding="utf-8-sig"))
            self._described[file.name].append(outline(tree))
            self._follow(tree, {}, name if file.stem == "__init__" else name.rpartition(".")[0])
        return ""

    def _follow(self, code: ast.AST, visible: Mapping[str, object], package: str) -> None:
        """Adds what the code names. Of `settings.PROMPT` that is the prompt, and not the other settings."""
        self.attributes |= {node.attr for node in ast.walk(code) if isinstance(node, ast.Attribute)}
        for name, *attributes in dict.fromkeys(dotted_names(code)):
            if name in visible and not name.startswith("__"):
                value = visible[name]
                for attribute in attributes:
                    inner = value.__doc__ if attribute == "__doc__" else _plain_attribute(value, attribute)
                    if inner is _NOT_PLAIN:
                        break
                    name, value = attribute, inner
                self._add(name, value)
        for name, file in imported_files(code, package):
            self._describe_module(name, file)

    def _add_all(self, values: Mapping[str, object], prefix: str = "") -> None:
        for name, value in values.items():
            self._add(f"{prefix}.{name}" if prefix else name, value)

    def _portable(self, text: str) -> str:
        """Hosts and checkouts differ between a laptop and CI."""
        if url := _URL.fullmatch(text):
            return f"//{url[1]}"
        if len(text) < 1000 and os.path.isabs(text) and Path(text).is_relative_to(self._root):
            return Path(text).relative_to(self._root).as_posix()
        return text


_NOT_PLAIN = object()


def _marks_the_run(name: str, value: object) -> bool:
    """A start time or a run's id is new in every process, so no recording could ever be found by it."""
    if isinstance(value, datetime):
        return value.microsecond > 0
    if isinstance(value, float):
        return bool(_START.search(name)) and value != round(value, 3)
    return isinstance(value, str | UUID) and bool(_RUN_ID.search(name))


def _plain_attribute(value: object, name: str) -> object:
    """What is stored under that name. A method or a property may use the whole object."""
    if isinstance(value, ModuleType) and not _is_own(value):
        return _NOT_PLAIN
    found = inspect.getattr_static(value, name, _NOT_PLAIN)
    return found if isinstance(value, ModuleType) or not hasattr(type(found), "__get__") else _NOT_PLAIN


def _is_own(defined: type | ModuleType) -> bool:
    module = defined if isinstance(defined, ModuleType) else sys.modules.get(defined.__module__)
    file = getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", ())), None)
    return not is_library(file) if file else module is None or module.__name__ == "__main__"
