"""Completing a verdict's item once the models are fitted.

The item never runs the test's body. An xfail mark applies to it, but does not cover missing replies. Under
xdist the controller imports the study's file and reads the cassettes, so it needs both.
"""

from functools import partial
from typing import Any, Literal

import pytest

from ..analysis.schema import Verdict
from ..text import plain
from ._compat import worker_fields

Status = Literal["passed", "failed", "skipped"]


def log_verdict(
    config: pytest.Config, setup: pytest.TestReport, verdict: Verdict, shortfall: list[str]
) -> None:
    """An xfail mark covers what the data say. It does not cover having no data."""
    passed, xfail = verdict["outcome"] == "pass", setup.judgebias["xfail"]
    message = plain("{expectation}: {outcome}. {finding} {reason}".format_map(verdict))
    if shortfall and not passed:  # the cause goes first, since a summary shows one line
        log_outcome(config, setup, "failed", "\n".join([*shortfall, message]))
        return
    if xfail is None:
        log_outcome(config, setup, "passed" if passed else "failed", message)
        return
    reason, strict = xfail
    if passed and strict:
        log_outcome(config, setup, "failed", f"[XPASS(strict)] {reason}")
    else:
        log_outcome(config, setup, "passed" if passed else "skipped", message, wasxfail=reason)


def log_outcome(
    config: pytest.Config, setup: pytest.TestReport, status: Status, message: str, **extra: Any
) -> None:
    """Completes the item that `setup` began, so that the summary, JUnit, --lf and exit status agree."""
    path, line, _ = setup.location
    longrepr = {"passed": None, "failed": message, "skipped": (path, (line or 0) + 1, message)}[status]
    report = partial(pytest.TestReport, setup.nodeid, setup.location, setup.keywords, **worker_fields(setup))
    config.hook.pytest_runtest_logstart(nodeid=setup.nodeid, location=setup.location)
    config.hook.pytest_runtest_logreport(
        report=report(outcome=status, longrepr=longrepr, when="call", **extra)
    )
    config.hook.pytest_runtest_logreport(report=report(outcome="passed", longrepr=None, when="teardown"))
    config.hook.pytest_runtest_logfinish(nodeid=setup.nodeid, location=setup.location)
