"""The sheet that people fill in. It shows neither the author nor the judge's score, which would sway them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..dataset.dataset import Dataset
from ..dataset.rows import Row
from ..disk import replace_file
from ..errors import StudyError
from ..hashing import digest
from ..study.label_file import KEY, SCORE, TARGET, key_of
from ..study.rubric import AVERAGE, Scale
from ..tables.writing import csv_file


@dataclass(frozen=True)
class LabelSheet:
    columns: Mapping[str, Sequence[str]]

    @property
    def blank(self) -> int:
        return list(self.columns[SCORE]).count("")

    def write(self, path: Path) -> None:
        if path.suffix.lower() != ".csv":
            raise StudyError(f"the sample is written as CSV, so {path.name} must end in .csv")
        if path.exists():
            raise StudyError(f"{path} exists, and may hold labels; choose another name")
        text = csv_file(self.columns, zip(*self.columns.values(), strict=True))
        # Without the byte order mark, Excel would garble all but ASCII.
        replace_file(path, [text.encode("utf-8" if text.isascii() else "utf-8-sig", "backslashreplace")])


def draw_sheet(
    dataset: Dataset, ids: Mapping[str, str], size: int, seed: int, *, keep_labeled: bool
) -> LabelSheet:
    """`ids` has the user's id of each target to draw from.

    The order is random and the same for any size, so a larger sample extends a smaller one, and people who
    stop halfway have still labeled a random one.
    """
    if not isinstance(size, int) or size < 1:
        raise StudyError(f"the size of a sample is a whole number from 1, not {size!r}")
    labeled = {
        row.target: row for row in dataset.rows if row.reference_score is not None and row.target in ids
    }
    kept = labeled if keep_labeled else {}
    order = sorted(ids, key=lambda target: (target not in kept, digest(f"sample/{seed}/{ids[target]}")))
    drawn, scale = order[: max(size, len(kept))], dataset.manifest.human_scale or dataset.manifest.scale
    shown = {"question": dataset.questions, "text": dataset.texts}
    return LabelSheet(
        {
            TARGET: [ids[target] for target in drawn],
            **{name: [texts.get(it, "") for it in drawn] for name, texts in shown.items() if texts},
            SCORE: [_written(labeled[target], scale) if target in labeled else "" for target in drawn],
            KEY: [key_of(ids[target]) for target in drawn],
        }
    )


def _written(row: Row, scale: Scale) -> str:
    """A label as people gave it, so that it reads back the same beside new ones."""
    names = {score: name for name, score in scale.grades.items()}
    found: dict[str, list[float | str]] = {}
    for value, dimension in row.human_marks:
        found.setdefault(dimension or AVERAGE, []).append(names.get(float(value), value))
    if found.keys() != {AVERAGE}:
        return json.dumps({name if name != AVERAGE else "": each for name, each in found.items()})
    return "; ".join(str(each).removesuffix(".0") for each in found[AVERAGE])
