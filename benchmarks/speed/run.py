"""Times the plugin beside its peers, as whole processes: `run.py [SECTION ...]`. Use a quiet machine."""

from __future__ import annotations

import csv
import re
import sys
import tempfile
from pathlib import Path

import workloads
from server import DIMENSIONS
from timing import Run, judge_server, pytest, run

TRIALS, IN_FLIGHT, LATENCY = 9000, 256, 1.0
OURS, RECORDING = ("pytest_judgebias.plugin",), ("pytest_recording.plugin",)
JUDGEBIAS = str(Path(sys.executable).with_name("judgebias"))


def project(root: Path, name: str, source: str, file: str = "test_it.py") -> Path:
    folder = root / name
    folder.mkdir()
    (folder / "pytest.ini").write_text("[pytest]\n")
    (folder / file).write_text(source)
    return folder


def recorded(root: Path, name: str, **size: int) -> Path:
    with judge_server(0) as url:
        folder = project(root, name, workloads.study(url, **size))
        pytest(folder, "--judgebias-record", plugins=OURS)
    return folder


def show(work: str, ours: Run, **peers: Run) -> None:
    cells = [f"{work}: {ours.seconds:.2f} s, {ours.megabytes:.0f} MB"]
    for name, peer in peers.items():
        ratio = ours.seconds / peer.seconds
        verdict = f"{ratio:.2f}x its time" if ratio > 0.8 else f"{1 / ratio:.1f}x faster"
        cells.append(f"{name} {peer.seconds:.2f} s, {peer.megabytes:.0f} MB ({verdict})")
    print(" | ".join(cells), flush=True)


def record(root: Path) -> None:
    with judge_server(LATENCY) as url:
        folder = project(root, "record", workloads.study(url, judges=10, targets=100))
        ours = pytest(folder, "--judgebias-record", f"--judgebias-concurrency={IN_FLIGHT}", plugins=OURS)
        took = float(re.findall(r"recorded 9,000 replies in ([\d.]+) s", ours.output)[0])
        ideal = TRIALS / IN_FLIGHT * LATENCY
        print(f"the recording itself: {took:.1f} s, {took / ideal:.2f}x the ideal {ideal:.1f} s", flush=True)
        source = workloads.script(
            workloads.study(url, judges=10, targets=100), record=True, concurrency=IN_FLIGHT
        )
        script = run(project(root, "record-script", source, "script.py"), sys.executable, "script.py")
        print(
            f"jb.run, whole process: {script.seconds:.1f} s, {script.seconds / ideal:.2f}x the ideal",
            flush=True,
        )
        folder = project(root, "inspect", workloads.inspect_ai(url, TRIALS, IN_FLIGHT), "task.py")
        peer = run(folder, sys.executable, "task.py")
        show("record", ours, inspect=peer)
        show("record with jb.run", script, inspect=peer)


def replay(root: Path) -> None:
    ours = recorded(root, "replay", judges=10, targets=100)
    empty = project(root, "empty", workloads.empty_tests(TRIALS))
    with judge_server(0) as url:
        peer = project(root, "vcr", workloads.pytest_recording(url, TRIALS))
        pytest(peer, "--record-mode=once", "-n2", plugins=RECORDING)
    for workers in ("-n0", "-n16"):
        vcr = pytest(peer, workers, plugins=RECORDING)
        # In turns, so that a slow minute of the machine falls on both.
        turns = [(pytest(ours, workers, plugins=OURS), pytest(empty, workers)) for _ in range(3)]
        mine, floor = map(min, zip(*turns, strict=True))
        show(f"replay {workers}", mine, pytest_recording=vcr, empty=floor)
        if workers == "-n0":
            show("-k verdict", pytest(ours, "-k", "verdict", plugins=OURS, best_of=3), pytest_recording=vcr)
            (ours / "script.py").write_text(workloads.script((ours / "test_it.py").read_text()))
            show("jb.run", run(ours, sys.executable, "script.py", best_of=3), pytest_recording=vcr)
    show("plan", pytest(ours, "--judgebias-plan", "--judgebias-cassettes=none", plugins=OURS))
    for action in ("list", "verify", "prune"):
        show(f"cassettes {action}", run(ours, JUDGEBIAS, "cassettes", action))


