"""The one way in for tables: a file, a DataFrame or a list."""

import gzip
import os
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import StudyError
from .delimited import read_delimited
from .records import from_frame, from_records, read_json
from .table import Table

MOST_BYTES = 500_000_000  # after gunzip

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
DELIMITED_SUFFIXES = (".csv", ".tsv")

_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")  # str.splitlines would also split inside a text
_SAVE_AS_UTF8 = 'not UTF-8 text; save the file as UTF-8 (in Excel, as "CSV UTF-8")'


def read_table(source: Any, known: Sequence[str]) -> Table:
    """Read a table with at least one row.

    `known` are headings that tell the header from title rows. Plain strings go in the first of them.
    """
    if isinstance(source, str | os.PathLike):
        table = _read_file(Path(source), known)
    elif is_frame(source):
        table = from_frame(source)
    else:
        table = from_records("the list", as_list(source), known[0])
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
    lines: list[str] = _LINE.findall(text)
    if lines and lines[0].startswith("```") and text[-100:].rstrip().endswith("\n```"):
        last = max(number for number, line in enumerate(lines) if line.startswith("```"))
        lines[0] = lines[last] = "\n"
    if all(map(str.isspace, lines)):
        raise StudyError(f"{path} is empty")
    return lines


def _read_bytes(path: Path) -> bytes:
    chunks: list[bytes] = []
    size = 0
    try:
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            while chunk := stream.read(2**20):
                chunks.append(chunk)
                size += len(chunk)
                if size > MOST_BYTES:
                    raise StudyError(f"{path} holds over {MOST_BYTES // 10**6} MB; drop some rows or columns")
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise StudyError(f"{path} is a damaged or incomplete gzip file") from None
    except OSError as error:
        raise StudyError(f"cannot read {path}: {error.strerror}") from None
    return b"".join(chunks)


def _read_file(path: Path, known: Sequence[str]) -> Table:
    lines, suffix = read_lines(path), format_suffix(path)
    opens_as_json = re.match(r'\s*(\{\s*"|\[\s*(\{|$))', lines[0])
    if suffix in JSON_SUFFIXES or opens_as_json:
        return read_json(str(path), lines, known[0])
    return read_delimited(str(path), lines, known)
