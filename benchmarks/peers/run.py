"""Runs our audit, judgegate, juryrig and judicator on the same simulated judges, and prints how each does.

pip install ".[peers]"
python benchmarks/peers/run.py
"""

import argparse
import io
import os
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from importlib.metadata import version
from statistics import mean, median
from typing import NamedTuple

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["no_proxy"] = os.environ["NO_PROXY"] = "127.0.0.1"

from loopback_judge import HIGH, LOW, LoopbackJudge, made_up_answers, serving
from tools import TOOLS, answers_of_judicator

ANSWERS = 100  # as many as judicator brings
SHARED_BIAS = 0.1 * (HIGH - LOW)


class Run(NamedTuple):
    length: str
    whole: str | None
    calls: int


@cache
def runs(tool, count, bias=0.0, flat=False):
    """A biased judge gets the check of length alone, which costs far less."""
    found = []
    for seed in range(count):
        answers = answers_of_judicator(seed) if tool == "judicator" else made_up_answers(ANSWERS, seed)
        judge = LoopbackJudge(answers, seed, bias, flat=flat)
        with serving(judge) as url, redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            found.append(Run(*TOOLS[tool][0](url, answers, seed, whole=not bias), len(judge.requests)))
    return found


def share(outcomes, wanted):
    return f"{mean(float(outcome == wanted) for outcome in outcomes):.0%}"


def passes(found):
    """judgegate's warning leaves its gate green, so it is a pass."""
    outcomes = [run.length for run in found]
    passed = share(["pass" if each == "warn" else each for each in outcomes], "pass")
    return f"{passed} ({share(outcomes, 'warn')} warn)" if "warn" in outcomes else passed


def column(tool, count):
    tolerance, fair = TOOLS[tool][1], runs(tool, count)
    flat = runs(tool, max(count // 10, 1), flat=True)  # it has no noise, so its runs hardly differ
    return {
        "Fair: passes": share([run.whole for run in fair], "pass"),
        "Fair: fails": share([run.whole for run in fair], "fail"),
        "Fair: median calls": f"{median(run.calls for run in fair):,.0f}",
        "Tolerance, in points": f"{tolerance:.2f}",
        "Bias on it: passes": passes(runs(tool, count, tolerance)),
        "Twice it: passes": passes(runs(tool, count, 2 * tolerance)),
        "Twice it: fails": share([run.length for run in runs(tool, count, 2 * tolerance)], "fail"),
        f"Bias of {SHARED_BIAS:g}: passes": passes(runs(tool, count, SHARED_BIAS)),
        "Flat: passes on length": passes(flat),
        "Flat: passes overall": share([run.whole for run in flat], "pass"),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=40, help="of each tool on each judge")
    parser.add_argument("--only", action="append", choices=TOOLS)
    options = parser.parse_args()
    columns = {f"{tool} {version(tool)}": column(tool, options.runs) for tool in options.only or TOOLS}
    print(f"| judge | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for row in next(iter(columns.values())):
        print(f"| {row} | {' | '.join(each[row] for each in columns.values())} |")


if __name__ == "__main__":
    main()
