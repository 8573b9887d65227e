"""Ratings that people already have, as a dataset."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...errors import StudyError
from ...garbage import collector_paused
from ...study.human_cells import HumanColumns
from ...study.manifest import JudgeInfo, Manifest
from ...study.rubric import CHOICE, Scale, ScaleLike
from ...tables.table import is_blank
from ..dataset import Dataset
from ..ratings_csv import read_rows
from ..rows import Row
from .designs import infer_designs
from .lines import Lines, kept_dimensions, rating_lines, verdict_lines
from .references import marks_in, with_humans
from .sheet import Sheet
from .trial_rows import trial_rows

_NO_FAMILY = ("unknown", "other", "?")
_TEXTS, _QUESTIONS = ("text", "answer", "response", "output"), ("question", "input", "prompt")


@collector_paused()
def read_ratings(
    source: Any,
    *,
    columns: Mapping[str, HumanColumns | None] | None = None,
    dimensions: Sequence[str] | None = None,
    scale: ScaleLike | None = None,
    no_score: float | str | Iterable[float | str] = (),
    aliases: Mapping[str, str] | None = None,
    pass_mark: float | str | None = None,
    human_labels: Any = None,
    human_scale: ScaleLike | None = None,
    with_texts: bool = False,
) -> tuple[Dataset, list[str]]:
    """The dataset in a file or DataFrame, and a sentence on each thing that had to be inferred."""
    codes = no_score if isinstance(no_score, Iterable) and not isinstance(no_score, str) else [no_score]
    sheet = Sheet(source, columns or {}, list(map(str, codes)), aliases)
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    stated = None if scale is None else Scale.of(scale)
    dimensions = [dimensions] if isinstance(dimensions, str) else dimensions
    rows = read_rows(sheet.as_written) if sheet.as_written else None
    if path and rows and (saved := _saved_manifest(path, rows)):
        scale_used = stated or saved.scale
        if pass_mark is None and scale_used == saved.scale:
            pass_mark = saved.pass_mark
        manifest = replace(saved, scale=scale_used, pass_mark=scale_used.pass_mark(pass_mark))
        if dimensions:
            manifest = replace(manifest, dimensions=kept_dimensions(sheet, [[*saved.dimensions]], dimensions))
        dataset = with_humans(Dataset(manifest, rows), None, human_labels, human_scale)
        return dataset, ["The design is from the manifest.json beside the file."]
    if "first_author" in sheet or ("winner" in sheet and "score" not in sheet):
        lines = verdict_lines(sheet)
    else:
        lines = rating_lines(sheet, dimensions, stated)
    if pass_mark is not None and lines.dimensions == (CHOICE,):
        raise StudyError(f"{sheet.table.source} holds pairwise verdicts, which have no pass mark")
    marks = None if rows or human_labels is not None else marks_in(sheet, lines)
    rows = rows or trial_rows(sheet, lines)
    manifest = Manifest(
        name=path.name.partition(".")[0] or "ratings" if path else "ratings",
        dimensions=tuple(name for name in lines.dimensions if name != CHOICE),
        scale=lines.scale,
        judges=tuple(map(JudgeInfo, sorted({row.judge for row in rows}))),
        designs=infer_designs(rows, sheet.table.source),
        families=_families(sheet, lines),
        pass_mark=lines.scale.pass_mark(pass_mark),
    )
    dataset = with_humans(Dataset(manifest, rows), marks, human_labels, human_scale)
    if with_texts:
        texts, questions = (_by_target(sheet, lines, names) for names in (_TEXTS, _QUESTIONS))
        dataset = replace(dataset, texts=texts, questions=questions)
    return dataset, sheet.notes


def _by_target(sheet: Sheet, lines: Lines, headings: Sequence[str]) -> dict[str, str]:
    heading = next(filter(None, map(sheet.table.find, headings)), None)
    return dict(zip(lines.target, sheet.table.columns[heading], strict=True)) if heading else {}


def _saved_manifest(path: Path, rows: Sequence[Row]) -> Manifest | None:
    """Our ratings.csv does not say what a probe's contrasts were; the manifest written with it does."""
    try:
        saved = Manifest.from_json(json.loads(path.with_name("manifest.json").read_bytes()))
    except (OSError, ValueError, LookupError, TypeError):
        return None
    experiments, names = {row.experiment for row in rows}, {row.judge for row in rows}
    designs = tuple(design for design in saved.designs if design.name in experiments)
    judges = tuple(judge for judge in saved.judges if judge.name in names)
    covers = (
        {(row.experiment, row.label) for row in rows} <= {(it.name, arm) for it in designs for arm in it.arms}
        and len(judges) == len(names)
        and {name for row in rows for name in row.scores} <= {*saved.dimensions, CHOICE}
    )
    return replace(saved, judges=judges, designs=designs, expectations=()) if covers else None


def _families(sheet: Sheet, lines: Lines) -> dict[str, str]:
    families: dict[str, str] = {}
    for role, models in (("judge_family", lines.judge), ("author_family", lines.author)):
        if role not in sheet or (role == "author_family" and "first_author" in sheet):
            continue
        pairs = list(zip(models, sheet.values(role, lambda cell: cell.strip().casefold()), strict=True))
        for model, family in dict.fromkeys(pairs):
            known = model and not is_blank(family) and family not in _NO_FAMILY
            if known and families.setdefault(model, family) != family:
                cause = f"{model!r} is in the family {family!r} here, and in {families[model]!r} elsewhere"
                raise sheet.table.error(pairs.index((model, family)), cause)
    return families
