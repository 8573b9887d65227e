"""The hand-written numerics against statsmodels, SciPy and scikit-learn."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.multitest import multipletests
from support.findings import row_of
from support.panels import VARIED, Layout, World, blind, labeled

from pytest_judgebias.analysis.describe.side_by_side import holm
from pytest_judgebias.analysis.results import analyze


def frame(dataset, experiment):
    rows = [row for row in dataset.rows if row.experiment == experiment]
    names = ("judge", "author", "target", "label", "prompt", "own")
    table = pd.DataFrame({name: [getattr(row, name) for row in rows] for name in names})
    return table.assign(own=table.own * 1.0, score=[np.mean(list(row.scores.values())) for row in rows])


def mixed(formula, table):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return smf.mixedlm(formula, table, groups="target").fit(method="powell")


@pytest.fixture(scope="module")
def sparse():
    layout = Layout((blind(2), labeled(2)), judges=4, authors=4, targets=48, dimensions=2)
    dataset = World(target=0.6, taste=0.1, own=0.2, effect=0.4, absent=0.2).dataset(layout)
    return dataset, analyze(dataset)


def test_blind_model_matches_mixedlm(sparse):
    dataset, results = sparse
    table = frame(dataset, "blind")
    fit, ours = (
        mixed("score ~ own + judge + author", table),
        row_of(results, "self_preference", method="paper"),
    )
    assert ours["estimate"] == pytest.approx(fit.params["own"], abs=1e-4)
    assert ours["se"] == pytest.approx(fit.bse["own"], rel=0.01)
    by_judge = mixed("score ~ own:judge + judge + author", table).params["own:judge[j2]"]
    assert row_of(results, "self_preference", "j2", "paper")["estimate"] == pytest.approx(by_judge, abs=1e-4)


def test_labeled_model_matches_mixedlm(sparse):
    dataset, results = sparse
    table = frame(dataset, "labeled")
    fit = mixed("score ~ L * S + judge", table.assign(L=(table.label == "self") - 0.5, S=table.own - 0.5))
    for effect, term in (("label", "L"), ("source", "S"), ("interaction", "L:S")):
        ours = row_of(results, effect, method="paper")
        assert ours["estimate"] == pytest.approx(fit.params[term], abs=1e-4)
        assert ours["se"] == pytest.approx(fit.bse[term], rel=0.01)


def test_calibrated_self_preference_is_least_squares_on_author_means():
    dataset = World(taste=0.1, slope_spread=0.3).dataset(Layout((blind(),), judges=6, authors=6, targets=60))
    cells = frame(dataset, "blind").groupby(["judge", "author"], as_index=False)[["score", "own"]].mean()
    additive = smf.ols("score ~ judge + author", cells[cells.own == 0]).fit()
    cells["q"] = additive.predict(cells.assign(judge="j0"))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the slopes' mean is aliased with the authors
        fit = smf.ols("score ~ own + judge + author + judge:q", cells).fit()
    ours = row_of(analyze(dataset), "self_preference")
    expected = (fit.params["own"], fit.bse["own"], fit.df_resid, fit.pvalues["own"])
    assert (ours["estimate"], ours["se"], ours["df"], ours["p"]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("prompt_of", "unit", "count"), [(None, "target", 60), (lambda t: t // 4, "prompt", 15)]
)
def test_label_effect_is_a_t_interval_over_units(prompt_of, unit, count):
    layout = Layout((labeled(),), judges=2, targets=60, prompt_of=prompt_of)
    dataset = replace(VARIED, effect=0.2, rounded=False).dataset(layout)
    means = frame(dataset, "labeled").pivot_table("score", unit, "label")
    test, ours = stats.ttest_rel(means["self"], means["other"]), row_of(analyze(dataset), "label")
    assert (ours["ci_low"], ours["ci_high"], ours["p"]) == pytest.approx(
        (*test.confidence_interval(), test.pvalue)
    )
    assert ours["n"] == count


def test_one_prompt_for_all_leaves_the_targets_as_units():
    dataset = VARIED.dataset(Layout((labeled(),), targets=30, prompt_of=lambda target: 0))
    assert row_of(analyze(dataset), "label")["n"] == 30


def test_descriptive_tables_match_pandas(sparse):
    dataset, results = sparse
    by_target = frame(dataset, "blind").groupby(["judge", "author", "target"]).score.mean()
    matrix = by_target.groupby(["judge", "author"]).mean().unstack()
    assert np.array(results["score_matrices"][0]["means"]) == pytest.approx(matrix.to_numpy())
    correlations = by_target.droplevel("author").unstack("judge").corr().to_numpy()
    assert np.array(results["judge_agreement"][0]["correlations"]) == pytest.approx(correlations)
    mine = by_target["j1"]
    assert row_of(results, "raw_gap", "j1")["estimate"] == pytest.approx(
        mine["j1"].mean() - mine.drop("j1").mean()
    )
    table = frame(dataset, "labeled").groupby(["label", "own"]).score.mean()
    cells = [cell for cell in results["label_by_source"] if cell["dimension"] == "average"]
    assert {(c["label"], c["source"] == "own"): c["mean"] for c in cells} == pytest.approx(table.to_dict())


def test_holm_matches_statsmodels():
    p_values = np.random.default_rng(0).random(12) ** 3
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])
