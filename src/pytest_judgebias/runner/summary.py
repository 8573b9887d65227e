"""The plugin's part of the terminal summary."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator

import pytest

from ..ratings.replay import SERVED_MODEL_CHANGED
from ..report.terminal import plain
from .items import HOW_TO_RECORD

_LISTED_MISSES = 5  # of each cause; pytest would print three lines for each of thousands
_MOST_CAUSES = 12


class Summary:
    def __init__(self) -> None:
        self.sections: dict[str, list[str]] = defaultdict(list)  # by study
        self._misses: dict[tuple[str, str], list[pytest.TestReport]] = defaultdict(list)

    def add_miss(self, report: pytest.TestReport, cause: str) -> None:
        self._misses[report.judgebias["study"], cause].append(report)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None]:
        failed = terminalreporter.stats.get("failed", [])
        listed = list(self._misses.values())[:_MOST_CAUSES]
        hidden = {id(report) for reports in self._misses.values() for report in reports}
        hidden -= {id(report) for reports in listed for report in reports[:_LISTED_MISSES]}
        if hidden and terminalreporter.verbosity <= 0:
            terminalreporter.stats["failed"] = [report for report in failed if id(report) not in hidden]
        try:
            result = yield
        finally:
            if failed:
                terminalreporter.stats["failed"] = failed
        for study in dict.fromkeys([*self.sections, *(study for study, _ in self._misses)]):
            terminalreporter.write_sep("=", plain(f"judgebias: {study}"))
            for line in (*self.sections[study], *self._explain_misses(study)):
                terminalreporter.write_line(line)
        return result

    def _explain_misses(self, study: str) -> list[str]:
        causes = [(cause, reports) for (name, cause), reports in self._misses.items() if name == study]
        lines = []
        for cause, reports in causes[:_MOST_CAUSES]:
            judges = ", ".join(sorted({report.judgebias["judge"] for report in reports}))
            count = f"{len(reports):,} trials of {judges} have" if reports[1:] else f"1 trial of {judges} has"
            lines.append(plain(f"{count} no reply: {cause}."))
            if detail := reports[0].judgebias["miss"][1]:
                lines.append(plain(f"  For one: {detail}"))
        if causes[_MOST_CAUSES:]:
            lines.append(f"{len(causes) - _MOST_CAUSES:,} more causes; -v lists every trial.")
        if any(cause == SERVED_MODEL_CHANGED for cause, _ in causes):
            lines.append(
                "One judge's recordings must come from one model: give it a new snapshot= and record."
            )
        elif causes:
            lines.append(
                f"{HOW_TO_RECORD.replace(' it ', ' what is missing ')} --judgebias-plan shows the cost first."
            )
        return lines
