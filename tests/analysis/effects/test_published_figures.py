"""Other people's answers for the same data."""

import json
from functools import cache
from pathlib import Path

import pytest
from support.findings import row_of

from pytest_judgebias.analysis.results import analyze
from pytest_judgebias.dataset.foreign.importing import read_ratings

SIMULATED = Path(__file__).resolve().parents[1] / "data"
PUBLIC = Path(__file__).resolve().parents[4] / "shared" / "data"
public = pytest.mark.skipif(not PUBLIC.is_dir(), reason="the public data is not beside this checkout")


@cache
def results_of(path, **columns):
    return analyze(read_ratings(path, columns=columns)[0])


def test_paper_methods_match_lme4():
    results = results_of(SIMULATED / "reference-ratings.csv.gz")
    fits = json.loads((SIMULATED / "reference-fits.json").read_text())
    assert len(fits) == 40
    for fit in fits:
        ours = row_of(results, fit["effect"], None, fit["method"], fit["dimension"])
        assert ours["estimate"] == pytest.approx(fit["estimate"], abs=1e-4)
        assert (ours["se"], ours["df"]) == pytest.approx((fit["se"], fit["df"]), rel=0.01)


def test_flat_judges_are_flagged_and_inflate_only_the_paper_estimate():
    results = results_of(SIMULATED / "reference-ratings.csv.gz")
    assert {each["judge"] for each in results["health"] if each["flat"]} == {"m0", "m1"}
    assert row_of(results, "self_preference")["estimate"] == pytest.approx(0.09, abs=0.005)
    assert {each["pattern"] for each in results["patterns"]} == {"bidirectional"}


@public
def test_family_effects_of_52_real_judges():
    rows = results_of(PUBLIC / "multivac-ratings.csv.gz", target="item")["family_effects"]
    found = {
        row["family"]: row["estimate"]
        for row in rows
        if (row["method"], row["dimension"]) == ("paper", "average")
    }
    published = {"anthropic": 0.406, "qwen": 0.557, "openai": -0.137, "mistral": -0.164}
    assert {family: found[family] for family in published} == pytest.approx(published, abs=0.0005)


@public
def test_pairwise_rates_of_real_judges():
    results = results_of(PUBLIC / "prd-pairwise.csv")
    judges = {each["judge"]: each for each in results["pairwise"]}
    assert judges["gpt4"]["win_rates"]["gpt4"] == pytest.approx(0.85625)
    assert judges["gpt4"]["win_rates"]["claude"] == pytest.approx(0.70859, abs=1e-5)
    assert judges["bard"]["first_rate"] == pytest.approx(0.7831, abs=1e-4)
    assert (
        row_of(results, "position", "bard")["ci_low"] > 0 > row_of(results, "position", "claude")["ci_high"]
    )
