"""Studies and analyses from a script or a notebook, with no pytest."""

from __future__ import annotations

import logging
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import runner
from .cassettes.location import default_cassettes
from .dataset.ratings_csv import RATINGS_COLUMNS, ratings_records
from .errors import StudyError
from .hashing import folder_name
from .recording.allowance import Allowance
from .replay.replay import Replay
from .report.shortfall import shortfall_lines
from .study.expectations import Expectation
from .study.human_cells import HumanColumns
from .study.paths import PathLike
from .study.rubric import ScaleLike
from .study.study import Study
from .text import plain

if TYPE_CHECKING:
    import pandas as pd


class StudyResults(dict[str, Any]):
    """What `results.json` holds, as a dict. Its properties give the same as DataFrames and as text."""

    def __init__(self, conclusion: runner.Conclusion) -> None:
        super().__init__(conclusion.results)
        self._conclusion, self.dataset = conclusion, conclusion.dataset

    @property
    def passed(self) -> bool:
        """Whether every expectation passed and no trial lacks its recording: what pytest would call green."""
        return not self._conclusion.misses and all(
            verdict["outcome"] == "pass" for verdict in self["verdicts"]
        )

    @property
    def summary(self) -> str:
        """The effects and verdicts as pytest prints them."""
        return _for_scripts("\n".join(self._conclusion.lines))

    @property
    def effects(self) -> pd.DataFrame:
        """One row an estimate."""
        import pandas as pd

        return pd.DataFrame(self["effects"])

    @property
    def ratings(self) -> pd.DataFrame:
        """One row a score, with the columns of `ratings.csv`."""
        import pandas as pd

        return pd.DataFrame(ratings_records(self.dataset), columns=list(RATINGS_COLUMNS))


def run(
    study: Study,
    *,
    record: bool = False,
    budget: float | None = None,
    batch: bool = False,
    cassettes: PathLike | None = None,
    out: PathLike | None = None,
    html: bool = False,
    concurrency: int = 64,
    pilot: int | None = None,
    rebaseline: bool = False,
) -> StudyResults:
    """Replay a study and decide its verdicts. A failed verdict does not raise: check `passed`.

    Nothing is called or paid for unless `record=True`. Then `budget` caps the USD spent, `concurrency` the
    calls in flight, and `pilot` the calls to each judge. `cassettes` is the folder of recordings, by default
    the one that pytest uses. `out` gets the data set, in `out/<study>/`, and with `html=True` the report.
    `batch=True` uses the providers' batch APIs, at about half price, and waits up to a day for each stage.
    `rebaseline=True` replaces the baseline of a snapshot gate with today's model.
    Progress, and the cause of any missing reply, go to standard error.
    """
    allowance, replay = (
        Allowance(concurrency, budget, pilot, rebaseline, batch),
        open_replay(study, cassettes),
    )
    if (rebaseline or pilot or batch) and not record:
        raise StudyError("batch=, rebaseline= and pilot= call the judges, so they need record=True")
    if record:
        runner.record({replay: replay.schedule.trials}, allowance, _say)
    conclusion = runner.conclude(replay)
    for line in shortfall_lines((trial.judge.name, miss) for trial, miss in conclusion.misses):
        _say(line)
    if out is not None or html:
        conclusion.write(Path(out or "judgebias-results").expanduser() / folder_name(study.name), html=html)
    return StudyResults(conclusion)


def plan(study: Study, *, batch: bool = False, cassettes: PathLike | None = None) -> str:
    """The requests, the cost still to pay and the power of a study, as text. It calls nothing."""
    replay = open_replay(study, cassettes)
    return _for_scripts("\n".join(runner.plan(replay, replay.schedule.trials, batch=batch)))


def analyze(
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
    expect: Iterable[Expectation] = (),
) -> StudyResults:
    """Every estimate, and a verdict on each expectation, from a DataFrame or a file of ratings.

    The file may be a table, or what Inspect AI, promptfoo, DeepEval, MT-Bench or AlpacaEval wrote.
    `columns` maps our names to your names, dotted paths or functions, as in `{"target": "item.id"}`.
    `dimensions` names the score columns, `no_score` the values that stand for none, such as -1, and
    `aliases` other names of a judge, as in `{"gpt4o": "gpt-4o"}`. `pass_mark` is the lowest score or grade
    that passes. `human_labels` and `human_scale` are as in `jb.Study`. What had to be inferred is logged.
    """
    from .dataset.foreign.importing import read_ratings
    from .dataset.foreign.model_names import WARNING

    dataset, notes = read_ratings(
        source,
        columns=columns,
        dimensions=dimensions,
        scale=scale,
        no_score=no_score,
        aliases=aliases,
        pass_mark=pass_mark,
        human_labels=human_labels,
        human_scale=human_scale,
    )
    for note in notes:
        level = logging.WARNING if note.startswith(WARNING) else logging.INFO
        logging.getLogger("pytest_judgebias").log(level, note)
    return StudyResults(runner.conclude(replace(dataset, manifest=dataset.manifest.expecting(expect))))


def open_replay(study: Study, cassettes: PathLike | None) -> Replay:
    if not isinstance(study, Study):
        raise StudyError(f"expected a jb.Study, not {type(study).__name__}")
    if study.absent is not None:
        raise StudyError(f"study {study.name!r} needs {study.absent}, which is absent")
    return Replay(
        study,
        default_cassettes(study.folder, study.name) if cassettes is None else Path(cassettes).expanduser(),
    )


def _for_scripts(text: str) -> str:
    """Advice names pytest's options, each of which is a keyword here."""
    text = re.sub(
        r"--judgebias-(pilot|budget|concurrency) ?(\d*)",
        r"\1=\2",
        text.replace("--judgebias-plan", "jb.plan"),
    )
    return re.sub(r"True (?=\w+=)", "True, ", re.sub(r"--judgebias-(\w+)", r"\1=True", text))


def _say(line: str) -> None:
    print(plain(f"judgebias: {_for_scripts(line)}"), file=sys.stderr, flush=True)
