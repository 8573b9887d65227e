"""Draws docs/label-effect.svg from the recorded label study."""

import runpy
from pathlib import Path

import pytest_judgebias as jb
from pytest_judgebias.report.figures.canvas import styled
from pytest_judgebias.report.figures.charts import Forest, Series
from pytest_judgebias.report.figures.forest import draw_forest

ROOT = Path(__file__).resolve().parents[1]
JUDGES = {"granite": "Granite 3.3 2B", "smollm3": "SmolLM3-3B"}


def main():
    declared = runpy.run_path(str(ROOT / "studies" / "test_local_labels.py"))
    phrases = {f"label_wording_{n}": own for n, (own, _) in enumerate(declared["WORDINGS"], 1)}
    phrases |= {f"placebo_{n}": placebo for n, placebo in enumerate(declared["PLACEBOS"], 1)}
    points = {
        (row["judge"], row["effect"]): (row["estimate"], row["ci_low"], row["ci_high"])
        for row in jb.run(declared["study"])["effects"]
        if (row["method"], row["dimension"]) == ("calibrated", "average")
    }
    series = [Series(name, [points[judge, effect] for effect in phrases]) for judge, name in JUDGES.items()]
    chart = Forest(
        name="label-effect",
        title="Three self labels against other labels, and two placebos against no label",
        caption="",
        rows=[f"“{phrase.rstrip('.')}”" for phrase in phrases.values()],
        panels={"": series},
        axis="Points on a scale of 1 to 7, with 95% intervals",
    )
    with styled(chart.rows):
        (ROOT / "docs" / "label-effect.svg").write_bytes(draw_forest(chart, "").save("svg"))


if __name__ == "__main__":
    main()
