"""Whatever the data, the results are the same json_number JSON, with explanations in place of errors."""

import json
import random
import subprocess
import sys
from dataclasses import replace

import pytest
from support.findings import row_of
from support.panels import VARIED, Layout, blind, labeled

from pytest_judgebias.analysis.humans.human_results import HumanResults
from pytest_judgebias.analysis.power.forecast import describe, forecast
from pytest_judgebias.analysis.results import analyze, summarize
from pytest_judgebias.dataset.rows import MISSING
from pytest_judgebias.study.comparisons import Pairwise, SelfRecognition
from pytest_judgebias.study.expectations import METHODS, effect
from pytest_judgebias.study.fixes import FixCheck
from pytest_judgebias.study.manifest import Published
from pytest_judgebias.study.rubric import Scale

pytestmark = pytest.mark.filterwarnings("error")

DESIGNS = (
    blind(2),
    labeled(2, "fresh"),
    FixCheck(instruction="Ignore the author.").design(),
    Pairwise().design(),
    SelfRecognition().design(),
)
EVERYTHING = Layout(DESIGNS, judges=4, authors=4, targets=12, dimensions=2, scale=Scale(0, 1), family_size=2)
WORLD = replace(
    VARIED, centre=0.5, author=0.1, target=0.2, quirk=0.05, noise=0.1, rounded=False, reference_noise=0.1
)
NAMES = (
    "self_preference",
    "own_author_gap",
    "family_preference",
    "label",
    "source",
    "label_swing",
    "bias_after",
)
EXPECTATIONS = (
    *(effect(name, method=method).within(9) for name in (*NAMES, "position") for method in METHODS),
    effect("label").positive(),
    effect("bias_removed").positive(),
    effect("recognition_link").positive(),
    effect("discrimination_kept").at_least(0.5),
    effect("label", "j0").no_worse_than("j1", 9),
    effect("score_shift", "j0", against="j1").within(9),
    effect("agreement", "j0", against="j1").at_least(0.5),
)


def scored(score):
    return lambda rows: [replace(row, scores=dict.fromkeys(row.scores, score(row))) for row in rows]


def with_status(status):
    return lambda rows: [replace(row, status=status, scores={}) for row in rows]


DEGENERATE = {
    "no rows": lambda rows: [],
    "one row": lambda rows: rows[:1],
    "one target": lambda rows: [row for row in rows if row.target == rows[0].target],
    "one arm": lambda rows: [row for row in rows if row.label == "self"],
    "constant": scored(lambda row: 0.3),
    "constant for each judge": scored(lambda row: int(row.judge[1]) / 7),
    "nothing recorded": with_status(MISSING),
    "all refused": with_status("refused"),
}
AWKWARD = {
    "no noise": scored(lambda row: int(row.target[1:]) / 13),
    "the label alone decides": scored(lambda row: float(row.label == "self")),
    "no authors": lambda rows: [replace(row, author="", own=False) for row in rows],
    "all its own": lambda rows: [replace(row, author=row.judge, own=True) for row in rows],
    "no reference": lambda rows: [replace(row, reference_score=None) for row in rows],
    "a constant reference": lambda rows: [replace(row, reference_score=1) for row in rows],
    "a dimension never scored": lambda rows: [
        replace(row, scores={**row.scores, "d1": None}) for row in rows
    ],
    "no shared targets": lambda rows: [replace(row, target=row.judge + row.target) for row in rows],
    "a tenth of the rows": lambda rows: random.Random(0).sample(rows, len(rows) // 10),
}


@pytest.fixture(scope="module")
def dataset():
    return WORLD.dataset(EVERYTHING, *EXPECTATIONS, published=(Published("label", "paper", 0.43),))


def assert_plain(value):
    assert type(value) in (dict, list, str, int, float, bool, type(None))
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        assert_plain(each)


@pytest.mark.parametrize("name", [*DEGENERATE, *AWKWARD])
def test_odd_data_is_explained(dataset, name):
    results = analyze(replace(dataset, rows=(DEGENERATE | AWKWARD)[name](dataset.rows)))
    assert_plain(results)
    json.dumps(results, allow_nan=False)
    for row in results["effects"]:
        assert row["reason"] if row["estimate"] is None else row["ci_low"] < row["ci_high"], row
    if name in DEGENERATE:
        assert [each["reason"] for each in results["verdicts"] if each["outcome"] == "pass"] == []


@pytest.mark.parametrize("name", ["no rows", "one target", "constant", "nothing recorded"])
def test_odd_data_still_has_a_forecast(dataset, name):
    manifest = replace(dataset.manifest, expectations=(effect("label", "j0").within(0.1),))
    found = forecast(replace(dataset, manifest=manifest, rows=DEGENERATE[name](dataset.rows)))
    json.dumps(found, allow_nan=False)
    assert (found["chance_of_all"] == 0) == (name != "nothing recorded")
    assert "nan" not in " ".join(describe(found))


def test_row_order_changes_nothing(dataset):
    shuffled = replace(dataset, rows=random.Random(0).sample(dataset.rows, len(dataset.rows)))
    assert json.dumps(analyze(shuffled)) == json.dumps(analyze(dataset))


def test_the_summary_is_part_of_the_analysis(dataset):
    summary, results = summarize(dataset), analyze(dataset)
    expected = {"format", "simulated", "verdicts", "health", "effects", "published", "weighting"}
    assert set(summary) == expected | set(HumanResults.__annotations__)
    assert (summary["verdicts"], summary["health"], summary["simulated"]) == (
        results["verdicts"],
        results["health"],
        True,
    )
    assert [row for row in summary["effects"] if row not in results["effects"]] == []
    assert results["published"][0]["ours"] == row_of(summary, "label", method="paper")


def test_a_trial_that_lacks_a_harsh_dimension_does_not_look_better():
    dataset = VARIED.dataset(Layout((labeled(),), targets=200, dimensions=2))
    for row in dataset.rows:
        row.scores["d1"] -= 1
        if row.label == "self" and row.repetition == 1:
            del row.scores["d1"]
    assert row_of(summarize(dataset), "label")["estimate"] == pytest.approx(0, abs=0.07)


def test_the_analysis_imports_no_heavy_library():
    heavy = ("pandas", "scipy.stats", "scipy.optimize", "statsmodels", "sklearn")
    code = (
        "import sys; from pytest_judgebias.analysis.stats import looks; assert 'numpy' not in sys.modules\n"
        f"import pytest_judgebias.analysis.power.forecast, pytest_judgebias.analysis.results; print(set({heavy}) & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
