"""One pytest session: record first, let the items replay, and fit at the end."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from typing import TYPE_CHECKING

import pytest
from _pytest.skipping import evaluate_skip_marks, evaluate_xfail_marks

from ..experiments import trials
from ..ratings.replay import Replay
from ..report.terminal import plain
from ..study.errors import StudyError
from .collection import Collector
from .items import ItemHooks, Trial, Verdict, subject_of
from .options import Settings
from .summary import Summary
from .verdicts import Seen, conclude, log_verdict

if TYPE_CHECKING:
    from ..recording.recorder import Recorder

# In a study this large, the xdist controller reads the cassettes while the workers run, not after.
_READ_AHEAD_AT = 500


class Session:
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self._config, self._settings = config, settings
        self.collector = Collector(config, settings)
        self._summary = Summary()
        self._seen: dict[str, Seen] = {}
        self._recorder: Recorder | None = None
        config.pluginmanager.register(ItemHooks(), "judgebias-items")
        config.pluginmanager.register(self._summary, "judgebias-summary")

    def prepare(self, session: pytest.Session) -> None:
        """Plans, records and reads ahead, before any item runs."""
        option = self._config.option
        if option.collectonly or getattr(option, "setuponly", False) or getattr(option, "setupplan", False):
            return
        settings = self._settings
        if self._config.pluginmanager.has_plugin("dsession"):
            session.perform_collect()  # xdist leaves that to the workers, but we must know what is selected
        if session.testsfailed and not option.continue_on_collection_errors:
            return
        if settings.plan:
            from .plan import plan_lines

            for replay, chosen in _selected(session).items():
                self._summary.sections[replay.study.name] += plan_lines(replay, chosen)
            for study in self.collector.studies.values():
                if study.absent:
                    self._summary.sections[study.name].append(plain(f"No plan: {study.absent} is absent."))
            session.items.clear()
        elif settings.record and (selected := _selected(session)):
            self._record(selected)
        # A verdict needs every reply, and one tight loop reads them twice as fast as the items would.
        for name in {it.study for it in map(subject_of, session.items) if isinstance(it, Verdict)}:
            self.collector.replays[name].read_all()

    def observe(self, session: pytest.Session, report: pytest.TestReport) -> None:
        note = report.judgebias
        seen = self._seen.get(note["study"]) or self._seen.setdefault(note["study"], Seen(note["file"]))
        if note.get("pending"):
            seen.verdicts.append(report)
        elif "trial" in note:
            seen.trials.add(note["trial"])
            if report.failed:
                seen.failed.add(note["trial"])
            if len(seen.trials) == _READ_AHEAD_AT:
                with suppress(Exception, pytest.skip.Exception):  # the conclusion will report it
                    self.collector.find(session, note["study"], seen.file).read_all()
        if "miss" in note and report.failed:
            cause = self._recorder and self._recorder.cause(note["study"], note["judge"], note["trial"])
            if cause:  # only this process knows why the call failed
                report.longrepr, note["miss"] = plain(str(cause)), cause[:2]
            self._summary.add_miss(report, note["miss"][0])

    def conclude(self, session: pytest.Session, *, finished: bool) -> None:
        for name, seen in sorted(self._seen.items()):
            seen.verdicts.sort(key=lambda setup: (setup.judgebias["verdict"], setup.nodeid))
            if finished:
                self._conclude_study(session, name, seen)
            else:
                self._abandon(seen)

    def _record(self, selected: dict[Replay, list[trials.Trial]]) -> None:
        from ..recording.lane import cannot_write
        from ..recording.recorder import Allowance, Recorder

        settings = self._settings
        self._recorder = Recorder(Allowance(settings.concurrency, settings.budget, settings.pilot), self._say)
        try:
            self._recorder.record(selected)
        except StudyError as error:
            raise pytest.UsageError(plain(str(error))) from None
        except OSError as error:
            raise pytest.UsageError(f"{settings.cassettes}: {cannot_write(error)}") from None

    def _conclude_study(self, session: pytest.Session, name: str, seen: Seen) -> None:
        try:
            replay = self.collector.find(session, name, seen.file)
        except (Exception, pytest.skip.Exception) as error:
            message = plain(f"The xdist controller cannot load {name!r} from {seen.file}: {error!r}")
            self._summary.sections[name].append(message)
            for setup in seen.verdicts:
                log_verdict(self._config, setup, "failed", message)
            return
        if not (seen.verdicts or self._settings.out or len(seen.trials) == len(replay.schedule.trials)):
            return  # a few trials were picked out, and a table of the whole study would only be in the way
        # --lf deselects for the user, and must not turn last time's failure into a skip.
        conclusion = conclude(replay, seen, self._settings, may_skip=not self._config.getoption("lf", False))
        self._summary.sections[name] += conclusion.lines
        for setup in seen.verdicts:
            log_verdict(self._config, setup, *conclusion.outcomes[setup.judgebias["verdict"]])
        if conclusion.write_error:
            session.shouldfail = conclusion.write_error
            session.testsfailed += 1

    def _abandon(self, seen: Seen) -> None:
        """After -x or Ctrl-C. A verdict that failed last time stays failed, or --lf would forget it."""
        cache = getattr(self._config, "cache", None)
        failed_before = cache.get("cache/lastfailed", {}) if cache else {}
        for setup in seen.verdicts:
            failed = setup.nodeid in failed_before
            log_verdict(
                self._config, setup, "failed" if failed else "skipped", "No verdict: the run stopped early."
            )

    def _say(self, line: str) -> None:
        if terminal := self._config.pluginmanager.get_plugin("terminalreporter"):
            terminal.write_line(plain(f"judgebias: {line}"))
            terminal.flush()


def _selected(session: pytest.Session) -> dict[Replay, list[trials.Trial]]:
    selected = defaultdict(list)
    for item in session.items:
        subject = subject_of(item)
        if isinstance(subject, Trial) and _will_run(item):
            selected[subject.replay].append(subject.spec)
    return selected


def _will_run(item: pytest.Item) -> bool:
    try:
        xfail = evaluate_xfail_marks(item)
        return evaluate_skip_marks(item) is None and (xfail is None or xfail.run)
    except pytest.fail.Exception:  # a faulty condition, which the item itself will report
        return False
