"""The prompts from which a panel writes its own targets."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .paths import AbsentFile, locate
from .tables import read_table


def read_prompts(source: Any, *, prompt: str = "prompt") -> Sequence[Mapping[str, str]]:
    """Read prompts from a table, a DataFrame or a list. Each has "prompt", and its row's other columns."""
    source = locate(source)
    if isinstance(source, AbsentFile):
        return source
    table = read_table(source, [prompt])
    heading = table.require(prompt, 'say which to use with prompt="..."')
    columns = {**table.columns, "prompt": table.filled(heading)}
    rows = list(zip(*columns.values(), strict=True))
    table.check_distinct(rows, "prompt", "delete one")
    return [dict(zip(columns, cells, strict=True)) for cells in rows]
