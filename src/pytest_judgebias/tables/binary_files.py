"""Parquet, Excel and Inspect's .eval archives. Each library loads only when such a file is read.

Of several sheets in a workbook, the one with the most of the columns that are sought is read.
"""

import csv
import io
import json
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import StudyError
from .delimited import MOST_TITLE_LINES, column_positions, read_delimited
from .records import Records, as_text, frame_records
from .table import Table, column_key, heading_keys


def read_parquet(path: Path, most_bytes: int) -> Records:
    try:
        import pyarrow.parquet
    except ImportError:
        raise StudyError(f'{path} needs pyarrow: pip install "pytest-judgebias[parquet]"') from None
    import pandas as pd

    with _reading(path, "a Parquet file"):
        metadata = pyarrow.parquet.read_metadata(path)
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        check_size(path, sum(group.total_byte_size for group in groups), most_bytes)
        frame = pd.read_parquet(path, dtype_backend="pyarrow")
    return frame_records(frame, str(path))


def read_excel(path: Path, known: Collection[str], most_bytes: int) -> Table:
    """The sheet that has the most of the `known` headings."""
    import pandas as pd

    with _reading(path, "an Excel workbook"), _open_zip(path, most_bytes):
        frames = pd.read_excel(path, sheet_name=None, header=None, dtype=object, na_filter=False)
    sheets = {name: frame.to_numpy().tolist() for name, frame in frames.items() if not frame.empty}
    if not sheets:
        raise StudyError(f"{path} is empty")
    wanted = heading_keys(known)
    matches = {name: _most_headings(rows, wanted) for name, rows in sheets.items()}
    best = [name for name in sheets if matches[name] == max(matches.values())]
    if len(best) > 1 and matches[best[0]]:
        fix = "keep one, or pass pandas.read_excel(path, sheet_name=...) in place of the path"
        raise StudyError(f"{path}: the table could be on any of the sheets {best}; {fix}")
    # As CSV, a sheet's title rows and empty rows are treated like those of any other table.
    rows = sheets[best[0]]
    lines = list(map(_csv_line, rows))
    table, positions = read_delimited(str(path), lines, known), column_positions(str(path), lines, known)
    records = [{name: rows[place - 1][at] for name, at in positions.items()} for place in table.places]
    return replace(table, unit="row", records=records)


def _most_headings(rows: list[list[Any]], wanted: set[str]) -> int:
    return max(len(wanted & {column_key(str(cell)) for cell in row}) for row in rows[: MOST_TITLE_LINES + 1])


def _csv_line(row: list[Any]) -> str:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(map(as_text, row))
    return line.getvalue()


def read_eval(path: Path, most_bytes: int) -> dict[str, Any]:
    """What the same log holds as JSON. Its samples are unpacked one at a time, as they are asked for."""
    with _reading(path, "an Inspect log"), _open_zip(path, most_bytes) as archive:
        finished = "header.json" in archive.namelist()
        header = json.loads(archive.read("header.json" if finished else "_journal/start.json"))
        return {"eval": header["eval"], "samples": _samples(path, most_bytes)}


def _samples(path: Path, most_bytes: int) -> Iterator[Any]:
    with _reading(path, "an Inspect log"), _open_zip(path, most_bytes) as archive:
        for name in dict.fromkeys(archive.namelist()):  # a sample that was run again is there twice
            if name.startswith("samples/") and name.endswith(".json"):
                yield json.loads(archive.read(name))


@contextmanager
def _open_zip(path: Path, most_bytes: int) -> Iterator[Any]:
    if sys.version_info >= (3, 14):
        import zipfile
    else:
        from backports.zstd import zipfile

    with zipfile.ZipFile(path) as archive:
        check_size(path, sum(member.file_size for member in archive.infolist()), most_bytes)
        yield archive


def check_size(path: Path, size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise StudyError(f"{path} holds over {most_bytes // 10**6} MB; drop some rows or columns")


@contextmanager
def _reading(path: Path, kind: str) -> Iterator[None]:
    """The libraries raise many kinds of error for a damaged file, and some quote its contents."""
    try:
        yield
    except (StudyError, ImportError, MemoryError):
        raise
    except (FileNotFoundError, PermissionError):
        raise StudyError(f"cannot read {path}: it is absent or locked") from None
    except Exception as error:
        raise StudyError(f"{path} is damaged, or is not {kind} ({type(error).__name__})") from None
