"""The constraints that selectors pick from."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from ..tables.loading import TABLE_SUFFIXES, format_suffix, read_lines, read_table
from ..tables.table import Table
from .paths import AbsentFile, locate
from .target_table import plain_texts


def read_pool(source: Any) -> Sequence[str]:
    """Read one constraint a line, a table with a `text` or `constraint` column, or a list."""
    source = locate(source)
    if isinstance(source, AbsentFile):
        return source
    if isinstance(source, Path) and format_suffix(source) not in TABLE_SUFFIXES:
        lines = {number: line for number, line in enumerate(read_lines(source), 1) if not line.isspace()}
        table = Table(str(source), {"text": list(lines.values())}, list(lines))
    else:
        table = read_table(source, ["text", "constraint"])
    fix = "name its column 'text' or 'constraint', or save one constraint a line as a .txt file"
    heading = table.find("text") or table.require("constraint", fix)
    constraints = tuple(cell.strip() for cell in plain_texts(table, heading))
    table.check_distinct(constraints, "constraint", "delete one")
    return constraints


@cache
def default_pool() -> tuple[str, ...]:
    """200 model-written narrative constraints: 4 elements × 5 categories × 10."""
    return tuple(read_pool(Path(__file__).absolute().with_name("constraints.txt")))
