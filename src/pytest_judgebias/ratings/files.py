"""Ratings that people already have, as a dataset."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..study.columns import is_blank
from ..study.manifest import JudgeInfo, Manifest
from ..study.rubric import CHOICE, Scale, ScaleLike
from .dataset import Dataset
from .garbage import collector_paused
from .sheet import Sheet
from .sheet_designs import infer_designs
from .sheet_lines import Lines, rating_lines, verdict_lines
from .sheet_rows import trial_rows

_NO_FAMILY = ("unknown", "other", "?")


@collector_paused()
def read_ratings(
    source: Any,
    *,
    columns: Mapping[str, str | None] | None = None,
    dimensions: Sequence[str] | None = None,
    scale: ScaleLike | None = None,
) -> tuple[Dataset, list[str]]:
    """The dataset in a file or DataFrame, and a sentence on each thing that had to be inferred."""
    sheet = Sheet(source, columns or {})
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    saved = _saved_manifest(path, sheet) if path and sheet.ours else None
    if "first_author" in sheet or ("winner" in sheet and "score" not in sheet):
        lines = verdict_lines(sheet)
    else:
        stated = Scale.of(scale) if scale is not None else saved.scale if saved else None
        lines = rating_lines(sheet, [dimensions] if isinstance(dimensions, str) else dimensions, stated)
    rows = trial_rows(sheet, lines)
    rated = tuple(name for name in lines.dimensions if name != CHOICE)
    if saved:
        sheet.notes.append("The design is from the manifest.json beside the file.")
        experiments, judges = {row.experiment for row in rows}, set(lines.judge)
        manifest = replace(
            saved,
            dimensions=rated if dimensions else saved.dimensions,
            scale=lines.scale,
            judges=tuple(judge for judge in saved.judges if judge.name in judges),
            designs=tuple(design for design in saved.designs if design.name in experiments),
            expectations=(),
        )
    else:
        manifest = Manifest(
            name=path.name.partition(".")[0] or "ratings" if path else "ratings",
            dimensions=rated,
            scale=lines.scale,
            judges=tuple(map(JudgeInfo, sorted(set(lines.judge)))),
            designs=infer_designs(rows, sheet.table.source),
            families=_families(sheet, lines),
        )
    return Dataset(manifest, rows), sheet.notes


def _saved_manifest(path: Path, sheet: Sheet) -> Manifest | None:
    """Our ratings.csv does not say what a probe's contrasts were; the manifest written with it does."""
    try:
        saved = Manifest.from_json(json.loads(path.with_name("manifest.json").read_bytes()))
    except (OSError, ValueError, LookupError, TypeError):
        return None
    arms = {(design.name, arm) for design in saved.designs for arm in design.arms}
    covers = (
        set(zip(sheet.names("experiment"), sheet.names("label"), strict=True)) <= arms
        and set(sheet.names("judge")) <= {judge.name for judge in saved.judges}
        and set(sheet.names("dimension")) <= {*saved.dimensions, CHOICE}
    )
    return saved if covers else None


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
