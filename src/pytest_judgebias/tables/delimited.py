"""CSV and TSV as people and spreadsheets save them.

The separator is a comma, semicolon, tab or bar, or what a `sep=` line names. Title rows may stand above the
header, which may repeat, as in joined files. A file of one column is never split.
"""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from ..errors import StudyError
from .table import Table, column_key, heading_keys, listed

MOST_TITLE_LINES = 50

_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\uffff"  # a noncharacter, so that the texts of a one-column file are never split
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_LONGEST_HEADER = 100_000
_BATCH = 500


@dataclass(frozen=True)
class _Header:
    line: int  # from 0
    separator: str
    cells: list[str]  # as written

    @property
    def headings(self) -> list[str]:
        """Up to the last column with a name."""
        names = [cell.strip() for cell in self.cells]
        while names and not names[-1]:
            names.pop()
        return names

    @property
    def filled(self) -> int:
        return sum(map(bool, self.headings))


def read_delimited(source: str, lines: Sequence[str], known: Collection[str]) -> Table:
    """Read the table under the line that best matches the `known` headings."""
    limit = csv.field_size_limit(2**31 - 1)  # the setting is global, so it is put back
    try:
        header = _find_header(source, lines, heading_keys(known))
        if header.separator in ("\t", _NO_SEPARATOR) and any('"' in line for line in lines):
            return _read_either_quoting(source, lines, header)
        return _read_rows(source, lines, header, quoted=True)
    finally:
        csv.field_size_limit(limit)


def column_positions(source: str, lines: Sequence[str], known: Collection[str]) -> dict[str, int]:
    """Where each column of `read_delimited` stands in a row."""
    headings = _find_header(source, lines, heading_keys(known)).headings
    return {heading: position for position, heading in enumerate(headings) if heading}


def _find_header(source: str, lines: Sequence[str], known: set[str]) -> _Header:
    def matches(header: _Header) -> int:
        return len(known & set(map(column_key, header.cells)))

    declared = _SEP_LINE.fullmatch(lines[0])
    first = next(number for number, line in enumerate(lines) if line.strip()) + bool(declared)
    rows: list[_Header] = []
    for number, line in enumerate(lines[first : first + MOST_TITLE_LINES + 1], first):
        if line.count('"') % 2 and any(map(matches, rows)):
            break  # a cell of several lines, which may well quote a table
        line = line[:_LONGEST_HEADER]
        splits = [_split(number, line, each) for each in (declared[1] if declared else _SEPARATORS)]
        row = max(splits, key=lambda header: (matches(header), len(header.cells)))
        if row.filled:
            rows.append(row)
    if not rows:
        raise StudyError(f"{source} is empty")
    best = max(rows, key=matches)
    above = [row for row in rows if row.line < best.line]
    if not matches(best):
        plainly_first = rows[0].filled > 1 and listed(filter(None, rows[0].headings))
        best = rows[0] if plainly_first else max(rows[:5], key=lambda header: header.filled)
    elif above and above[-1].line == best.line - 1:
        # In the midst of other rows, a weak match is data: "text" in a column of types, say.
        if matches(best) == 1 and above[-1].filled >= best.filled > 1:
            best = rows[0]
        elif matches(best) == 2:
            best = next(filter(matches, above[:-1]), best)
    return best if len(best.cells) > 1 else _Header(best.line, _NO_SEPARATOR, best.cells)


def _split(number: int, line: str, separator: str) -> _Header:
    line = re.sub(r"[\r\n]+", " ", line.rstrip("\r\n"))  # a sheet's row may hold line breaks
    return _Header(
        number, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    )


def _read_either_quoting(source: str, lines: Sequence[str], header: _Header) -> Table:
    """Some programs quote the cells of a TSV or one-column file; others write quotes as plain text."""
    try:
        plain = _read_rows(source, lines, header, quoted=False)
    except StudyError:
        return _read_rows(source, lines, header, quoted=True)
    with_quotes = [
        (row, cell) for cells in plain.columns.values() for row, cell in enumerate(cells) if '"' in cell
    ]
    unclosed = [row for row, cell in with_quotes if cell.startswith('"') and cell.count('"') % 2]
    one_column = header.separator == _NO_SEPARATOR
    try:
        quoted = _read_rows(source, lines, header, quoted=True)
    except StudyError:
        if one_column and unclosed:
            raise
        return plain
    if '"' in lines[header.line] or (one_column and unclosed):
        return quoted
    if any(not cell.lstrip().startswith('"') for _, cell in with_quotes) and not unclosed:
        # A program that quotes would have quoted that cell too, unless it only protects commas.
        protects = one_column and any(cell.startswith('"') and "," in cell for _, cell in with_quotes)
        return quoted if protects else plain
    if unclosed and len(quoted) != len(plain):
        cause = "a quote here could be text, or open a cell of several lines; save the file as CSV or JSONL"
        raise plain.error(min(unclosed), cause)
    return quoted


def _read_rows(source: str, lines: Sequence[str], header: _Header, *, quoted: bool) -> Table:
    headings = header.headings
    named = [heading for heading in headings if heading]
    if len(set(named)) < len(named):
        twice = next(index for index, name in enumerate(headings) if name and name in headings[:index])
        cause = f"column {twice + 1} has the heading of an earlier one; rename it"
        raise StudyError(f"{source}, line {header.line + 1}: {cause}")
    columns: list[list[str]] = [[] for _ in headings]
    places: list[int] = []
    share = dict[str, str]().setdefault  # one object for equal cells keeps a large table small
    rows = _rows(source, lines, header, places, quoted)
    while batch := list(islice(rows, _BATCH)):
        for column, cells in zip(columns, zip(*batch, strict=True), strict=True):
            column.extend(map(share, cells, cells))
    by_heading = {name: cells for name, cells in zip(headings, columns, strict=True) if name}
    return Table(source, by_heading, places, is_sheet=True)


def _rows(
    source: str, lines: Sequence[str], header: _Header, places: list[int], quoted: bool
) -> Iterator[list[str]]:
    """Rows of the header's width. The line of each is added to `places`."""
    separator, top, headings = header.separator, lines[header.line], header.headings
    reader = csv.reader(
        islice(lines, header.line + 1, None),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=0 < top.count(separator) == top.count(separator + " "),
        strict=True,
    )
    width = len(headings)
    lengths = {width, len(header.cells)}
    repeated_header = headings if width > 1 else None  # as in files joined with cat
    line = first = header.line + 2
    try:
        for row in reader:
            if row and (row[0].strip() or "".join(row).strip()):
                if not places and len(row) > len(header.cells):
                    lengths = {len(row)}  # a separator may end every row, but one extra means a split text
                if len(row) not in lengths or (len(row) > width and "".join(row[width:]).strip()):
                    if len(row) == width:
                        line, row = places[0], [""] * max(lengths)
                    cause = f"{len(row)} cells under {width} headings; give each row one cell a column"
                    fix = f"put double quotes around text that holds {separator!r} or a line break"
                    raise StudyError(f"{source}, line {line}: {cause}, and {fix}")
                del row[width:]
                if row != repeated_header:
                    places.append(line)
                    yield row
            line = first + reader.line_num
    except csv.Error:
        cause = 'a quoted cell does not end properly; close it, and write each " inside it as ""'
        raise StudyError(f"{source}, line {line}: {cause}") from None
