"""Calls to a Python function."""

import asyncio
import inspect
import json
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from functools import partial
from typing import Any

from ..cassettes.entries import Response
from ..providers.failures import Failure
from ..study.judge import Judge
from ..trials.case import case_of, missed_the_turns
from .secrets import Scrubber, environment_secrets

_URI = "http://function.invalid/"  # VCR wants one
_BUGS = (TypeError, AttributeError, NameError, ImportError, LookupError, AssertionError, NotImplementedError)


class FunctionTransport:
    def __init__(self, judge: Judge) -> None:
        assert judge.function is not None
        self._function = judge.function
        self.account: Hashable = judge

    async def send(self, body: str) -> Response:
        request = json.loads(body)
        case = case_of(request)
        call = partial(self._function, case, **request["params"])
        try:
            value = call() if inspect.iscoroutinefunction(self._function) else await _in_thread(call)
            if inspect.isawaitable(value):
                value = await value
        except Exception as error:
            summary, detail = (
                f"the function raised {type(error).__name__}",
                Scrubber(environment_secrets())(str(error)),
            )
            raise Failure(
                "request" if isinstance(error, _BUGS) else "passing", summary, detail, billed=True
            ) from None
        if missed_the_turns(case):
            raise Failure(
                "request", "this probe moves turns, so the function must use case.messages", billed=True
            )
        try:
            return Response(_URI, 200, json.dumps({"judgebias": {"value": value}}, default=_plain))
        except (TypeError, ValueError, AttributeError):
            summary = f"the function returned a {type(value).__name__}, not a number, text or mapping"
            raise Failure("judge", summary, billed=True) from None

    async def close(self) -> None:
        """It holds nothing."""


async def _in_thread(call: Callable[[], Any]) -> Any:
    """A daemon thread, unlike an executor's, lets the process end while a call hangs."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error if isinstance(error, Exception) else RuntimeError(repr(error)))

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


def _plain(value: Any) -> Any:
    """NumPy's scalars and pydantic's models."""
    return value.item() if hasattr(value, "item") else value.model_dump()
