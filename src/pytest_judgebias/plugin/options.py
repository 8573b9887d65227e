"""Command-line options, each of which is also an ini setting."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

import pytest

_Number = TypeVar("_Number", int, float)

_SWITCHES = {
    "record": "call the judges for the trials that have no recording",
    "plan": "print the calls, tokens and cost still to pay, and run nothing",
    "rebaseline": "with --judgebias-record, replace the baseline of each snapshot gate with today's model",
    "batch": "with --judgebias-record, use the providers' batch APIs at about half price, and wait for them",
    "html": "also write report.html for each study",
}
_VALUES = {
    "cassettes": ("DIR", "where recordings live (default: cassettes/ under the rootdir)"),
    "concurrency": ("N", "most requests in flight for the whole run (default: 64)"),
    "budget": ("USD", "spending cap for this run"),
    "pilot": ("N", "with --judgebias-record, make at most N more calls a judge"),
    "out": ("DIR", "write DIR/<study>/results.json, ratings.csv and the rest of the data set"),
}


class Settings(NamedTuple):
    record: bool
    plan: bool
    rebaseline: bool
    batch: bool
    html: bool
    cassettes: Path | None
    concurrency: int
    budget: float | None
    pilot: int | None
    out: Path | None


def add_to(parser: pytest.Parser) -> None:
    group = parser.getgroup("judgebias", "bias in LLM judges")
    for name, purpose in _SWITCHES.items():
        group.addoption(f"--judgebias-{name}", action="store_true", help=purpose)
        parser.addini(f"judgebias_{name}", purpose, type="bool", default=False)
    for name, (metavar, purpose) in _VALUES.items():
        group.addoption(f"--judgebias-{name}", metavar=metavar, help=purpose)
        kind = {"DIR": "string", "N": "int", "USD": "float"}[metavar]
        parser.addini(f"judgebias_{name}", purpose, type=kind, default=None)  # type: ignore[arg-type]


def read(config: pytest.Config) -> Settings:
    record, plan, rebaseline, batch, html = (
        bool(config.getoption(f"judgebias_{name}") or config.getini(f"judgebias_{name}"))
        for name in _SWITCHES
    )
    pilot = _number(config, "pilot", int, least=1)
    if pilot and not (record or plan) and config.getoption("judgebias_pilot"):
        raise pytest.UsageError("--judgebias-pilot calls the judges, so it needs --judgebias-record")
    if config.getoption("judgebias_batch") and not (record or plan):
        raise pytest.UsageError("--judgebias-batch calls the judges, so it needs --judgebias-record")
    if rebaseline and not (config.getoption("judgebias_rebaseline") and (record or plan)):
        raise pytest.UsageError("--judgebias-rebaseline goes on the command line, with --judgebias-record")
    return Settings(
        record=record and not plan,
        plan=plan,
        rebaseline=rebaseline,
        batch=batch,
        html=html,
        cassettes=_folder(config, "cassettes"),
        concurrency=_number(config, "concurrency", int, least=1) or 64,
        budget=_number(config, "budget", float, least=0),
        pilot=pilot,
        out=_folder(config, "out") or (config.rootpath / "judgebias-results" if html else None),
    )


def _folder(config: pytest.Config, name: str) -> Path | None:
    """An option is relative to where pytest was started, and a setting to the rootdir."""
    if given := config.getoption(f"judgebias_{name}"):
        return config.invocation_params.dir / Path(given).expanduser()
    setting = config.getini(f"judgebias_{name}")
    return config.rootpath / Path(setting).expanduser() if setting else None


def _number(
    config: pytest.Config, name: str, kind: Callable[[str], _Number], *, least: int
) -> _Number | None:
    try:
        given = config.getoption(f"judgebias_{name}")
        if given is None and (given := config.getini(f"judgebias_{name}")) is None:
            return None
        if least <= (number := kind(given)) < math.inf:
            return number
    except (TypeError, ValueError):
        pass
    raise pytest.UsageError(
        f"--judgebias-{name} needs a {'whole ' if kind is int else ''}number, {least} or more"
    )
