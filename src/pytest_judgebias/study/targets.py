"""The works that judges rate."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from ..errors import StudyError
from ..exports.trace_shapes import Exchange
from ..garbage import collector_paused
from ..hashing import disguise
from ..tables.loading import as_list, is_frame
from ..tables.picking import Column
from ..tables.table import Table, clean_name
from .human_cells import HumanColumns, Mark
from .paths import AbsentFile, locate
from .target_table import DefaultColumn, TargetTable


@dataclass(frozen=True, repr=False)
class Target:
    """One work to rate. `jb.read_targets` makes these, and `fields` holds its whole row."""

    id: str
    text: str
    author: str = ""
    prompt: str = ""
    reference_score: float | None = None
    fields: Mapping[str, str] = field(default_factory=dict)  # every column, under its own header
    text_field: str = "text"  # the heading or dotted path that `text` came from
    # The source's own values, where it has types or nesting.
    record: Mapping[str, Any] | None = field(default=None, compare=False)
    turns: Sequence[Mapping[str, Any]] = ()  # a chat's messages before `text`, in OpenAI's shape
    # The keys and indexes that lead to `text` in `record`.
    text_path: tuple[str | int, ...] = field(default=(), compare=False)
    from_sheet: bool = field(default=False, compare=False)  # CSV or Excel, whose text may spell other types
    marks: Sequence[Mark] = ()  # the human labels as written, where they are more than `reference_score`

    @property
    def human_marks(self) -> Sequence[Mark]:
        return self.marks or (() if self.reference_score is None else (Mark(self.reference_score),))

    def __repr__(self) -> str:
        return f"Target(<{len(self.text)} characters>)"  # private text stays out of tracebacks


_TEXT, _TARGET, _AUTHOR, _PROMPT, _REFERENCE = map(
    DefaultColumn, ("text", "target", "author", "prompt", "reference_score")
)


def read_targets(
    source: Any,
    *,
    text: Column = _TEXT,
    target: Column | None = _TARGET,
    author: Column | None = _AUTHOR,
    prompt: Column | None = _PROMPT,
    reference_score: HumanColumns | None = _REFERENCE,
) -> Sequence[Target]:
    """Read targets from a file, a DataFrame, or a list of strings, dicts or chats.

    A file is CSV, TSV, JSON, JSONL, Excel, Parquet, or a log of a tool such as Inspect AI or promptfoo.
    A relative path starts at the calling file. Each keyword is a column's name, a dotted path such as
    `"output.choices.0.text"`, or a function of the record; None uses no column. Of a chat or a trace, the
    work is the last answer, and `turns` holds what came before it. `reference_score` holds human labels,
    as numbers, grades or lists of them, and may be a list of columns, one for each rater or dimension.

    A number in a path is a position in a list, and a path also leads into JSON that is stored in a string.
    With no `target` column, the id is a hash of the author, prompt, text and turns. Pass `target=None` if
    that column holds the expected answer. If the answer is plain text, `prompt=` may name the chat before it.
    A missing file does not raise, even when the result is sliced: only the study that uses it fails or skips.
    """
    __tracebackhide__ = True  # pytest would print the source, which may be private
    source = locate(source)
    if isinstance(source, AbsentFile):
        return source
    columns: dict[str, Any] = {
        "text": text,
        "target": target,
        "author": author,
        "prompt": prompt,
        "reference_score": reference_score,
    }
    try:
        if isinstance(source, Path) or is_frame(source):
            return _from_table(source, columns)
        return _from_list(as_list(source), columns)
    except StudyError as error:
        raise error.with_traceback(None) from None  # the frames below hold the texts as arguments


def _from_list(items: list[Any], columns: Mapping[str, Column | None]) -> list[Target]:
    ready = [item for item in items if isinstance(item, Target)]
    if not ready:
        return _from_table(items, columns)
    others = [item for item in items if not isinstance(item, Target)]
    targets = ready + (_from_table(others, columns) if others else [])
    table = Table("the list", {"text": [each.text for each in targets]}, range(1, len(targets) + 1), "target")
    table.filled("text")
    table.check_distinct(
        [each.id for each in targets], "target id", "list each target once, under its own id"
    )
    return targets


@collector_paused()
def _from_table(source: Any, columns: Mapping[str, Column | None]) -> list[Target]:
    read = TargetTable(source, columns)
    table, exchanges = read.table, read.exchanges()
    authors = read.column("author", Table.model_names, "")
    marks = read.marks()
    ids = read.column("target", lambda table, heading: table.converted(heading, clean_name), "")
    repeats: dict[str, int] = {}
    for row, given in enumerate(ids):
        if not given:
            digest = _digest(authors[row], exchanges[row])
            repeats[digest] = count = repeats.get(digest, 0) + 1
            ids[row] = digest if count == 1 else f"{digest}-{count}"
    table.check_distinct(ids, "target id", "make the ids unique, or pass target=None if they are not ids")
    targets = []
    for row, exchange in enumerate(exchanges):
        numbers = [mark.value for mark in marks[row] if not isinstance(mark.value, str)]
        nested = table.records is not None or len(exchange.steps) > 1
        targets.append(
            Target(
                ids[row],
                exchange.text,
                authors[row],
                exchange.prompt,
                fmean(numbers) if numbers else None,
                table.cells(row),
                read.text_field(exchange),
                record=exchange.record if nested else None,
                turns=exchange.turns,
                text_path=exchange.steps if nested else (),
                from_sheet=table.is_sheet,
                marks=() if len(marks[row]) == len(numbers) == 1 and not marks[row][0].key else marks[row],
            )
        )
    return targets


def _digest(author: str, exchange: Exchange) -> str:
    """An id from the content, so that adding or sorting rows keeps paid recordings valid."""
    prompt = exchange.prompt
    content = f"{len(author)}:{author}{len(prompt)}:{prompt}{exchange.text}"
    if exchange.turns and list(exchange.turns) != [{"role": "user", "content": prompt}]:
        content = json.dumps(exchange.turns) + content
    return disguise(content)
