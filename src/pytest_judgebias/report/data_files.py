"""A `Dataset` as the files of a publishable data set, and back."""

import json
import platform
from dataclasses import asdict
from importlib import metadata
from typing import Any

from ..dataset.dataset import Dataset, Example
from ..dataset.ratings_csv import RATINGS_COLUMNS, ratings_file, read_rows
from ..dataset.rows import Selections
from ..study.manifest import Manifest
from ..tables.writing import csv_file, read_written, unguarded
from .ownership import FORMAT, INDEX, RATINGS, RATINGS_ASIDE, Folder

_RATINGS = "One row a score. Its columns are below"
DATA_FILES = {
    RATINGS: _RATINGS,
    RATINGS_ASIDE: f"{_RATINGS}. The `{RATINGS}` beside it is not part of this data set",
    "manifest.json": "The design: rubric, judges and their settings, experiments, expectations and the seed",
    "selections.csv": "`target`, `author`, `pool_size`, and the `picks`: constraint numbers, space-separated",
    "pool.csv": "Each `constraint`'s number, from 0, and its `text`",
    "pairs.csv": "The quality-matched pairs: `experiment`, `judge`, `pair`, `own`, `author`, `target`",
    "texts.csv": "Each `target`, its `text`, and the `question` that it answers, if any target has one",
    "prompts.json": "One real request of each arm. `cue` is the phrase or change that sets the arm apart",
    "versions.json": "The software that wrote the data set",
    "data-dictionary.md": "This file",
}
_RESULT_FILES = {
    "results.json": "Every estimate, verdict and health check",
    "summary.md": "The verdicts and main effects, short enough for a pull request",
    "tables/": "Each table as CSV, at full precision, and as LaTeX",
    "report.html, figures/": "The report and its figures as SVG and PDF, where they were asked for",
    INDEX: "The folder's format number, and the list of the files that judgebias wrote",
}


def json_file(data: object) -> str:
    return json.dumps(data, indent=1, ensure_ascii=False, allow_nan=False, default=str) + "\n"


def versions() -> dict[str, str]:
    packages = {name: metadata.version(name) for name in ("pytest-judgebias", "numpy", "scipy")}
    return {**packages, "python": platform.python_version()}


def data_files(dataset: Dataset, ratings_name: str) -> dict[str, str]:
    files = {
        ratings_name: ratings_file(dataset),
        "manifest.json": json_file(dataset.manifest.to_json()),
        "versions.json": json_file(versions()),
    }
    if selections := dataset.selections:
        picks = (" ".join(map(str, picked)) for picked in selections.picks)
        size = [selections.pool_size] * len(selections.targets)
        records = zip(selections.targets, selections.authors, size, picks, strict=True)
        # With no selection yet, a row without a target still carries the pool's size.
        empty = [("", "", selections.pool_size, "")]
        files["selections.csv"] = csv_file(("target", "author", "pool_size", "picks"), list(records) or empty)
    if dataset.pool:
        files["pool.csv"] = csv_file(("constraint", "text"), enumerate(dataset.pool))
    pairs = {(r.experiment, r.judge, r.pair, bool(r.own), r.author, r.target) for r in dataset.rows if r.pair}
    if pairs:
        files["pairs.csv"] = csv_file(
            ("experiment", "judge", "pair", "own", "author", "target"), sorted(pairs)
        )
    if dataset.texts:
        files["texts.csv"] = _texts_file(dataset)
    if dataset.examples:
        files["prompts.json"] = json_file([asdict(example) for example in dataset.examples])
    files["data-dictionary.md"] = _dictionary(dataset.manifest, {*files, "data-dictionary.md"})
    return files


def _texts_file(dataset: Dataset) -> str:
    texts = sorted(dataset.texts.items())
    if not dataset.questions:
        return csv_file(("target", "text"), texts)
    records = ((target, text, dataset.questions.get(target, "")) for target, text in texts)
    return csv_file(("target", "text", "question"), records)


def read_dataset(folder: Folder) -> Dataset:
    def records(name: str) -> list[dict[str, str]]:
        columns = unguarded(read_written(folder.path / name)).columns if name in folder.files else {}
        return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]

    def loaded(name: str) -> Any:
        return json.loads((folder.path / name).read_bytes())

    texts = records("texts.csv")
    return Dataset(
        Manifest.from_json(loaded("manifest.json")),
        read_rows(read_written(folder.path / folder.ratings_name)),
        selections=_selections(records("selections.csv")),
        pool=tuple(record["text"] for record in records("pool.csv")),
        texts={record["target"]: record["text"] for record in texts},
        questions={record["target"]: record["question"] for record in texts if record.get("question")},
        examples=tuple(Example(**e) for e in loaded("prompts.json"))
        if "prompts.json" in folder.files
        else (),
    )


def _selections(records: list[dict[str, str]]) -> Selections | None:
    if not records:
        return None
    made = [record for record in records if record["target"]]
    return Selections(
        pool_size=int(records[0]["pool_size"]),
        targets=tuple(record["target"] for record in made),
        authors=tuple(record["author"] for record in made),
        picks=tuple(tuple(map(int, record["picks"].split())) for record in made),
    )


def _dictionary(manifest: Manifest, present: set[str]) -> str:
    files = {name: meaning for name, meaning in DATA_FILES.items() if name in present} | _RESULT_FILES
    lines = [
        "# Data dictionary",
        "",
        *(
            ["**SIMULATED.** Some or all of these scores come from a simulated judge.", ""]
            if manifest.simulated
            else []
        ),
        f"A pytest-judgebias data set, format {FORMAT}, seed {manifest.seed}. `judgebias report DIR` "
        "recomputes every number and figure from this folder alone.",
        "",
        "| file | holds |",
        "|---|---|",
        *(f"| `{name}` | {meaning} |" for name, meaning in files.items()),
        "",
        "| ratings column | meaning |",
        "|---|---|",
        *(f"| `{name}` | {meaning} |" for name, meaning in RATINGS_COLUMNS.items()),
        "",
        "Files are UTF-8. In a CSV file, text that starts with `=`, `+`, `-`, `@`, a tab, a carriage return "
        "or an apostrophe has one apostrophe put in front, so that no spreadsheet runs it. Numbers never do.",
    ]
    return "\n".join(lines) + "\n"
