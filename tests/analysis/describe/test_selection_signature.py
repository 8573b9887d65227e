import json

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, pairwise_distances, precision_recall_fscore_support
from sklearn.neighbors import NearestNeighbors

from pytest_judgebias.analysis.describe.signature import nearest, signature, vote
from pytest_judgebias.dataset.rows import Selections


def selections(authors=10, runs=30, liking=0.0):
    rng = np.random.default_rng(0)
    appeal = np.repeat(rng.random((authors, 200)), runs, axis=0) * liking + rng.random((authors * runs, 200))
    names = tuple(f"a{index // runs}" for index in range(authors * runs))
    picks = tuple(tuple(row) for row in np.argsort(appeal)[:, -20:].tolist())
    return Selections(200, tuple(f"t{index}" for index in range(len(names))), names, picks)


def test_random_selections_give_the_papers_nulls():
    found = signature(selections(), seed=0)
    null = found["jaccard"]["null"]
    assert (null["mean"], null["ci_low"], null["ci_high"]) == pytest.approx((0.054, 0.051, 0.058), abs=0.001)
    assert found["knn"]["null"]["mean"] == pytest.approx(0.095, abs=0.003)
    assert found["knn"]["p"] > 0.01
    assert (sum(null["counts"]), sum(found["knn"]["null"]["counts"])) == (10_000, 5_000)


def test_a_planted_signature_is_found_and_scored_as_scikit_learn_does():
    found = signature(selections(liking=0.15), seed=0)
    assert found["knn"]["p"] < 0.001
    assert all(each["p"] < 0.001 and each["pairs"] == 435 for each in found["jaccard"]["by_author"])
    assert [each["k"] for each in found["knn"]["by_k"]] == [1, 3, 5, 7]
    for each in found["knn"]["by_k"]:
        true, predicted = np.repeat(np.indices((10, 10)).reshape(2, -1), np.ravel(each["confusion"]), axis=1)
        precision, recall, *_ = precision_recall_fscore_support(true, predicted)
        assert each["kappa"] == pytest.approx(cohen_kappa_score(true, predicted))
        assert [one["precision"] for one in each["by_author"]] == pytest.approx(precision)
        assert [one["recall"] for one in each["by_author"]] == pytest.approx(recall)


def test_neighbours_are_as_near_as_scikit_learns():
    picks = np.random.default_rng(0).random((700, 60)) < 0.3
    distances = pairwise_distances(picks, metric="jaccard")
    ours = np.take_along_axis(distances, nearest(picks.astype(np.float32), 7), axis=1)
    assert ours == pytest.approx(NearestNeighbors(metric="precomputed").fit(distances).kneighbors(None, 7)[0])


def test_a_tied_vote_goes_to_the_nearer_neighbour():
    labels = np.array([0, 1, 1, 2, 2], np.int16)
    assert vote(labels, np.array([[0, 1, 2, 3, 4], [0, 3, 1, 2, 4], [3, 0, 0, 0, 4]])).tolist() == [1, 2, 0]


def test_the_null_for_many_runs_has_the_spread_of_its_pairs():
    few, many = (signature(selections(2, runs), 0)["jaccard"]["null"] for runs in (15, 90))
    widths = [null["ci_high"] - null["ci_low"] for null in (few, many)]
    assert widths[0] / widths[1] == pytest.approx(np.sqrt(90 * 89 / (15 * 14)), rel=0.05)


@pytest.mark.parametrize(("authors", "runs"), [(1, 1), (1, 5), (3, 1), (2, 2)])
def test_tiny_designs_explain_what_they_lack(authors, runs):
    found = signature(selections(authors, runs), seed=0)
    json.dumps(found, allow_nan=False)
    assert (found["knn"] is None) == ("reason" in found) == (min(authors, runs) == 1)
