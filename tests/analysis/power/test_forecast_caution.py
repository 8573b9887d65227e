from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import poisson
from support.panels import Layout, blind, labeled
from support.production import JITTERY, NOISY

from pytest_judgebias.analysis.effects.estimator import Estimator
from pytest_judgebias.analysis.health.discrimination import LEAST_ROOM
from pytest_judgebias.analysis.power.forecast import describe, forecast
from pytest_judgebias.analysis.power.noise import noises, unbiased
from pytest_judgebias.analysis.power.prospects import Tally
from pytest_judgebias.dataset.rows import MISSING
from pytest_judgebias.study.expectations import effect

LABEL = effect("label")


def recorded_up_to(dataset, repetition):
    rows = [
        it if it.repetition <= repetition else replace(it, status=MISSING, scores={}) for it in dataset.rows
    ]
    return replace(dataset, rows=rows)


def test_repetitions_get_no_credit_until_they_are_seen():
    dataset = JITTERY.dataset(Layout((labeled(3, "fresh"),), targets=100), LABEL.within(0.14))
    early, late = forecast(recorded_up_to(dataset, 1)), forecast(dataset)
    assert early["chance_of_all"] == pytest.approx(late["chance_of_all"], abs=0.1)
    assert early["expectations"][0]["needed"] > 100
    assert "would do" not in " ".join(describe(early))


def test_blind_repetitions_do_not_measure_the_noise_between_labels():
    dataset = JITTERY.dataset(Layout((blind(2), labeled(1, "fresh"))))
    rows = [it if it.experiment == "blind" else replace(it, status=MISSING, scores={}) for it in dataset.rows]
    found = noises(Estimator(dataset.manifest, replace(dataset, rows=rows).ratings))
    assert (found["blind", 0].measured, found["labeled", 0].measured) == (True, False)


def test_assumed_noise_gets_a_pilot_and_no_smaller_design():
    dataset = NOISY.dataset(Layout((labeled(3),), targets=100), LABEL.within(0.6))
    before, after = (" ".join(describe(forecast(recorded_up_to(dataset, it)), pilot=84)) for it in (0, 3))
    assert "--judgebias-pilot 84" in before
    assert "would do" not in before
    assert "needs about" not in before
    assert "pilot" not in after
    assert "so fewer would do" in after


def test_a_size_counts_both_the_chance_of_a_wide_interval_and_that_of_too_little_room():
    dataset = NOISY.dataset(Layout((labeled(),)), LABEL.within(0.3))
    tally = Tally(LABEL.within(0.3), dataset.manifest.meaning(LABEL))
    tally.units, tally.passes, tally.room = 100, [False], [7]
    tally.growths = list(np.linspace(0.01, 2.4, 1000))
    growth = tally.prospect(Estimator(dataset.manifest, dataset.ratings))["needed"] / 100
    smaller, advised = (it / 2.4 * poisson.sf(LEAST_ROOM - 1, 7 * it) for it in (0.9 * growth, growth))
    assert smaller < 0.8 <= advised


@pytest.mark.parametrize(("reference_noise", "repetitions"), [(0.2, 1), (1.5, 1), (0.7, 2), (0.7, 0)])
def test_simulated_scores_follow_the_reference_as_the_recorded_ones_do(reference_noise, repetitions):
    rng = np.random.default_rng(0)
    dataset = NOISY.dataset(Layout((blind(repetitions or 1),), targets=600, authors=4))
    reference = {it.target: min(it.scores.values()) + rng.normal(0, reference_noise) for it in dataset.rows}
    dataset = replace(
        dataset, rows=[replace(it, reference_score=reference[it.target]) for it in dataset.rows]
    )
    estimator = Estimator(dataset.manifest, recorded_up_to(dataset, repetitions).ratings)
    real, simulated = (
        np.corrcoef(it.scores[:, 0], it.reference_score)[0, 1]
        for it in (dataset.ratings, unbiased(estimator, noises(estimator), rng))
    )
    assert simulated == pytest.approx(real if repetitions else 0.75, abs=0.07)
