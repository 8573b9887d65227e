"""The pytest entry point. Until a study turns up, it adds options and does nothing else."""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING

import pytest

from . import options
from ._compat import is_worker, skip_assertion_rewriting

if TYPE_CHECKING:
    from .session import Session

SESSION = pytest.StashKey["Session"]()


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    options.add_to(parser)
    # pytest rewrites a plugin's asserts, which costs each worker 0.4 s where bytecode cannot be cached.
    skip_assertion_rewriting(pluginmanager, __name__.partition(".")[0])


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "judgebias(study, skip_unrecorded=False): run this test once for each trial of the study, "
        "given as its `trial` argument, and check the study's expectations at the end of the session",
    )
    config.pluginmanager.register(_Watcher(config, options.read(config)), "judgebias-watcher")


class _Watcher:
    """Starts the real plugin at the first sign of a study."""

    def __init__(self, config: pytest.Config, settings: options.Settings) -> None:
        self._config, self._settings = config, settings
        if settings.plan:
            config.option.dist = "no"  # no trial runs, so xdist need not start its workers

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._pytest_session = session

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if marker := metafunc.definition.get_closest_marker("judgebias"):
            self._session().collector.parametrize(metafunc, marker)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "judgebias") and not is_worker(self._config):
            self._session().observe(self._pytest_session, report)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        if is_worker(self._config):
            return (yield)
        if self._settings.record or self._settings.plan or SESSION in self._config.stash:
            self._session().prepare(session)
        finished = False
        try:
            result = yield
            finished = True
            return result
        finally:
            if SESSION in self._config.stash:
                self._session().conclude(session, finished=finished)

    def _session(self) -> Session:
        if SESSION not in self._config.stash:
            from .session import Session

            self._config.stash[SESSION] = Session(self._config, self._settings)
        return self._config.stash[SESSION]
