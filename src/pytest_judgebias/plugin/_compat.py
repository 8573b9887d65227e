"""Every private name of pytest and xdist that the plugin uses. CI tries them on the oldest releases."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, cast

import pytest
from _pytest.runner import runtestprotocol
from _pytest.skipping import evaluate_skip_marks, evaluate_xfail_marks

_WORKER_FIELDS = ("node", "worker_id", "item_index")


def is_worker(config: pytest.Config) -> bool:
    return hasattr(config, "workerinput")


def is_distributed(config: pytest.Config) -> bool:
    return config.pluginmanager.has_plugin("dsession")


def worker_fields(report: pytest.TestReport) -> dict[str, Any]:
    """What xdist adds to a report that came from a worker."""
    return {name: getattr(report, name) for name in _WORKER_FIELDS if hasattr(report, name)}


def skip_assertion_rewriting(pluginmanager: pytest.PytestPluginManager, package: str) -> None:
    getattr(pluginmanager.rewrite_hook, "_must_rewrite", set()).discard(package)


def load_conftests(config: pytest.Config, path: Path) -> None:
    namespaces = config.getini("consider_namespace_packages")
    config.pluginmanager._loadconftestmodules(
        path, config.getoption("importmode"), config.rootpath, consider_namespace_packages=namespaces
    )


def run_unlogged(item: pytest.Item, nextitem: pytest.Item | None) -> list[pytest.TestReport]:
    return runtestprotocol(item, log=False, nextitem=nextitem)


def will_run(item: pytest.Item) -> bool:
    try:
        xfail = evaluate_xfail_marks(item)
        return evaluate_skip_marks(item) is None and (xfail is None or xfail.run)
    except pytest.fail.Exception:  # a faulty condition, which the item itself will report
        return False


def expected_failure(item: pytest.Item) -> tuple[str, bool] | None:
    """The reason and strictness of an xfail mark that would cover a failed assertion."""
    xfail = None if item.config.getoption("runxfail") else evaluate_xfail_marks(item)
    if xfail is None or (
        isinstance(xfail.raises, type | tuple) and not issubclass(AssertionError, xfail.raises)
    ):
        return None
    return xfail.reason, xfail.strict


def failed_last_time(config: pytest.Config) -> Collection[str]:
    cache = getattr(config, "cache", None)
    return cast(Collection[str], cache.get("cache/lastfailed", {})) if cache else ()
