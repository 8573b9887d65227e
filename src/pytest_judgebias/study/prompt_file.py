"""A judge's production prompt, from the file that holds it."""

import json
import re
from collections.abc import Mapping
from typing import Any

from ..errors import StudyError
from .paths import PathLike, beside_caller

# `{{"score": 1}}` is an escaped brace of the other syntax, and `{{ text }}` is not.
_JINJA = re.compile(r"\{%|\{\{-?\s*[A-Za-z_][\w.]*\s*(\||\[|\(|-?\}\})")


def read_prompt(
    path: PathLike, *, syntax: str | None = None, params: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Keywords for `jb.Judge`, as in `jb.Judge("name", "model", **jb.read_prompt("prompt.txt"))`.

    The file is a template, or JSON: a list of messages, or a request whose other keys become `params`.
    Fields such as `{{ text }}` make it Jinja, unless `syntax` says otherwise. `params` are added to the
    file's. A relative path starts at the calling file.
    """
    file = beside_caller(path)
    try:
        text = file.read_text("utf-8-sig")
    except OSError as error:
        raise StudyError(f"cannot read the prompt {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise StudyError(f"the prompt {file} is not UTF-8 text; save it as that") from None
    try:
        keywords = _request(text, file.name)
    except StudyError:
        if file.suffix.lower() == ".json":
            raise
        keywords = {"template": text.removesuffix("\n")}
    shown = keywords.get("template") or json.dumps(keywords.get("messages"), ensure_ascii=False)
    if params:
        keywords["params"] = {**keywords.get("params", {}), **params}
    return {**keywords, "syntax": syntax or ("jinja" if _JINJA.search(shown) else "format")}


def _request(text: str, name: str) -> dict[str, Any]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise StudyError(f"the prompt {name} is not valid JSON: {error}") from None
    if isinstance(data, list):
        return {"messages": data}
    if not isinstance(data, dict) or "messages" not in data:
        raise StudyError(f'the prompt {name} must be a list of messages, or a request with "messages"')
    params = {key: value for key, value in data.items() if key not in ("messages", "model", "stream")}
    return {"messages": data["messages"], "params": params}
