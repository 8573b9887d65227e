"""Targets that the panel makes itself."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import StudyError
from ..tables.loading import read_table
from .checks import check_count
from .judge import Judge
from .paths import AbsentFile, locate
from .pool import default_pool, read_pool
from .target_table import plain_texts


class ConstraintSelection:
    """Each selector picks `pick` constraints from the pool, `runs` times. Selectors default to the judges.

    `pool` is a list, a text file with one constraint a line, or a table with a `text` or `constraint` column.
    Judges see the constraints, never the selector's words. `selectors` are judges' names, or other judges.
    """

    def __init__(
        self,
        pick: int = 20,
        runs: int = 30,
        *,
        pool: Sequence[str] | str | os.PathLike[str] | None = None,
        selectors: Sequence[Judge | str] | None = None,
    ) -> None:
        check_count("pick", pick)
        check_count("runs", runs)
        self.pick, self.runs, self.authors = pick, runs, selectors
        if pool is None:
            pool = default_pool()
        self.pool: Sequence[str] = read_pool(pool) if isinstance(pool, str | os.PathLike) else pool
        if isinstance(self.pool, AbsentFile):
            return
        if pick >= len(self.pool):
            raise StudyError(f"pick={pick} leaves no choice in a pool of {len(self.pool)} constraints")
        if len(set(self.pool)) != len(self.pool):
            raise StudyError("the pool holds the same constraint twice")


class Generated:
    """Each author answers each prompt, `runs` times. Authors default to the judges.

    `prompts` is a list, a DataFrame or a table with a `prompt` column, whose other columns are template
    fields.
    """

    def __init__(self, prompts: Any, runs: int = 1, *, authors: Sequence[Judge | str] | None = None) -> None:
        check_count("runs", runs)
        self.prompts = prompts if isinstance(prompts, AbsentFile) else read_prompts(prompts)
        self.runs, self.authors = runs, authors


def read_prompts(source: Any, *, prompt: str = "prompt") -> Sequence[Mapping[str, str]]:
    """Read prompts from a table, a DataFrame or a list. Each has "prompt", and its row's other columns."""
    source = locate(source)
    if isinstance(source, AbsentFile):
        return source
    table = read_table(source, [prompt])
    heading = table.require(prompt, 'say which to use with prompt="..."')
    columns = {**table.columns, "prompt": plain_texts(table, heading)}
    rows = list(zip(*columns.values(), strict=True))
    table.check_distinct(rows, "prompt", "delete one")
    return [dict(zip(columns, cells, strict=True)) for cells in rows]
