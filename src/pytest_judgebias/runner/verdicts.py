"""The session-end fit of one study, and the outcome of each of its verdict items."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

import pytest

from ..experiments.hashing import slug
from ..ratings.dataset import Dataset
from ..ratings.gather import gather, with_material
from ..ratings.replay import Replay
from ..ratings.rows import MISSING
from ..recording.early_stop import trials_to_analyze
from ..report.terminal import plain, summary_lines
from .options import Settings

Status = Literal["passed", "failed", "skipped"]


@dataclass
class Seen:
    """What the controller has heard of one study."""

    file: str
    trials: set[str] = field(default_factory=set)  # whose tests ran
    failed: set[str] = field(default_factory=set)
    verdicts: list[pytest.TestReport] = field(default_factory=list)  # the set-up report of each


@dataclass
class Conclusion:
    outcomes: dict[int, tuple[Status, str]]  # by expectation
    lines: list[str]
    write_error: str = ""


def conclude(replay: Replay, seen: Seen, settings: Settings, *, may_skip: bool) -> Conclusion:
    from ..analysis.results import analyze, summarize

    replay.read_all()
    trials = trials_to_analyze(replay)
    dataset = gather(replay, trials)
    if settings.out:
        dataset = with_material(replay, dataset)
    results = analyze(dataset) if settings.out else summarize(dataset)

    outcomes: dict[int, tuple[Status, str]] = {}
    for index, verdict in enumerate(results["verdicts"]):
        status: Status = "passed" if verdict["outcome"] == "pass" else "failed"
        if may_skip and (left_out := _left_out(replay, dataset, seen, index)):
            status, verdict["outcome"] = "skipped", "inconclusive"
            verdict["reason"] = f"Skipped: it needs {left_out:,} trials that are deselected and unrecorded."
        elif status == "passed" and (failed := _needed(dataset, index, seen.failed)):
            status, verdict["outcome"] = "failed", "fail"
            verdict["reason"] = f"The tests of {len(failed):,} of its trials failed. {verdict['reason']}"
        outcomes[index] = (
            status,
            plain(f"{verdict['expectation']}: {verdict['outcome']}. {verdict['reason']}"),
        )

    conclusion = Conclusion(outcomes, summary_lines(dataset.manifest, results))
    if len(trials) < sum(trial.experiment is not None for trial in replay.schedule.trials):
        conclusion.lines.append(f"Stopped early: {len(trials):,} trials settled every verdict.")
    if settings.out:
        from ..report.folder import write_folder

        folder = settings.out / slug(replay.study.name)
        try:
            write_folder(dataset, results, folder, html=settings.html)
            conclusion.lines.append(
                plain(f"Wrote {folder / ('report.html' if settings.html else 'results.json')}")
            )
        except (OSError, ValueError) as error:
            conclusion.write_error = plain(f"cannot write {folder}: {error}")
    return conclusion


def _needed(dataset: Dataset, index: int, trials: set[str]) -> set[str]:
    """Those of `trials` that the expectation at `index` rests on."""
    needs = dataset.manifest.needs(dataset.manifest.expectations[index])
    rows = dataset.rows if trials else ()
    return {row.trial for row in rows if row.trial in trials and (row.experiment, row.judge) in needs}


def _left_out(replay: Replay, dataset: Dataset, seen: Seen, index: int) -> int:
    """How many trials the verdict lacks, where the user left out every one and none was ever recorded."""
    lacked = _needed(dataset, index, {row.trial for row in dataset.rows if row.status == MISSING})
    if not lacked or not lacked.isdisjoint(seen.trials):
        return 0
    outcomes = (replay.outcome(trial) for trial in replay.schedule.trials if trial.id in lacked)
    return 0 if any(replay.why_missing(outcome).stale for outcome in outcomes) else len(lacked)


def log_verdict(config: pytest.Config, setup: pytest.TestReport, status: Status, message: str) -> None:
    """Completes the item that `setup` began, so that the summary, JUnit, --lf and exit status agree."""
    origin = {
        name: getattr(setup, name) for name in ("node", "worker_id", "item_index") if hasattr(setup, name)
    }
    path, line, _ = setup.location
    longrepr = {"passed": None, "failed": message, "skipped": (path, (line or 0) + 1, message)}[status]
    config.hook.pytest_runtest_logstart(nodeid=setup.nodeid, location=setup.location)
    for report in (
        pytest.TestReport(setup.nodeid, setup.location, setup.keywords, status, longrepr, "call", **origin),
        pytest.TestReport(setup.nodeid, setup.location, setup.keywords, "passed", None, "teardown", **origin),
    ):
        config.hook.pytest_runtest_logreport(report=report)
    config.hook.pytest_runtest_logfinish(nodeid=setup.nodeid, location=setup.location)
