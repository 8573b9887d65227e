"""The one way in for tables: a file, a DataFrame or a list.

Headings match in any case, with spaces or hyphens for underscores. Text is kept as it is, with two
exceptions. Where every line ends in CRLF or CR, line breaks inside cells become LF, so that a Windows
checkout replays the same recordings. And ids and names lose their outer spaces and are normalised to NFC.
"""

import gzip
import os
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import StudyError
from .binary_files import check_size, read_eval, read_excel, read_parquet
from .delimited import read_delimited
from .json_documents import json_records, unpacked
from .records import Records, as_table, frame_records, list_records
from .table import Table

MOST_BYTES = 500_000_000  # once unpacked
MOST_EVAL_BYTES = 4_000_000_000  # most of such a log is events, which are not kept

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_EXCEL_SUFFIXES = (".xlsx", ".xlsm")
_PARQUET_SUFFIXES = (".parquet", ".pq")
TABLE_SUFFIXES = (".csv", ".tsv", *_JSON_SUFFIXES, *_EXCEL_SUFFIXES, *_PARQUET_SUFFIXES)

_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")  # str.splitlines would also split inside a text
_OPENS_AS_JSON = re.compile(r'\s*(\{\s*"|\[[ \t]*[{\r\n])')
_SAVE_AS_UTF8 = 'not UTF-8 text; save the file as UTF-8 (in Excel, as "CSV UTF-8")'


def read_table(source: Any, known: Sequence[str]) -> Table:
    """Read a table with at least one row.

    `known` are headings that tell the header from title rows. Plain strings go in the first of them.
    """
    return tabulate(load(source, known), known)


def load(source: Any, known: Sequence[str]) -> Table | Records:
    """The first half of `read_table`, for a caller that knows more shapes of record than it does."""
    if isinstance(source, str | os.PathLike):
        return _load_file(Path(source), known)
    if is_frame(source):
        return frame_records(source)
    return list_records(as_list(source))


def tabulate(loaded: Table | Records, known: Sequence[str]) -> Table:
    table = loaded if isinstance(loaded, Table) else as_table(unpacked(loaded, known), known[0])
    if not len(table):
        raise StudyError(f"{table.source} has no rows of data")
    return table


def is_frame(source: object) -> bool:
    return hasattr(type(source), "columns")


def as_list(source: Any) -> list[Any]:
    # Iterating over a mapping would silently take its keys for the texts.
    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
        raise StudyError(f"expected a path, a DataFrame or a list, not {type(source).__name__}")
    return list(source)


def format_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_lines(path: Path) -> list[str]:
    """The lines of a text file that is not blank, with their ends."""
    return _LINE.findall(_read_text(path))


def _read_text(path: Path) -> str:
    try:
        text = _read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise StudyError(f"{path}, line {line}: {_SAVE_AS_UTF8}") from None
    if "\0" in text[:4]:
        raise StudyError(f"{path}, line 1: {_SAVE_AS_UTF8}")
    # Where every line end was converted, as Git does on Windows, so were those inside cells.
    if "\r" in text and text.count("\n") in (0, text.count("\r\n")):
        text = text.replace("\r\n" if "\n" in text else "\r", "\n")
    if text.startswith("```") and text[-100:].rstrip().endswith("\n```"):
        text = text[text.index("\n") : text.rindex("```")]
    if not text or text.isspace():
        raise StudyError(f"{path} is empty")
    return text


def _read_bytes(path: Path) -> bytearray:
    content = bytearray()
    try:
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            while chunk := stream.read(2**20):
                content += chunk
                check_size(path, len(content), MOST_BYTES)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise StudyError(f"{path} is a damaged or incomplete gzip file") from None
    except OSError as error:
        raise StudyError(f"cannot read {path}: {error.strerror}") from None
    return content


def _load_file(path: Path, known: Sequence[str]) -> Table | Records:
    suffix = format_suffix(path)
    if logs := [path] if suffix == ".eval" else sorted(path.glob("*.eval")):
        return Records.numbered(str(path), [read_eval(log, MOST_EVAL_BYTES) for log in logs], "log")
    if suffix in _PARQUET_SUFFIXES:
        return read_parquet(path, MOST_BYTES)
    if suffix in _EXCEL_SUFFIXES:
        return read_excel(path, known, MOST_BYTES)
    text = _read_text(path)
    if suffix in _JSON_SUFFIXES or _OPENS_AS_JSON.match(text):
        return json_records(str(path), text)
    lines = _LINE.findall(text)
    del text  # a large file need not be in memory twice
    return read_delimited(str(path), lines, known)
