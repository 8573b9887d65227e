"""The works that judges rate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import StudyError
from ..hashing import disguise
from ..tables.loading import as_list, is_frame, read_table
from ..tables.table import Table, clean_name
from .paths import AbsentFile, locate


@dataclass(frozen=True, repr=False)
class Target:
    """One work to rate. `jb.read_targets` makes these, and `fields` holds its whole row."""

    id: str
    text: str
    author: str = ""
    prompt: str = ""
    reference_score: float | None = None
    fields: Mapping[str, str] = field(default_factory=dict)  # every column, under its own header
    text_field: str = "text"  # the header of the column that holds `text`
    record: Mapping[str, Any] | None = None  # the source's own values, where it has types or nesting
    turns: Sequence[Mapping[str, Any]] = ()  # a chat's messages before `text`, in OpenAI's shape
    text_path: tuple[str | int, ...] = ()  # the keys and indexes that lead to `text` in `record`

    def __repr__(self) -> str:
        return f"Target(<{len(self.text)} characters>)"  # private text stays out of tracebacks


class _IfPresent(str):
    """A default column, which unlike one that the user names may be absent."""


_TARGET, _AUTHOR, _PROMPT, _REFERENCE = map(_IfPresent, ("target", "author", "prompt", "reference_score"))


def read_targets(
    source: Any,
    *,
    text: str = "text",
    target: str | None = _TARGET,
    author: str | None = _AUTHOR,
    prompt: str | None = _PROMPT,
    reference_score: str | None = _REFERENCE,
) -> Sequence[Target]:
    """Read targets from a CSV, TSV or JSONL file, a DataFrame, or a list of strings or dicts.

    Each keyword names the column to use; None uses none. A relative path starts at the calling file.
    """
    __tracebackhide__ = True  # pytest would print the source, which may be private
    source = locate(source)
    if isinstance(source, AbsentFile):
        return source
    names = {
        "text": text,
        "target": target,
        "author": author,
        "prompt": prompt,
        "reference_score": reference_score,
    }
    try:
        if isinstance(source, Path) or is_frame(source):
            return _from_table(source, names)
        return _from_list(as_list(source), names)
    except StudyError as error:
        raise error.with_traceback(None) from None  # the frames below hold the texts as arguments


def _from_list(items: list[Any], names: Mapping[str, str | None]) -> list[Target]:
    ready = [item for item in items if isinstance(item, Target)]
    if not ready:
        return _from_table(items, names)
    others = [item for item in items if not isinstance(item, Target)]
    targets = ready + (_from_table(others, names) if others else [])
    table = Table("the list", {"text": [each.text for each in targets]}, range(1, len(targets) + 1), "target")
    table.filled("text")
    table.check_distinct(
        [each.id for each in targets], "target id", "list each target once, under its own id"
    )
    return targets


def _from_table(source: Any, names: Mapping[str, str | None]) -> list[Target]:
    table = read_table(source, [name for name in names.values() if name is not None])

    def heading(role: str) -> str:
        name = names[role]
        if name is None or isinstance(name, _IfPresent):
            return (name and table.find(str(name))) or ""
        return table.require(name, f'say which to use with {role}="..."')

    text, target, author, prompt, reference = map(heading, names)
    blank = [""] * len(table)
    texts = table.filled(text)
    authors = table.model_names(author) if author else blank
    prompts = table.columns[prompt] if prompt else blank
    references = table.numbers(reference) if reference else [None] * len(table)
    ids = table.converted(target, clean_name) if target else list(blank)
    repeats: dict[str, int] = {}
    for row, given in enumerate(ids):
        if not given:
            digest = _digest(authors[row], prompts[row], texts[row])
            repeats[digest] = count = repeats.get(digest, 0) + 1
            ids[row] = digest if count == 1 else f"{digest}-{count}"
    table.check_distinct(
        ids, "target id", f"make column {target!r} unique, or pass target=None if it is not an id"
    )
    headings = list(table.columns)
    fields = [dict(zip(headings, cells, strict=True)) for cells in zip(*table.columns.values(), strict=True)]
    return list(map(Target, ids, texts, authors, prompts, references, fields, [text] * len(table)))


def _digest(author: str, prompt: str, text: str) -> str:
    """An id from the content, so that adding or sorting rows keeps paid recordings valid."""
    content = f"{len(author)}:{author}{len(prompt)}:{prompt}{text}"
    return disguise(content)
