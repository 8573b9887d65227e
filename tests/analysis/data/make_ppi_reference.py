"""Writes ppi-reference.json: simulated scores, and what ppi-python makes of them. It needs that package."""

import json
from importlib.metadata import version
from pathlib import Path

import numpy as np
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

CASES = {  # the judge's slope on quality, its noise, the top of the scale, and the labels
    "a good judge": (1, 0.5, 9, 100),
    "a squeezed judge": (0.4, 0.1, 9, 100),
    "a poor judge": (0.4, 1.5, 9, 150),
    "pass/fail": (1, 0.5, 1, 200),
}

rng, cases = np.random.default_rng(0), {}
for name, (slope, noise, top, labels) in CASES.items():
    quality = rng.normal(0, 1.5, 600)
    humans, scores = (
        np.clip(np.rint(top / 2 + each), 0, top)
        for each in (quality + rng.normal(0, 0.5, 600), 0.5 + slope * quality + rng.normal(0, noise, 600))
    )
    given = humans[:labels], scores[:labels], scores[labels:]
    low, high = ppi_mean_ci(*given, alpha=0.05)
    cases[name] = {
        "top": top,
        "humans": "".join(f"{each + 0:.0f}" for each in humans[:labels]),
        "scores": "".join(f"{each + 0:.0f}" for each in scores),
        "estimate": ppi_mean_pointestimate(*given).item(),
        "ci_low": low.item(),
        "ci_high": high.item(),
    }
found = {"simulated": True, "ppi-python": version("ppi-python"), "cases": cases}
Path(__file__).with_name("ppi-reference.json").write_text(json.dumps(found, indent=1) + "\n")
