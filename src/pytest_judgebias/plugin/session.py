"""One pytest session: record first, let the items replay, and fit at the end."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

import pytest

from ..errors import StudyError
from ..hashing import folder_name
from ..recording.allowance import Allowance
from ..replay.replay import Replay
from ..report.shortfall import shortfall_lines
from ..runner import conclude, plan, record
from ..text import plain
from ..trials.specs import TrialSpec
from ._compat import failed_last_time, is_distributed, will_run
from .collection import Collector
from .items import ItemHooks, Trial, VerdictItem, subject_of
from .options import Settings
from .sections import Summary
from .verdict_items import log_outcome, log_verdict

# In a study this large, the xdist controller reads the cassettes while the workers run, not after.
_READ_AHEAD_AT = 500


@dataclass
class Seen:
    """What the controller has heard of one study."""

    file: str
    trials: set[str] = field(default_factory=set)  # whose tests ran
    verdicts: list[pytest.TestReport] = field(default_factory=list)  # the set-up report of each


class Session:
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self._config, self._settings = config, settings
        self.collector = Collector(config, settings)
        self._summary = Summary()
        self._seen: dict[str, Seen] = {}
        config.pluginmanager.register(ItemHooks(), "judgebias-items")
        config.pluginmanager.register(self._summary, "judgebias-summary")

    def prepare(self, session: pytest.Session) -> None:
        """Plans, records and reads ahead, before any item runs."""
        option = self._config.option
        if option.collectonly or getattr(option, "setuponly", False) or getattr(option, "setupplan", False):
            return
        settings = self._settings
        if is_distributed(self._config):
            session.perform_collect()  # xdist leaves that to the workers, but we must know what is selected
        if session.testsfailed and not option.continue_on_collection_errors:
            return
        if settings.plan:
            for replay, chosen in _selected(session).items():
                self._summary.sections[replay.study.name] += plan(
                    replay, chosen, rebaseline=settings.rebaseline, batch=settings.batch
                )
            for study in self.collector.studies.values():
                if study.absent:
                    self._summary.sections[study.name].append(plain(f"No plan: {study.absent} is absent."))
            session.items.clear()
        elif settings.record and (selected := _selected(session)):
            try:
                record(
                    selected,
                    Allowance(
                        settings.concurrency,
                        settings.budget,
                        settings.pilot,
                        settings.rebaseline,
                        settings.batch,
                    ),
                    self._say,
                )
            except StudyError as error:
                raise pytest.UsageError(plain(str(error))) from None
        # A verdict needs every reply, and one tight loop reads them twice as fast as the items would.
        for name in {it.study for it in map(subject_of, session.items) if isinstance(it, VerdictItem)}:
            self.collector.replays[name].read_all()

    def observe(self, session: pytest.Session, report: pytest.TestReport) -> None:
        note = report.judgebias
        seen = self._seen.get(note["study"]) or self._seen.setdefault(note["study"], Seen(note["file"]))
        if note.get("pending"):
            seen.verdicts.append(report)
        elif "trial" in note:
            seen.trials.add(note["trial"])
            if len(seen.trials) == _READ_AHEAD_AT:
                with suppress(Exception, pytest.skip.Exception):  # the conclusion will report it
                    self.collector.find(session, note["study"], seen.file).read_all()
        if "miss" in note and report.failed:
            replay = self.collector.replays.get(note["study"])
            if cause := replay and replay.failed_calls.get(
                note["trial"]
            ):  # only this process knows why the call failed
                report.longrepr, note["miss"] = plain(f"{cause} {cause.advice}"), cause
            self._summary.add_miss(report, note["miss"][0])

    def conclude(self, session: pytest.Session, *, finished: bool) -> None:
        for name, seen in sorted(self._seen.items()):
            seen.verdicts.sort(key=lambda setup: (setup.judgebias["verdict"], setup.nodeid))
            if finished:
                self._conclude_study(session, name, seen)
            else:
                self._abandon(seen)

    def _conclude_study(self, session: pytest.Session, name: str, seen: Seen) -> None:
        try:
            replay = self.collector.find(session, name, seen.file)
        except (Exception, pytest.skip.Exception) as error:
            message = plain(f"The xdist controller cannot load {name!r} from {seen.file}: {error!r}")
            self._summary.sections[name].append(message)
            for setup in seen.verdicts:
                log_outcome(self._config, setup, "failed", message)
            return
        if not (seen.verdicts or self._settings.out or len(seen.trials) == len(replay.schedule.trials)):
            return  # a few trials were picked out, and a table of the whole study would only be in the way
        out = self._settings.out
        conclusion = conclude(replay, in_full=out is not None)
        for setup in seen.verdicts:
            index = setup.judgebias["verdict"]
            needs = replay.study.manifest.needs(replay.study.manifest.expectations[index])
            misses = [
                (it.judge.name, miss) for it, miss in conclusion.misses if (it.stage, it.judge.name) in needs
            ]
            log_verdict(self._config, setup, conclusion.results["verdicts"][index], shortfall_lines(misses))
        try:
            if out:
                conclusion.write(out / folder_name(name), html=self._settings.html)
        except StudyError as error:
            session.shouldfail = plain(str(error))
            session.testsfailed += 1
        self._summary.sections[name] += conclusion.lines
        self._summary.concluded.add(name)

    def _abandon(self, seen: Seen) -> None:
        """After -x or Ctrl-C. A verdict that failed last time stays failed, or --lf would forget it."""
        failed_before = failed_last_time(self._config)
        for setup in seen.verdicts:
            failed = setup.nodeid in failed_before
            log_outcome(
                self._config, setup, "failed" if failed else "skipped", "No verdict: the run stopped early."
            )

    def _say(self, line: str) -> None:
        if terminal := self._config.pluginmanager.get_plugin("terminalreporter"):
            terminal.write_line(plain(f"judgebias: {line}"))
            terminal.flush()


def _selected(session: pytest.Session) -> dict[Replay, list[TrialSpec]]:
    selected = defaultdict(list)
    for item in session.items:
        subject = subject_of(item)
        if isinstance(subject, Trial) and will_run(item):
            selected[subject.replay].append(subject.spec)
    return selected
