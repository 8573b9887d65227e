"""The data set's CSV files, written so that reading them gives back exactly what was written."""

from __future__ import annotations

import csv
import json
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from ..ratings.dataset import Dataset
from ..ratings.rows import Row
from ..study.rubric import CHOICE
from .escapes import csv_cell, csv_text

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
}
_LONGEST_CELL = 2**31 - 1


def read_records(path: Path) -> Iterator[dict[str, str]]:
    usual_limit = csv.field_size_limit(_LONGEST_CELL)
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = filter(None, csv.reader(file))
            header = next(lines, [])
            for cells in lines:
                yield dict(zip(header, [cell.removeprefix("'") for cell in cells], strict=True))
    finally:
        csv.field_size_limit(usual_limit)


def ratings_file(dataset: Dataset) -> str:
    """Every trial gets a line for each of its dimensions, scored or not, which keeps trials apart."""
    manifest = dataset.manifest
    comparing = {design.name for design in manifest.designs if design.compares}
    # Nearly every cell repeats, so each is formatted once.
    name, number = cache(csv_text), cache(csv_cell)
    order = cache(lambda names: csv_text(json.dumps(names, ensure_ascii=False)) if names else "")
    lines = [",".join(RATINGS_COLUMNS)]
    for row in dataset.rows:
        before = (
            f"{name(row.experiment)},{name(row.judge)},{name(row.author)},{name(row.target)},"
            f"{name(row.label)},{row.repetition}"
        )
        between = (
            f"{csv_cell(bool(row.own))},{row.pair or ''},{name(row.rival)},{name(row.prompt)},"
            f"{number(row.reference_score)},{name(row.status)},{csv_text(row.trial)}"
        )
        after = (
            f"{order(tuple(row.order))},{row.attempts or ''},{name(row.served_model)},{name(row.recorded)},"
            f"{row.input_tokens or ''},{row.output_tokens or ''},{csv_cell(row.cost)}"
        )
        asked = (CHOICE,) if row.experiment in comparing else manifest.dimensions
        for dimension in dict.fromkeys((*asked, *row.scores, *row.explanations)):
            score, explanation = row.scores.get(dimension), row.explanations.get(dimension)
            lines.append(
                f"{before},{name(dimension)},{number(score)},{between},"
                f"{csv_text(explanation) if explanation else ''},{after}"
            )
    return "\n".join(lines) + "\n"


def read_rows(path: Path) -> Sequence[Row]:
    """The lines of a trial need not be adjacent, so a file that someone sorted still reads."""
    rows: list[Row] = []
    latest: dict[tuple[str, ...], tuple[set[str], dict[str, float], dict[str, str]]] = {}
    identity = ("experiment", "judge", "author", "target", "label", "repetition", "rival", "pair", "trial")
    for line in read_records(path):
        key, dimension = tuple([line[column] for column in identity]), line["dimension"]
        if key not in latest or dimension in latest[key][0]:
            latest[key] = (set(), {}, {})
            rows.append(_row(line, *latest[key][1:]))
        seen, scores, explanations = latest[key]
        seen.add(dimension)
        if line["score"]:
            scores[dimension] = float(line["score"])
        if line["explanation"]:
            explanations[dimension] = line["explanation"]
    return rows


def _row(line: dict[str, str], scores: dict[str, float], explanations: dict[str, str]) -> Row:
    return Row(
        experiment=line["experiment"],
        judge=line["judge"],
        author=line["author"],
        target=line["target"],
        label=line["label"],
        repetition=int(line["repetition"]),
        status=line["status"],
        scores=scores,
        own=line["own"].lower() == "true",
        prompt=line["prompt"],
        reference_score=float(line["reference_score"]) if line["reference_score"] else None,
        pair=int(line["pair"] or 0),
        rival=line["rival"],
        trial=line["trial"],
        explanations=explanations,
        order=tuple(json.loads(line["order"] or "[]")),
        attempts=int(line["attempts"] or 0),
        served_model=line["served_model"],
        recorded=line["recorded"],
        input_tokens=int(line["input_tokens"] or 0),
        output_tokens=int(line["output_tokens"] or 0),
        cost=float(line["cost"]) if line["cost"] else None,
    )
