"""Calls to a Python function."""

import asyncio
import inspect
import json
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from contextvars import copy_context
from functools import partial
from typing import Any

from ..cassettes.entries import FUNCTION_URI, Response
from ..credentials import redacted
from ..functions.case import WatchedCase, case_of
from ..functions.footprint import Footprint
from ..functions.opened_files import FileWatcher
from ..providers.failures import Failure, Scope
from ..study.judge import Judge
from ..trials.prompts import Prompt
from .secrets import Scrubber, environment_secrets

_BUGS = (TypeError, AttributeError, NameError, ImportError, LookupError, AssertionError, NotImplementedError)


class FunctionTransport:
    def __init__(self, judge: Judge, footprint: Footprint, files: FileWatcher) -> None:
        assert judge.function is not None
        self._function, self._params = judge.function, json.dumps(dict(judge.params))
        self._footprint, self._files = footprint, files
        self.account: Hashable = judge
        credentials = [*environment_secrets(), *footprint.credentials]
        redacted(judge.params, credentials)
        self._scrub = Scrubber(credentials)
        for cached in footprint.caches:
            cached.cache_clear()

    async def ask(self, prompt: Prompt) -> Response:
        reads: set[str] = set()
        call = partial(self._function, WatchedCase(case_of(prompt), reads), **json.loads(self._params))
        try:
            with self._files.watching(reads):
                value = call() if inspect.iscoroutinefunction(self._function) else await _in_thread(call)
                if inspect.isawaitable(value):
                    value = await value
        except Exception as error:
            scope: Scope = "request" if isinstance(error, _BUGS) else "passing"
            summary = f"the function raised {type(error).__name__}"
            raise Failure(scope, summary, self._scrub(str(error)), billed=True) from None
        try:
            text = json.dumps({"judgebias": {"value": value}}, default=_plain)
        except (TypeError, ValueError, AttributeError):
            summary = f"the function returned a {type(value).__name__}, not a number, text or mapping"
            raise Failure("judge", summary, billed=True) from None
        return Response(FUNCTION_URI, 200, self._scrub(text), frozenset(reads))

    async def close(self) -> None:
        self._footprint.allow_for_its_own_changes()


async def _in_thread(call: Callable[[], Any]) -> Any:
    """A daemon thread, unlike an executor's, lets the process end while a call hangs."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error if isinstance(error, Exception) else RuntimeError(repr(error)))

    threading.Thread(target=copy_context().run, args=[run], daemon=True).start()
    return await asyncio.wrap_future(future)


def _plain(value: Any) -> Any:
    """NumPy's scalars and pydantic's models."""
    return value.item() if hasattr(value, "item") else value.model_dump()
