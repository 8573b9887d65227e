"""Telling which tool wrote a file."""

from collections.abc import Mapping

from ..tables.records import Records
from ..tables.table import Table
from .alpaca_eval import ALPACA_EVAL
from .deepeval_runs import DEEPEVAL
from .inspect_logs import INSPECT
from .log_format import LogFormat
from .mt_bench import MT_BENCH_PAIRS, MT_BENCH_SINGLE
from .promptfoo_results import PROMPTFOO

_FORMATS = (INSPECT, PROMPTFOO, DEEPEVAL, MT_BENCH_SINGLE, MT_BENCH_PAIRS, ALPACA_EVAL)


def format_of(loaded: Table | Records) -> LogFormat | None:
    if isinstance(loaded, Table) or not loaded.items or not isinstance(loaded.items[0], Mapping):
        return None
    return next((each for each in _FORMATS if each.recognises(loaded.items[0])), None)
