"""Whether an author can be told from its selections: nearest neighbours and within-author overlap.

Equally near neighbours are taken in a seeded random order, and a tied vote goes to the nearer one. Each
author's mean Jaccard similarity is tested, one-tailed, against uniform selections. For 30 runs of 20 from
200, that null has a mean of 0.0538 and a 95% range of 0.0506 to 0.0574; the paper reports 0.054, and 0.051 to
0.058.
"""

import numpy as np
from numpy.typing import NDArray

from ...dataset.ratings import Factor
from ...dataset.rows import Selections
from ..schema import AuthorJaccard, AuthorScore, Jaccard, Knn, Neighbours, NullDistribution, Signature
from ..stats.arrays import Codes, Floats, finite, json_number, ratio

Picks = NDArray[np.float32]  # selections × pool, 1 where picked

_KS = (1, 3, 5, 7)
_PRIMARY_K = 5
_SHUFFLES = 5_000
_DRAWS = 10_000
_BATCH = 500  # rows, or shuffles, in memory at once
_RANDOM_SELECTIONS = 1_500  # from which the draws of the Jaccard null are dealt
_MOST_RUNS = 30  # in a draw; the null for more runs has the same shape, and only narrows
_BINS = 30


def signature(selections: Selections, seed: int) -> Signature:
    rng = np.random.default_rng(abs(seed))
    # Shuffled, so that ties between neighbours do not go to the authors whose names come first.
    order = rng.permutation(
        np.array(sorted(range(len(selections.targets)), key=selections.targets.__getitem__), np.intp)
    )
    authors = Factor.of([selections.authors[index] for index in order])
    picks = np.zeros((len(order), selections.pool_size), np.float32)
    for row, index in enumerate(order):
        picks[row, list(selections.picks[index])] = 1
    if not len(order) or np.bincount(authors.codes).max() < 2:
        return Signature(knn=None, jaccard=None, reason="It takes two selections by one author.")
    if len(authors.levels) < 2:
        reason = "It takes two authors to tell one from another."
        return Signature(knn=None, jaccard=_jaccard(picks, authors, rng), reason=reason)
    return Signature(knn=_knn(picks, authors, rng), jaccard=_jaccard(picks, authors, rng))


def overlap(first: Picks, second: Picks) -> Picks:
    """The Jaccard similarity of each selection in `first` with each in `second`."""
    shared = first @ second.T
    similarity: Picks = shared / np.maximum(first.sum(axis=1)[:, None] + second.sum(axis=1) - shared, 1)
    return similarity


def nearest(picks: Picks, count: int) -> Codes:
    """Each selection's most similar others, nearest first."""
    found = np.empty((len(picks), count), np.intp)
    for start in range(0, len(picks), _BATCH):
        similarity = overlap(picks[start : start + _BATCH], picks)
        rows = np.arange(len(similarity))
        similarity[rows, start + rows] = -1
        for rank in range(count):
            found[start + rows, rank] = best = similarity.argmax(axis=1)
            similarity[rows, best] = -1
    return found


def vote(labels: NDArray[np.int16], neighbours: Codes) -> NDArray[np.int16]:
    """The commonest label among the neighbours, for each column of `labels`. A tie goes to the nearer."""
    votes = [labels[neighbour] for neighbour in neighbours.T]
    winner: NDArray[np.int16] = votes[0].copy()
    most = np.zeros(winner.shape, np.int8)
    for rank, candidate in enumerate(votes):
        count = np.ones(winner.shape, np.int8)
        for other in votes[rank + 1 :]:
            count += candidate == other
        winner += (candidate - winner) * (count > most)
        np.maximum(most, count, out=most)
    return winner