def large(root: Path) -> None:
    ours = recorded(root, "large", judges=10, targets=1000)
    empty = project(root, "empty-large", workloads.empty_tests(10 * TRIALS))
    show("90,000 trials", pytest(ours, plugins=OURS), empty=pytest(empty))


def small(root: Path) -> None:
    ours = recorded(root, "small", judges=1, targets=30, arms=2, repetitions=1)
    empty = project(root, "empty-small", workloads.empty_tests(60))
    show("60 trials", pytest(ours, plugins=OURS, best_of=3), empty=pytest(empty, best_of=3))
    show("no study", pytest(empty, plugins=OURS, best_of=5), without_plugin=pytest(empty, best_of=5))


def analyze(root: Path) -> None:
    folder = project(root, "analyze", workloads.PAPER_SIZED)
    pytest(folder, "--judgebias-out=out", "-k", "verdict", plugins=OURS)
    for name, copies in (("one.csv", 1), ("ten.csv", 10)):
        # Streamed, since a child's peak memory starts from this process's.
        with (
            (folder / "out/paper/ratings.csv").open() as source,
            (folder / name).open("w", newline="") as file,
        ):
            rows, writer = csv.reader(source), csv.writer(file)
            writer.writerow(next(rows)[:10])
            writer.writerows(
                [*row[:3], f"{row[3]}-{copy}", *row[4:10]] for row in rows for copy in range(copies)
            )
    (folder / "fit.R").write_text(workloads.LMER)
    ours = run(folder, JUDGEBIAS, "analyze", "one.csv", "--out", "one", best_of=3)
    show("analyze", ours, lmerTest=run(folder, "Rscript", "fit.R", "one.csv"))
    show("analyze, 10x the rows", run(folder, JUDGEBIAS, "analyze", "ten.csv", "--out", "ten"), once=ours)
    call = "import pandas, pytest_judgebias as jb; jb.analyze(pandas.read_csv('one.csv'))"
    show("jb.analyze", run(folder, sys.executable, "-c", call, best_of=3))
    show("report", run(folder, JUDGEBIAS, "report", "out/paper", best_of=2))
    print(f"report.html: {(folder / 'out/paper/report.html').stat().st_size / 1e6:.1f} MB")


def audit(root: Path) -> None:
    """The server's judge is swayed by a label, so every audit fails."""
    for rows in (100, 100_000):
        folder = project(root, f"audit-{rows}", workloads.AUDIT_SCRIPT, "script.py")
        workloads.write_answers(folder / "answers.csv", rows)
        with judge_server(0) as url:
            command = [JUDGEBIAS, "audit", "answers.csv", "--model=j", f"--base-url={url}", "--price=1,1"]
            command += [f"--dimension={name}" for name in DIMENSIONS]
            show(f"audit of {rows:,} rows, plan", run(folder, *command, "--write-study=test_it.py"))
            show("  recorded", run(folder, *command, "--budget=100", status=1))
        show("  replayed, with the page", run(folder, *command, status=1))
        show("  by pytest", pytest(folder, plugins=OURS, status=1))
        show("  by jb.run", run(folder, sys.executable, "script.py"))


def humans(root: Path) -> None:
    for rows in (1000, 100_000):
        folder = project(root, f"humans-{rows}", "")
        workloads.write_ratings(folder, rows)
        for name in ("labeled", "pairwise"):
            show(
                f"analyze {rows:,} {name} rows",
                run(folder, JUDGEBIAS, "analyze", f"{name}.csv", "--out", name),
            )
        show("  sample", run(folder, JUDGEBIAS, "sample", "labeled.csv", "--size=200", "--out=sample.csv"))


if __name__ == "__main__":
    sections = {
        section.__name__: section for section in (small, analyze, humans, audit, replay, record, large)
    }
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or sections:
            sections[name](Path(scratch))
