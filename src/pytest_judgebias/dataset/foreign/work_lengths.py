"""How long each line's work is, from a `length` column or else from its text."""

from ...errors import StudyError
from .lines import Lines
from .sheet import Sheet


def work_lengths(sheet: Sheet, lines: Lines) -> list[float | None]:
    """A column that merely has one of these headings is passed over where it holds something else."""
    if "length" in sheet and sheet.headings["length"] not in lines.dimensions:
        try:
            return _numbers(sheet)
        except StudyError:
            if "length" in sheet.stated:
                raise
    lengths: list[float | None] = sheet.values("text", lambda text: len(text) or None)
    if "text" in sheet and "text" not in sheet.stated:
        works = list(zip(lines.target, lines.label, strict=True))
        if len(set(zip(works, lengths, strict=True))) > len(set(works)):  # it is what the judges wrote
            return [None] * len(lengths)
    return lengths


def _numbers(sheet: Sheet) -> list[float | None]:
    heading = sheet.headings["length"]
    lengths = sheet.scores(heading).numbers(heading)
    for line, length in enumerate(lengths):
        if length is not None and length < 0:
            raise sheet.table.error(line, f"the length in column {heading!r} is negative")
    return lengths
