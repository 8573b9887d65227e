"""One writer for each cassette folder, so that two runs never pay for the same call."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def locked(folders: Iterable[Path], say: Callable[[str], None]) -> Iterator[None]:
    """The system frees the locks when a process dies, however it dies."""
    with ExitStack() as held:
        for folder in sorted(set(folders)):  # one order for everyone, so no deadlock
            folder.mkdir(parents=True, exist_ok=True)
            lock = FileLock(folder / ".lock")
            try:
                held.enter_context(lock.acquire(timeout=0))
            except Timeout:
                say(f"waiting for another run that is writing to {folder}")
                held.enter_context(lock.acquire())
        yield
