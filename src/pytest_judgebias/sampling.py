"""The random sample for people to label, and its size, from a script or the command."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import runner
from .dataset.dataset import Dataset
from .errors import StudyError
from .scripting import StudyResults, open_replay
from .study.paths import PathLike
from .study.study import Study

if TYPE_CHECKING:
    import pandas as pd

    from .report.label_sheet import LabelSheet


def sample_to_label(
    source: Any,
    size: int | None = None,
    *,
    precision: float | None = None,
    by_author: bool = False,
    out: PathLike | None = None,
    seed: int = 0,
    cassettes: PathLike | None = None,
) -> pd.DataFrame:
    """A random sample of the targets, for people to fill in and for you to pass back as `human_labels=`.

    `source` is a study, what `jb.run` or `jb.analyze` returned, an output folder, or ratings. Give the `size`
    in all, or a `precision` as in `jb.labels_needed`. Labels that you have are filled in. `out` is a CSV file
    to write, which must not exist.
    """
    import pandas as pd

    if (size is None) == (precision is None):
        raise StudyError("give the sample a size or a precision, and not both")
    sampler = Sampler(source, cassettes)
    if size is None:
        size = sampler.plan.labels_needed(precision or 0, by_author=by_author)[0]
    sheet = sampler.sheet(size, seed)
    if out is not None:
        sheet.write(Path(out).expanduser())
    return pd.DataFrame(sheet.columns, dtype=object)


def labels_needed(
    source: Any, precision: float, *, by_author: bool = False, cassettes: PathLike | None = None
) -> int:
    """How many random labels in all make the corrected mean's 95% interval about ± `precision` wide.

    With `by_author`, that goes for each author's mean. Until 20 labels show how much the judge helps, the
    answer assumes that it does not. `source` is as in `jb.sample_to_label`.
    """
    return Sampler(source, cassettes).plan.labels_needed(precision, by_author=by_author)[0]


class Sampler:
    def __init__(self, source: Any, cassettes: PathLike | None = None) -> None:
        from .analysis.humans.sample_plan import SamplePlan

        self._own_ids: dict[str, str] = {}
        if isinstance(source, Study):
            replay = open_replay(source, cassettes)
            self._dataset = runner.observe(replay, in_full=True)[0]
            self._own_ids = {it.id: it.given_id for it in replay.schedule.works.values()}
        else:
            self._dataset = _dataset_of(source)
        self.plan = SamplePlan(self._dataset)

    def sheet(self, size: int, seed: int) -> LabelSheet:
        from .report.label_sheet import draw_sheet

        if self._dataset.manifest.private and not self._own_ids:
            raise StudyError(
                "the results of a private study hide its targets' ids; pass the study to jb.sample_to_label"
            )
        ids = {target: self._own_ids.get(target, target) for target in self.plan.targets}
        return draw_sheet(self._dataset, ids, size, seed, keep_labeled=self.plan.labels_are_random)


def _dataset_of(source: Any) -> Dataset:
    from .dataset.foreign.importing import read_ratings
    from .report.folder import read_folder
    from .report.ownership import INDEX

    if isinstance(source, StudyResults):
        return source.dataset
    if (
        isinstance(source, str | os.PathLike)
        and not any((path := Path(source)).glob("*.eval"))
        and path.is_dir()
    ):
        inside = [] if (path / INDEX).exists() else sorted(index.parent for index in path.glob(f"*/{INDEX}"))
        if inside[1:]:
            raise StudyError(f"{path} holds several studies; name one, such as {inside[0]}")
        return read_folder(inside[0] if inside else path)
    return read_ratings(source, with_texts=True)[0]
