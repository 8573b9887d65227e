"""Running the recording from code that may already be inside an event loop, as a notebook is."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import copy_context
from typing import Any


def run_to_the_end(work: Coroutine[Any, Any, None]) -> None:
    """As in `asyncio.run`, Ctrl-C cancels the work and waits for it to wind up."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _run_in_a_thread(work)
    return asyncio.run(work)


def _run_in_a_thread(work: Coroutine[Any, Any, None]) -> None:
    started: Future[asyncio.Task[None]] = Future()

    async def main() -> None:
        started.set_result(asyncio.create_task(work))
        await started.result()

    with ThreadPoolExecutor(1) as thread:
        done = thread.submit(copy_context().run, lambda: asyncio.run(main()))
        try:
            done.result()
        except KeyboardInterrupt:
            while not done.done():
                with suppress(KeyboardInterrupt, RuntimeError):  # a second Ctrl-C cancels the winding up
                    started.result().get_loop().call_soon_threadsafe(started.result().cancel)
                    wait([done])
            raise
