"""The plugin's part of the terminal summary."""

from collections import defaultdict
from collections.abc import Generator

import pytest

from ..cassettes.misses import Miss
from ..report.shortfall import MOST_CAUSES, shortfall_lines
from ..text import plain

_LISTED_MISSES = 1  # of each cause; pytest would print three lines for each of thousands


class Summary:
    def __init__(self) -> None:
        self.sections: dict[str, list[str]] = defaultdict(list)  # by study
        self.concluded: set[str] = set()  # the studies whose sections say what is missing
        self._misses: dict[tuple[str, str], list[pytest.TestReport]] = defaultdict(list)

    def add_miss(self, report: pytest.TestReport, cause: str) -> None:
        self._misses[report.judgebias["study"], cause].append(report)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None]:
        failed = terminalreporter.stats.get("failed", [])
        listed = list(self._misses.values())[:MOST_CAUSES]
        hidden = {id(report) for reports in self._misses.values() for report in reports}
        hidden -= {id(report) for reports in listed for report in reports[:_LISTED_MISSES]}
        if self._misses:  # a verdict says what changed, so it goes before the trials
            shown = [it for it in failed if id(it) not in hidden or terminalreporter.verbosity > 0]
            terminalreporter.stats["failed"] = sorted(
                shown, key=lambda it: "miss" in getattr(it, "judgebias", ())
            )
        try:
            result = yield
        finally:
            if failed:
                terminalreporter.stats["failed"] = failed
        for study in dict.fromkeys([*self.sections, *(study for study, _ in self._misses)]):
            terminalreporter.write_sep("=", plain(f"judgebias: {study}"))
            notes = [it.judgebias for (name, _), each in self._misses.items() if name == study for it in each]
            misses = (
                [] if study in self.concluded else [(note["judge"], Miss(*note["miss"])) for note in notes]
            )
            for line in (*shortfall_lines(misses), *self.sections[study]):
                terminalreporter.write_line(line)
        return result
