"""What a marked test is given as `trial`, and how its item runs."""

import gc
import os
from collections.abc import Generator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NoReturn

import pytest

from ..cassettes.misses import Miss
from ..dataset.rows import MISSING
from ..parsing.readings import Reading
from ..recording.early_stop import trials_to_analyze
from ..replay.outcomes import VOID
from ..replay.replay import Replay
from ..replay.soundness import NOTHING_USABLE
from ..text import plain
from ..trials.specs import Judging, TrialSpec, Work, arm_of
from ._compat import expected_failure, is_worker, run_unlogged

_relative = lru_cache(maxsize=64)(os.path.relpath)


class Trial:
    """One call to one judge, which a marked test is given as `trial`. `run()` gives its reply.

    It has an `id`, `experiment`, `judge`, `author`, `target`, `label` (the arm) and `repetition`. A rating's
    id is `EXPERIMENT-JUDGE-TARGET-ARM-r2-by-AUTHOR`, with `pair07-own` or `pair07-match` as the target of a
    matched one. A selection's is `select-JUDGE.07`. An assertion of yours fails this trial, and no verdict.
    """

    __slots__ = ("miss", "replay", "spec")

    def __init__(self, replay: Replay, spec: TrialSpec) -> None:
        self.replay, self.spec = replay, spec
        self.miss: Miss | None = None

    def __repr__(self) -> str:
        return f"Trial({self.id!r})"

    @property
    def id(self) -> str:
        return self.spec.id

    @property
    def judge(self) -> str:
        return self.spec.judge.name

    @property
    def experiment(self) -> str:
        """The experiment's name or, for a trial that makes a target, "select" or "generate"."""
        return self.spec.stage

    @property
    def label(self) -> str:
        return arm_of(self.spec)

    @property
    def repetition(self) -> int:
        return self.spec.repetition

    @property
    def target(self) -> str | None:
        work = self._work()
        return work.id if work else None

    @property
    def author(self) -> str | None:
        work = self._work()
        return self.replay.study.author_name(work.author) if work else None

    def run(self) -> Reading:
        """The parsed reply. Fails the test where there is none, and xfails it where it is unusable."""
        __tracebackhide__ = True
        stop_early = self.replay.study.stop_early
        if stop_early == "each":  # most of its trials are never needed, so none of those is looked for
            self._skip_past_the_stop()
        outcome = self.replay.outcome(self.spec)
        if outcome.reading is not None:
            return outcome.reading
        if outcome.status == VOID:
            pytest.skip(
                "nothing to rate: no pair fills this slot, or its target's author gave no usable reply"
            )
        if outcome.status != MISSING and not self.replay.soundness.reads_nothing(self.spec):
            reason = f"unusable reply ({outcome.status}) after {outcome.attempts} attempts"
            raise pytest.xfail.Exception(reason, pytrace=False)
        if outcome.status == MISSING and stop_early:
            self._skip_past_the_stop()
        self.miss = self.replay.why_missing(self.spec) if outcome.status == MISSING else NOTHING_USABLE
        _fail(f"{self.miss} {self.miss.advice}")

    def _skip_past_the_stop(self) -> None:
        __tracebackhide__ = True
        if self.spec in _past_the_stop(self.replay):
            pytest.skip("not needed: the study stops early, and has not come this far")

    def _work(self) -> Work | None:
        if isinstance(self.spec, Judging) and isinstance(self.spec.subject, Work):
            return self.spec.subject
        return self.replay.outcome(self.spec).work


@cache
def _past_the_stop(replay: Replay) -> set[TrialSpec]:
    needed = trials_to_analyze(replay)
    makers = {work.maker for trial in needed for work in trial.known_works}
    stopped = len(needed) < len(replay.schedule.judgings)
    return (
        {trial for trial in replay.schedule.trials if trial not in makers}.difference(needed)
        if stopped
        else set()
    )


@dataclass(frozen=True)
class VerdictItem:
    """Stands in for `trial` in an expectation's item, whose outcome comes from the session-end fit."""

    study: str
    index: int


@dataclass(frozen=True)
class Unavailable:
    """Stands in for `trial` in the one item of a study that cannot run here."""

    reason: str


def subject_of(item: pytest.Item) -> object:
    callspec = getattr(item, "callspec", None)
    return callspec.params.get("trial") if callspec else None


def _fail(message: str) -> NoReturn:
    __tracebackhide__ = True
    pytest.fail(plain(message.strip()), pytrace=False)


class ItemHooks:
    """Runs where the items do: in each xdist worker, or else in the one process."""

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if is_worker(session.config):
            gc.freeze()  # the items last as long as the worker, so the cycle collector need not walk them

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
        """A verdict logs its set-up alone. The controller logs the rest once it has fitted the models."""
        if not isinstance(subject_of(item), VerdictItem):
            return None
        reports = run_unlogged(item, nextitem)
        if len(reports) == 3 and all(report.passed for report in reports):
            reports[0].judgebias.update(pending=True, xfail=expected_failure(item))
            item.ihook.pytest_runtest_logreport(report=reports[0])
        else:  # skipped by a mark, or a fixture failed
            item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
            for report in reports:
                if not (report.when == "call" and report.passed):
                    item.ihook.pytest_runtest_logreport(report=report)
            item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        subject = subject_of(pyfuncitem)
        if isinstance(subject, Unavailable):
            _fail(subject.reason)
        return True if isinstance(subject, VerdictItem) else None

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        subject = subject_of(item)
        if call.when == "call" and call.excinfo is None and _xfail_is_for_the_verdicts(subject):
            report.outcome, report.longrepr = "passed", None
            vars(report).pop("wasxfail", None)
        note: dict[str, Any]  # plain types only, since it crosses from worker to controller
        if isinstance(subject, VerdictItem) and call.when == "setup":
            note = {"study": subject.study, "verdict": subject.index}
        elif isinstance(subject, Trial) and call.when == "call":
            note = {"study": subject.replay.study.name, "trial": subject.id}
            if subject.miss:
                note |= {"judge": subject.judge, "miss": list(subject.miss)}
        else:
            return report
        note["file"] = _relative(item.path, item.config.rootpath)
        report.judgebias = note  # type: ignore[attr-defined]
        return report


def _xfail_is_for_the_verdicts(subject: object) -> bool:
    """A mark on the test reaches every item. But a known bias fails no trial, and no verdict's empty call."""
    if isinstance(subject, Trial):
        return bool(subject.replay.study.manifest.expectations)
    return isinstance(subject, VerdictItem)
