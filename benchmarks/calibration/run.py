"""Measures the verdicts' error rates on simulated panels.

python benchmarks/calibration/run.py --panels 300 --only pass/fail    # a quick look
python benchmarks/calibration/run.py --publish                        # rewrites docs/calibration.md's tables
"""

import argparse
import json
import sys
import time
import zlib
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
MEASURED = Path(__file__).with_name("measured.json")
PAGE = ROOT / "docs" / "calibration.md"
START, END = "<!-- tables -->", "<!-- end of tables -->"
PANELS = 4000


def sections():
    sys.path.insert(0, str(ROOT / "tests"))  # the panels are those of the tests
    import label_scenarios
    import panel_scenarios
    import probe_scenarios

    return panel_scenarios.SECTIONS | label_scenarios.SECTIONS | probe_scenarios.SECTIONS


def cell(heading, value):
    if value is None or isinstance(value, str):
        return value or "–"
    return f"{value:g}" if heading in ("m", "median calls") else f"{value:.1%}"


def line(scenario, found, headings):
    name = scenario.name if scenario.met(found) else f"{scenario.name} **(missed)**"
    return f"| {' | '.join([name, *(cell(heading, found[heading]) for heading in headings)])} |"


def tables(measured):
    for title, scenarios in sections().items():
        rows = [measured[title][scenario.name] for scenario in scenarios]
        headings = [each for each in scenarios[0].HEADINGS if any(row[each] is not None for row in rows)]
        yield f"\n### {title}\n\n| scenario | {' | '.join(headings)} |\n|---|{'--:|' * len(headings)}"
        yield from (line(scenario, row, headings) for scenario, row in zip(scenarios, rows, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--panels", type=int, default=PANELS)
    parser.add_argument("--only", action="append", help="the scenarios whose section or name has this text")
    parser.add_argument("--publish", action="store_true")
    options = parser.parse_args()
    if options.publish and options.panels != PANELS:
        parser.error(f"the published tables are for {PANELS} panels")
    measured = json.loads(MEASURED.read_text("utf-8")) if options.only and MEASURED.exists() else {}
    missed = 0
    for title, scenarios in sections().items():
        for scenario in scenarios:
            name = f"{title}: {scenario.name}"
            if not any(text.lower() in name.lower() for text in options.only or [""]):
                continue
            started = time.process_time()
            found = scenario.measure(options.panels, np.random.default_rng(zlib.crc32(name.encode())))
            measured.setdefault(title, {})[scenario.name] = found
            if options.publish:
                MEASURED.write_text(json.dumps(measured, indent=1, ensure_ascii=False) + "\n", "utf-8")
            missed += not scenario.met(found)
            print(
                line(scenario, found, scenario.HEADINGS), f"{time.process_time() - started:.1f} s", flush=True
            )
    if options.publish:
        before, rest = PAGE.read_text("utf-8").split(START)
        PAGE.write_text("\n".join([before + START, *tables(measured), "", END + rest.split(END)[1]]), "utf-8")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
