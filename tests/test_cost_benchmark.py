import runpy
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def test_the_published_costs_are_those_of_the_recordings():
    table = "\n".join(runpy.run_path(str(ROOT / "benchmarks" / "cost.py"))["lines"]())
    assert table in (ROOT / "docs" / "cost.md").read_text("utf-8")
