"""Hides all but 100 of HANNA's human scores, and measures the corrected mean over many draws.

python benchmarks/calibration/hanna_labels.py --draws 1000
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import t

from pytest_judgebias.analysis.effects.estimator import Estimator
from pytest_judgebias.analysis.effects.human_agreement import people_of, uneven_labels
from pytest_judgebias.analysis.humans.corrections import corrections
from pytest_judgebias.dataset.foreign.importing import read_ratings

HANNA = Path(__file__).resolve().parents[3] / "shared" / "data" / "hanna-ratings.csv.gz"
LABELS = 100


def width(estimate):
    low, high = estimate.bounds(0.025)
    return high - low


def one_draw(dataset, everything, rng):
    """For each judge: whether it covers, and its width beside the labels' alone. None if it was refused."""
    ratings = dataset.ratings
    kept = np.isin(ratings.target.codes, rng.choice(len(ratings.target.levels), LABELS, replace=False))
    hidden = replace(ratings, reference_score=np.where(kept, ratings.reference_score, np.nan))
    estimator = Estimator(dataset.manifest, hidden)
    (experiment,) = estimator.experiments.values()
    if uneven_labels(estimator, experiment):
        return None
    found = []
    for judge, whole in enumerate(everything):
        (correction,) = corrections(people_of(estimator, experiment), judge, "average")
        ours, labels = correction.estimate(None), correction.truth[correction.targets.labeled]
        low, high = ours.bounds(0.025)
        plain = 2 * t.isf(0.025, len(labels) - 1) * labels.std(ddof=1) / np.sqrt(len(labels))
        authors = [
            row["ci_low"] <= whole.truth[whole.groups[row["author"]]].mean() <= row["ci_high"]
            for row in correction.rows(0.025)
            if row["author"] and row["estimate"] is not None
        ]
        alone = width(correction.estimate(None, slope=0))
        found.append((low <= whole.truth.mean() <= high, width(ours), alone, plain, np.mean(authors)))
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--draws", type=int, default=1000)
    draws = parser.parse_args().draws
    if not HANNA.exists():
        sys.exit(f"{HANNA} is absent")
    dataset, rng = read_ratings(HANNA)[0], np.random.default_rng(0)
    estimator = Estimator(dataset.manifest, dataset.ratings)
    (experiment,) = estimator.experiments.values()
    people = people_of(estimator, experiment)
    everything = [next(corrections(people, judge, "average")) for judge in experiment.present]
    found = np.array([each for _ in range(draws) if (each := one_draw(dataset, everything, rng))])
    print(f"{draws - len(found)} of {draws} draws were taken for not random, and count as misses.")
    for name, figures in zip(experiment.judges, found.transpose(1, 2, 0), strict=True):
        covers, ours, alone, plain, authors = figures
        print(f"{name}: covers {covers.sum() / draws:.1%}, and its authors' means {authors.mean():.1%}")
        for what, widths in (("by prompt", alone), ("in a plain t interval", plain)):
            print(
                f"  against the labels alone, {what}: worth {(widths.mean() / ours.mean()) ** 2:.2f}, "
                f"at most {max(ours / widths):.2f} times as wide, "
                f"over 1.05 in {np.mean(ours > 1.05 * widths):.1%}"
            )


if __name__ == "__main__":
    main()
