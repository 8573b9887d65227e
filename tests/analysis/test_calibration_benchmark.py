import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_every_scenario_runs_and_is_published():
    command = [sys.executable, "-W", "error", ROOT / "benchmarks" / "calibration" / "run.py", "--panels", "1"]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert run.stderr == ""
    names = re.findall(r"^\| (.+?)(?: \*\*\(missed\)\*\*)? \|", run.stdout, re.MULTILINE)
    page = (ROOT / "benchmarks" / "calibration" / "measured.md").read_text("utf-8")
    assert len(names) > 100
    assert [name for name in names if f"| {name} " not in page] == []
