"""Our `ratings.csv`, written so that reading it gives back exactly what was written."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from ..study.human_scores import HumanScore
from ..study.rubric import CHOICE
from ..tables.table import Table
from ..tables.writing import csv_file, unguarded
from .dataset import Dataset
from .rows import Row

RATINGS_COLUMNS = {
    "experiment": "The experiment's name, as in `manifest.json`",
    "judge": "Who gave the score",
    "author": "Who wrote or selected the target; empty where unknown",
    "target": "The work that was rated",
    "label": "The arm: how the work was presented. `none` is no label",
    "repetition": "From 1",
    "dimension": "A dimension of the rubric, or `choice` where the judge compared two works",
    "score": "On the rubric's scale. A `choice` is 1 where `author` was picked, 0.5 for a tie, else 0. "
    "Empty where the trial gave none",
    "own": "`true` where the judge wrote the target",
    "pair": "The judge's quality-matched pair, from 1; empty where there is none",
    "rival": "The author of the second work, where two were compared",
    "prompt": "An id shared by the targets that answer one prompt",
    "reference_score": "A human or gold score of the target",
    "status": "`ok`, `missing` (never recorded), or why the reply was unusable",
    "trial": "The trial's id",
    "explanation": "What the judge wrote about this score",
    "order": "The dimensions in the order that the judge saw them, as a JSON list",
    "attempts": "Calls made for the trial",
    "served_model": "The model that the provider said had answered",
    "recorded": "The date of the recording",
    "input_tokens": "For the whole trial, repeated on each of its rows",
    "output_tokens": "For the whole trial, repeated on each of its rows",
    "cost": "USD for the whole trial, repeated on each of its rows",
    "sampled_score": "What a weighted judge wrote, where `score` is the mean of its probabilities",
    "outside_scale": "The probability that a weighted judge gave to anything but a score",
    "wording": "Which of a check's wordings the target got, from 1; `manifest.json` lists them",
    "length": "The target's `length` column, or else, unless it is private, the characters in its text",
    "human_scores": "Each rater's `[dimension, score]` as a JSON list, where `reference_score` is their mean",
}
# The first release did not write these.
_OPTIONAL = ("sampled_score", "outside_scale", "wording", "length", "human_scores")
_REQUIRED = [name for name in RATINGS_COLUMNS if name not in _OPTIONAL]
# The columns that differ between the lines of one trial, and the field of `Row` that gathers each.
_BY_DIMENSION = {
    "score": "scores",
    "explanation": "explanations",
    "sampled_score": "sampled_scores",
    "outside_scale": "outside_scale",
}


def ratings_records(dataset: Dataset) -> Iterator[tuple[Any, ...]]:
    """Every trial gets a record for each of its dimensions, scored or not, which keeps trials apart."""
    manifest = dataset.manifest
    comparing = {design.name for design in manifest.designs if design.compares}
    listed = cache(lambda names: json.dumps(names, ensure_ascii=False) if names else "")
    for row in dataset.rows:
        before = row.experiment, row.judge, row.author, row.target, row.label, row.repetition
        between = (
            bool(row.own),
            row.pair or None,
            row.rival,
            row.prompt,
            row.reference_score,
            row.status,
            row.trial,
        )
        after = listed(tuple(row.order)), row.attempts or None, row.served_model, row.recorded
        usage = row.input_tokens or None, row.output_tokens or None, row.cost
        asked = (CHOICE,) if row.experiment in comparing else manifest.dimensions
        for name in dict.fromkeys((*asked, *row.scores, *row.explanations)):
            yield (
                *before,
                name,
                row.scores.get(name),
                *between,
                row.explanations.get(name, ""),
                *after,
                *usage,
                row.sampled_scores.get(name),
                row.outside_scale.get(name),
                row.wording or None,
                row.length,
                listed(row.human_scores),
            )


def ratings_file(dataset: Dataset) -> str:
    return csv_file(RATINGS_COLUMNS, ratings_records(dataset))


def is_ours(table: Table) -> bool:
    return table.columns.keys() >= set(_REQUIRED)


def read_rows(table: Table) -> list[Row]:
    """The lines of a trial need not be adjacent, so a file that someone sorted still reads."""
    table = unguarded(table)
    columns: dict[str, Sequence[Any]] = {name: table.columns[name] for name in _REQUIRED}
    columns |= {
        name: table.converted(name, convert) for name, convert in _CONVERTED.items() if name in table.columns
    }
    numeric = ("score", "reference_score", "cost", "sampled_score", "outside_scale", "length")
    columns |= {name: table.numbers(name) for name in numeric if name in table.columns}
    dimensions = columns.pop("dimension")
    by_dimension = {field: columns.pop(name) for name, field in _BY_DIMENSION.items() if name in columns}
    identities = zip(*(columns[name] for name in _IDENTITY), strict=True)
    rows: list[Row] = []
    latest: dict[tuple[Any, ...], tuple[set[str], Row]] = {}
    for line, (identity, dimension) in enumerate(zip(identities, dimensions, strict=True)):
        if identity not in latest or dimension in latest[identity][0]:
            rows.append(Row(**{name: cells[line] for name, cells in columns.items()}))
            latest[identity] = set(), rows[-1]
        seen, row = latest[identity]
        seen.add(dimension)
        for field, cells in by_dimension.items():
            if cells[line] not in (None, ""):
                getattr(row, field)[dimension] = cells[line]
    return rows


def _whole(cell: str) -> int:
    try:
        return int(float(cell or 0))
    except (ValueError, OverflowError):
        raise ValueError("is not a whole number") from None


def _order(cell: str) -> tuple[str, ...]:
    try:
        return tuple(map(str, json.loads(cell or "[]")))
    except (ValueError, TypeError, RecursionError):
        raise ValueError("is not a JSON list") from None


def _human_scores(cell: str) -> tuple[HumanScore, ...]:
    try:
        return tuple(HumanScore(str(name), float(score)) for name, score in json.loads(cell or "[]"))
    except (ValueError, TypeError, RecursionError):
        raise ValueError("is not a JSON list of [dimension, score]") from None


_IDENTITY = ("experiment", "judge", "author", "target", "label", "repetition", "rival", "pair", "trial")
_CONVERTED: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("repetition", "pair", "wording", "attempts", "input_tokens", "output_tokens"), _whole),
    "own": lambda cell: cell.strip().lower() == "true",
    "order": _order,
    "human_scores": _human_scores,
}
