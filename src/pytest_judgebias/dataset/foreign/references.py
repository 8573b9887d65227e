"""The human labels that come with a user's ratings: in the same table, or in one of their own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...errors import StudyError
from ...study.human_cells import Mark, read_marks
from ...study.human_scores import as_labels
from ...study.label_file import read_label_file
from ...study.rubric import CHOICE, Scale, ScaleLike
from ..dataset import Dataset
from .lines import Lines
from .sheet import Sheet

Marks = Mapping[str, Sequence[Mark]]

_CONFLICT = (
    "an earlier row gives this target another reference score; "
    "if they are different people's, name the column that says whose with --column human_rater=NAME"
)
_PAIRWISE = "Human labels are for single targets with a score, and pairwise verdicts take none"


def marks_in(sheet: Sheet, lines: Lines) -> Marks:
    """A target's labels may be repeated on each of its lines, or be given on one."""
    if not sheet.human_headings:
        return {}
    if lines.dimensions == (CHOICE,):
        sheet.notes.append(f"{_PAIRWISE}, so reference_score is not used.")
        return {}
    cells = {heading: sheet.scores(heading).columns[heading] for heading in sheet.human_headings}
    marks = read_marks(replace(sheet.table, columns=cells), sheet.human_headings)
    given: dict[tuple[str, str, str], tuple[Mark, ...]] = {}
    keys = zip(lines.target, sheet.names("human_rater"), sheet.names("dimension"), strict=True)
    for line, key in enumerate(keys):
        is_used = marks[line] and key[2] in ("", *lines.dimensions)
        if is_used and given.setdefault(key, marks[line]) != marks[line]:
            raise sheet.table.error(line, _CONFLICT)
    overall = {(target, rater, ""): each for (target, rater, _), each in given.items()}
    if len(overall) < len(given) and all(overall[key[0], key[1], ""] == each for key, each in given.items()):
        given = overall  # one label of the whole work, on the line of each dimension
    by_target: dict[str, list[Mark]] = {}
    for (target, _, dimension), each in sorted(given.items()):
        by_target.setdefault(target, []).extend(Mark(value, dimension or key) for value, key in each)
    return by_target


def with_humans(dataset: Dataset, marks: Marks | None, source: Any, scale: ScaleLike | None) -> Dataset:
    """Labels the rows, from `source` or else the marks. With neither, they keep the labels that they have."""
    manifest = dataset.manifest
    stated = None if scale is None else Scale.of(scale)
    if source is not None:
        if all(design.compares for design in manifest.designs):
            raise StudyError(_PAIRWISE)
        marks = read_label_file(source, {row.target for row in dataset.rows}, manifest.dimensions)
    if marks is None and stated is not None:
        marks = {row.target: row.human_marks for row in dataset.rows}
    if marks is None:
        return dataset
    labels, found = as_labels(marks, manifest.dimensions, manifest.scale, stated)
    for row in dataset.rows:
        label = labels.get(row.target)
        row.reference_score, row.human_scores = (label.mean, label.scores) if label else (None, ())
    return replace(dataset, manifest=replace(manifest, human_scale=found))
