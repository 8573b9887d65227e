"""Measures the verdicts' error rates on simulated panels.

python benchmarks/calibration/run.py --panels 300 --only pass/fail    # a quick look
python benchmarks/calibration/run.py --publish --jobs 2               # rewrites the published figures

An interrupted --publish carries on where it stopped. Delete unfinished.json to start again.
"""

import argparse
import json
import os
import sys
import time
import zlib
from concurrent.futures import ProcessPoolExecutor, as_completed
from functools import cache
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are small, and each job has one core

import numpy as np
from publication import FULL_PANELS, line, publish

HERE = Path(__file__).resolve().parent
MEASURED, UNFINISHED = HERE / "measured.json", HERE / "unfinished.json"
MOST_PANELS = 4000
SECONDS_A_ROW = 5  # a row gets more than the fewest panels only while it stays under this
SECONDS_A_MISS = 300
TRIAL_PANELS = 10  # to time a row


@cache
def sections():
    """Each section's scenarios, and the titles of those whose data are absent."""
    sys.path.insert(0, str(HERE.parents[1] / "tests"))  # the panels are those of the tests
    import audit_scenarios
    import human_scenarios
    import label_scenarios
    import observed_scenarios
    import panel_scenarios
    import probe_scenarios
    import production_scenarios
    import real_scenarios
    import weighted_scenarios

    modules = (
        production_scenarios,
        real_scenarios,
        panel_scenarios,
        label_scenarios,
        weighted_scenarios,
        probe_scenarios,
        observed_scenarios,
        human_scenarios,
        audit_scenarios,
    )
    found = {title: rows for module in modules for title, rows in module.SECTIONS.items()}
    return found, [] if real_scenarios.DATA.is_dir() else list(real_scenarios.SECTIONS)


def measure(title, index, panels):
    """With no number of panels, as many as the row's time allows; and more where that misses an aim."""
    scenario = sections()[0][title][index]

    def on(count):
        started, seed = time.process_time(), zlib.crc32(f"{title}: {scenario.name}".encode())
        found = scenario.measure(count, np.random.default_rng(seed))
        return {**found, "panels": count}, (time.process_time() - started) / count

    started = time.process_time()
    panels = panels or getattr(scenario, "panels", None)  # a costly row says how many it can afford
    if panels is None:
        on(1)  # builds the layout
        affordable = SECONDS_A_ROW / max(on(TRIAL_PANELS)[1], 1e-6) // FULL_PANELS * FULL_PANELS
        found, each = on(int(min(max(affordable, FULL_PANELS), MOST_PANELS)))
        if not scenario.met(found) and found["panels"] < MOST_PANELS and each * MOST_PANELS < SECONDS_A_MISS:
            found, _ = on(MOST_PANELS)
    else:
        found, _ = on(panels)
    return title, scenario.name, found, time.process_time() - started


def results(rows, panels, jobs):
    if jobs == 1:
        yield from (measure(*row, panels) for row in rows)
        return
    pool = ProcessPoolExecutor(jobs)
    try:
        yield from (
            each.result() for each in as_completed([pool.submit(measure, *row, panels) for row in rows])
        )
    finally:
        pool.shutdown(cancel_futures=True)


def read(path):
    return json.loads(path.read_text("utf-8")) if path.exists() else {}


def write(path, measured):
    path.write_text(json.dumps(measured, indent=1, ensure_ascii=False) + "\n", "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--panels", type=int, help=f"default: {FULL_PANELS} to {MOST_PANELS}, by a row's cost"
    )
    parser.add_argument("--only", action="append", help="the scenarios whose section or name has this text")
    parser.add_argument("--jobs", type=int, default=1, help="processes")
    parser.add_argument("--publish", action="store_true")
    options = parser.parse_args()
    (everything, absent), done = sections(), read(UNFINISHED) if options.publish else {}
    for title in absent:
        print(f"Skipped, since its data are absent: {title}")
    by_name = {(title, each.name): each for title, rows in everything.items() for each in rows}
    rows = [
        (title, index)
        for title, scenarios in everything.items()
        for index, each in enumerate(scenarios)
        if title not in absent
        and each.name not in done.get(title, {})
        and any(text.lower() in f"{title}: {each.name}".lower() for text in options.only or [""])
    ]
    for title, name, found, seconds in results(rows, options.panels, options.jobs):
        done.setdefault(title, {})[name] = found
        if options.publish:
            write(UNFINISHED, done)
        scenario = by_name[title, name]
        print(line(scenario, found, scenario.HEADINGS), f"{seconds:.1f} s", flush=True)
    if options.publish:
        earlier = read(MEASURED)
        measured = {title: {} for title in everything}
        for title, name in by_name:
            if found := done.get(title, {}).get(name) or earlier.get(title, {}).get(name):
                measured[title][name] = found
        write(MEASURED, measured)
        publish(everything, measured)
        UNFINISHED.unlink(missing_ok=True)
    return int(
        any(
            not each.met(done[title][name])
            for (title, name), each in by_name.items()
            if name in done.get(title, {})
        )
    )


if __name__ == "__main__":
    sys.exit(main())
