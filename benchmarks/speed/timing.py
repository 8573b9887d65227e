"""Running one whole process, and a loopback server for it."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process
    output: str


def run(folder: Path, *command: str, best_of: int = 1, status: int = 0) -> Run:
    """`status` is the exit status to expect."""
    return min(_once(folder, command, status) for _ in range(best_of))


def pytest(
    folder: Path, *options: str, plugins: tuple[str, ...] = (), best_of: int = 1, status: int = 0
) -> Run:
    """With xdist and the named plugins alone, so that no tool pays for another's."""
    loaded = [f"-p{name}" for name in ("xdist.plugin", *plugins)]
    command = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload", *loaded, *options]
    return run(folder, *command, best_of=best_of, status=status)


def _once(folder: Path, command: tuple[str, ...], expected: int) -> Run:
    log = folder / "output.log"
    with log.open("w") as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if os.waitstatus_to_exitcode(status) != expected:
        sys.exit(f"{' '.join(command)} failed:\n{log.read_text()[-3000:]}")
    return Run(seconds, usage.ru_maxrss / 1024, log.read_text())


@contextmanager
def judge_server(latency: float) -> Iterator[str]:
    command = [sys.executable, str(Path(__file__).with_name("server.py")), str(latency)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            yield server.stdout.readline().strip()
        finally:
            server.terminate()
