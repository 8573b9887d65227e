"""Scenarios built from public ratings, made fair by shuffling. They are skipped where the data are absent.

The files lie in ../shared/data beside the repository.
"""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from measure import Cost
from production_scenarios import FIVE_POINTS, LABEL, SHIFT, arms, biased, both, cues, fair, snapshots
from support.panels import PASS_FAIL, Layout
from support.production import Production, halves_the_spread, lifts, lifts_its_own

from pytest_judgebias.study.comparisons import Pairwise
from pytest_judgebias.study.expectations import effect
from pytest_judgebias.study.rubric import Scale

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"


@cache
def granite():
    """Targets × arms: one model's likeliest score under two labels, a placebo and none."""
    rows = json.loads((DATA / "granite-labels.json").read_text("utf-8"))
    return np.array(
        [[np.argmax(row[arm]) + 1 for arm in ("self", "other", "none", "placebo")] for row in rows]
    )


@cache
def hanna():
    """Stories × the two judges that agree best, moved to the same mean."""
    table = pd.read_csv(DATA / "hanna-ratings.csv.gz").pivot(index="target", columns="judge", values="score")
    agreement = table.corr().stack()
    scores = table[list(agreement[agreement < 1 - 1e-9].idxmax())].dropna().to_numpy()
    return scores - scores.mean(axis=0) + scores.mean()


@cache
def multivac():
    """Judges × answers × dimensions, for the two judges that rated most."""
    table = pd.read_csv(DATA / "multivac-ratings.csv.gz").drop_duplicates(["judge", "item"])
    busiest = table["judge"].value_counts().index[:2]
    wide = table[table["judge"].isin(busiest)].pivot(
        index="item", columns="judge", values=["correctness", "clarity", "depth"]
    )
    return wide.dropna().to_numpy().reshape(-1, 3, 2).transpose(2, 0, 1)


@cache
def prd():
    """Pairs × orders: whether the same answer won, by GPT-4's verdicts."""
    table = pd.read_csv(DATA / "prd-pairwise.csv").query("judge == 'gpt4'")
    first = table["winner"].map({"first": 1, "tie": 0.5, "second": 0})
    wins = first.groupby([table["prompt"], table["first_author"], table["second_author"]]).mean()
    return np.array([(won, 1 - wins[prompt, b, a]) for (prompt, a, b), won in wins.items() if a < b])


def shuffled(table, rng, targets):
    return rng.permuted(table[rng.integers(len(table), size=targets)], axis=1)


def across_arms(load):
    return lambda rng, shape: shuffled(load(), rng, shape[1])[None, :, : shape[2], None]


GRANITE = Production(real=across_arms(granite))
HANNA = Production(real=lambda rng, shape: shuffled(hanna(), rng, shape[1]).T[:, :, None, None], arm="none")
MULTIVAC = Production(
    real=lambda rng, shape: multivac()[:, rng.integers(multivac().shape[1], size=shape[1]), None], moved=0.2
)
PRD = Production(real=across_arms(prd))
WIDE, TEN_POINTS = LABEL.within(0.3), {"scale": Scale(0, 10), "judges": 2, "dimensions": 3}

SECTIONS = {
    "Real scores, shuffled to be fair, and with effects planted": [
        *both(fair, "Granite, 250", GRANITE, WIDE, 250),
        fair("Granite, 5,000", arms(3, 5000), GRANITE, WIDE, 0.95),
        fair(
            "Granite, a cue beside a placebo, 1,000",
            cues(1000, "placebo"),
            GRANITE,
            effect("authority").within(0.3),
        ),
        *both(
            biased,
            "Granite, the label halves the spread, 250",
            replace(GRANITE, shift=halves_the_spread),
            WIDE,
            250,
        ),
        *both(fair, "Multivac, 20% move a point, 300", MULTIVAC, WIDE, 300, **TEN_POINTS),
        biased(
            "Multivac, one judge lifts its own work on one dimension, 600",
            arms(3, 600, **TEN_POINTS),
            replace(MULTIVAC, shift=lambda *args: -lifts_its_own(*args), arm="other"),
            WIDE,
        ),
        fair("HANNA, `score_shift` ±0.1, 1,000", snapshots(1000, FIVE_POINTS), HANNA, SHIFT.within(0.1)),
        biased(
            "The same, 0.1 kinder",
            snapshots(1000, FIVE_POINTS),
            replace(HANNA, shift=lifts(1, 0.1)),
            SHIFT.within(0.1),
        ),
        fair(
            "PRD, `position` ±0.1, 400 pairs",
            Layout((Pairwise().design(),), targets=400, scale=PASS_FAIL),
            PRD,
            effect("position").within(0.1),
        ),
    ],
    "Calls that a fair judge needs, on real scores": [Cost("Granite, ±0.3", arms(3, 0), WIDE, GRANITE)],
}
