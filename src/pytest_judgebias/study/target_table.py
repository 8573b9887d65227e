"""A source of targets, and which of its values plays which role."""

import json
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from ..errors import StudyError
from ..exports.envelopes import holds_messages
from ..exports.known_logs import format_of
from ..exports.log_format import LogFormat
from ..exports.trace_shapes import TRACE_HEADINGS, Exchange, answer_in, exchange_in
from ..tables.loading import load, tabulate
from ..tables.nested import Found
from ..tables.picking import Column, pick, with_column
from ..tables.records import Records, as_cells
from ..tables.table import Table
from .human_cells import Mark, read_marks, with_human_columns

T = TypeVar("T")


class DefaultColumn(str):
    """A column that the user did not name, so it may be absent."""


class TargetTable:
    def __init__(self, source: Any, columns: Mapping[str, Column | None]) -> None:
        self._columns = dict(columns)
        self._named_text = not isinstance(columns["text"], DefaultColumn)
        self._no_prompt = columns["prompt"] is None
        known = [str(name) if isinstance(name, str) else role for role, name in columns.items() if name]
        if not self._named_text or callable(columns["text"]):
            known += TRACE_HEADINGS
        loaded = load(source, known)
        log = format_of(loaded)
        if log and isinstance(loaded, Records) and not (log.is_table and self._has_text(loaded)):
            loaded = _works(log, loaded)
            self._columns |= {
                role: name for role, name in log.target_columns.items() if self._is_default(role)
            }
        self.table = tabulate(loaded, known)
        for role in filter(self._is_default, columns):
            self._columns[role] = self.table.find(role)
        text = self._columns["text"]
        self._text_field = (self.table.find(text) or text) if isinstance(text, str) else None

    def column(self, role: str, convert: Callable[[Table, str], list[T]], absent: T) -> list[T]:
        name = self._columns[role]
        if name is None:
            return [absent] * len(self.table)
        return convert(*with_column(self.table, name, role, _fix(role)))

    def marks(self) -> list[tuple[Mark, ...]]:
        if (columns := self._columns["reference_score"]) is None:
            return [()] * len(self.table)
        return read_marks(*with_human_columns(self.table, columns, _fix("reference_score")))

    def exchanges(self) -> list[Exchange]:
        table, text, prompt = self.table, self._columns["text"], self._columns["prompt"]
        answers = self._traced_answers() if text is None else pick(table, text, _fix("text"))
        if len(table) == 1 and table.unit == "line" and _is_a_column(answers[0].value):
            cause = "the text is not a text or a chat, but a whole column; write one record for each target"
            raise table.error(0, cause)
        questions = [None] * len(table) if prompt is None else pick(table, prompt, _fix("prompt"))
        exchanges = list(map(self._exchange, range(len(table)), answers, questions))
        # JSON inside a string may hide what the table's own check would have refused.
        as_cells(table, self._text_field or "text", list(map(_all_text, exchanges)))
        return exchanges

    def text_field(self, exchange: Exchange) -> str:
        if self._text_field:
            return self._text_field
        steps = exchange.steps if self._named_text else exchange.steps[:1]
        return ".".join(map(str, steps)) or "text"

    def _has_text(self, loaded: Records) -> bool:
        return self._named_text or "text" in loaded.items[0]

    def _is_default(self, role: str) -> bool:
        return isinstance(self._columns[role], DefaultColumn)

    def _traced_answers(self) -> list[Found]:
        answers = [answer_in(self.table.record(row)) for row in range(len(self.table))]
        if not any(answers):
            raise self.table.lacks("text", _fix("text"))
        return [answer or Found(None) for answer in answers]

    def _exchange(self, row: int, answer: Found, question: Found | None) -> Exchange:
        named = self._columns["text"] is not None
        try:
            exchange = exchange_in(self.table.record(row), answer, question, named=named)
        except ValueError as error:
            raise self.table.error(row, str(error)) from None
        if not exchange.text.strip():
            empty = f"column {self._text_field!r} is empty" if self._text_field else "there is no answer"
            if isinstance(answer.value, Mapping | list):
                empty = "the assistant gives no answer in text"
            raise self.table.error(row, f"{empty}; fill it in or delete the row")
        return replace(exchange, prompt="") if self._no_prompt else exchange


def _works(log: LogFormat, loaded: Records) -> Records:
    samples = log.each(loaded, log.works)
    works = [work for work in samples if work is not None]
    if 0 < len(works) < len(samples):
        note = "%s: %d of %d samples have no answer, and are left out."
        logging.getLogger("pytest_judgebias").warning(
            note, loaded.source, len(samples) - len(works), len(samples)
        )
    if log.is_table:  # each comparison repeats the answers that it is about
        works = list({json.dumps(work, default=str): work for work in works}.values())
    if not works:
        raise StudyError(f"{loaded.source} is from {log.name}, but holds no answers")
    return Records.numbered(loaded.source, works, "answer")


def _is_a_column(value: Any) -> bool:
    """In a file of one object, a list of texts is a table in a layout that could not be read."""
    if isinstance(value, Mapping):
        return bool(value) and all(map(str.isdecimal, value))
    return isinstance(value, list) and len(value) > 1 and all(isinstance(each, str) for each in value)


def plain_texts(table: Table, heading: str) -> Sequence[str]:
    """A column that a model will read as one text, so that a chat must not stand in it as JSON."""
    for row, record in enumerate(table.records or ()):
        if holds_messages(record.get(heading), "user"):
            raise table.error(row, f"column {heading!r} holds a chat or a message; it must be a text")
    return table.filled(heading)


def _all_text(exchange: Exchange) -> str:
    turns = json.dumps(exchange.turns, ensure_ascii=False) if exchange.turns else ""
    return exchange.text + exchange.prompt + turns


def _fix(role: str) -> str:
    return f'say which to use with {role}="..."'