def _knn(picks: Picks, authors: Factor, rng: np.random.Generator) -> Knn:
    ks = [k for k in _KS if k < len(picks)]
    primary = min(_PRIMARY_K, ks[-1])
    neighbours, labels = nearest(picks, ks[-1]), authors.codes.astype(np.int16)
    by_k = [_classification(k, authors, vote(labels, neighbours[:, :k])) for k in ks]
    accuracies = []
    for _ in range(_SHUFFLES // _BATCH):
        shuffled = np.ascontiguousarray(rng.permuted(np.tile(labels, (_BATCH, 1)), axis=1).T)
        accuracies.append((vote(shuffled, neighbours[:, :primary]) == shuffled).mean(axis=0))
    null = np.concatenate(accuracies)
    return Knn(
        authors=list(authors.levels),
        chance=finite(1 / len(authors.levels)),
        primary_k=primary,
        by_k=by_k,
        null=_distribution(null, step=1 / len(picks)),
        p=_upper_tail(null, by_k[ks.index(primary)]["accuracy"]),
    )


def _classification(k: int, authors: Factor, predicted: NDArray[np.int16]) -> Neighbours:
    size = len(authors.levels)
    confusion = np.bincount(authors.codes * size + predicted, minlength=size**2).reshape(size, size)
    right, true, guessed = np.diag(confusion) * 1.0, confusion.sum(axis=1), confusion.sum(axis=0)
    accuracy, expected = right.sum() / true.sum(), true @ guessed / true.sum() ** 2
    scores = zip(authors.levels, ratio(right, guessed), right / true, true, strict=True)
    return Neighbours(
        k=k,
        accuracy=finite(accuracy),
        kappa=finite((accuracy - expected) / (1 - expected)),
        by_author=[
            AuthorScore(
                author=author, precision=json_number(precision), recall=finite(recall), targets=int(count)
            )
            for author, precision, recall, count in scores
        ],
        confusion=confusion.tolist(),
    )


def _jaccard(picks: Picks, authors: Factor, rng: np.random.Generator) -> Jaccard:
    runs = np.bincount(authors.codes)
    totals, centre = _random_totals(picks, min(int(runs.max()), _MOST_RUNS), rng)

    def null(count: int) -> Floats:
        drawn = min(count, _MOST_RUNS)
        deviations: Floats = totals[drawn - 1] / _pairs(drawn) - centre
        return centre + deviations * float(np.sqrt(_pairs(drawn) / _pairs(count)))

    by_author = []
    for code, (author, count) in enumerate(zip(authors.levels, runs.tolist(), strict=True)):
        if count > 1:
            mine = picks[authors.codes == code]
            observed = float(np.triu(overlap(mine, mine), 1).sum(dtype=np.float64)) / _pairs(count)
            p = _upper_tail(null(count), observed)
            by_author.append(AuthorJaccard(author=author, pairs=_pairs(count), mean=round(observed, 6), p=p))
    return Jaccard(by_author=by_author, null=_distribution(null(int(runs.max()))))


def _random_totals(picks: Picks, runs: int, rng: np.random.Generator) -> tuple[Floats, float]:
    """For each draw of uniform selections, the summed overlap among its first 1, 2, … runs; and the mean."""
    random = rng.permuted(np.resize(picks, (_RANDOM_SELECTIONS, picks.shape[1])), axis=1)
    similarity = overlap(random, random)
    in_deal = _RANDOM_SELECTIONS // runs
    deals = [rng.permutation(_RANDOM_SELECTIONS)[: in_deal * runs] for _ in range(-(-_DRAWS // in_deal))]
    draws = np.concatenate(deals).reshape(-1, runs)[:_DRAWS]
    flat, starts = similarity.ravel(), draws * _RANDOM_SELECTIONS
    added = [flat[starts[:, [run]] + draws[:, :run]].sum(axis=1, dtype=np.float64) for run in range(runs)]
    totals = np.cumsum(added, axis=0)
    return totals, float(totals[-1].mean()) / _pairs(runs)


def _pairs(count: int) -> int:
    return count * (count - 1) // 2


def _upper_tail(null: Floats, observed: float) -> float:
    return finite((1 + np.sum(null >= observed - 1e-6)) / (1 + len(null)))


def _distribution(null: Floats, step: float = 0) -> NullDistribution:
    """Values that come in steps get bins of whole steps, or the histogram would look like a comb."""
    ordered = np.sort(null)
    low, high = float(ordered[0]), float(ordered[-1])
    width = (
        step * np.ceil((high - low + step) / step / _BINS) if step else max(high - low, 1e-3) / (_BINS - 1)
    )
    edges = low - (step or width) / 2 + width * np.arange(int((high - low) / width) + 3)
    counts = np.trim_zeros(np.histogram(null, edges)[0], "b")
    tail = round(0.025 * len(null))
    return NullDistribution(
        draws=len(null),
        mean=round(float(null.mean()), 6),
        ci_low=round(float(ordered[tail]), 6),
        ci_high=round(float(ordered[-1 - tail]), 6),
        edges=[round(edge, 6) for edge in edges[: len(counts) + 1].tolist()],
        counts=counts.tolist(),
    )
