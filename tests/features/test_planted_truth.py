"""The default method finds what is planted in simulated cohorts, and nothing in noise."""

import numpy as np
import pytest

from designs import block_of, outcomes_of
from vopo import VoPo
from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.validation import cross_validate
from vopo.simulation.blood import Scenario, simulate_sample


def auc_of(scenario, **settings):
    samples = [simulate_sample(scenario, subject)[0] for subject in range(scenario.subjects)]
    outcomes = outcomes_of(np.arange(scenario.subjects) % 2, ["control", "case"])
    variables = block_of(VoPo(**settings).fit_transform(samples))
    return outcomes.score(cross_validate(variables, outcomes, CrossValidation("forest", 500, 50, True, 1)).pooled())


def test_selection_keeps_a_population_that_dominates_the_differences_between_samples():
    scenario = Scenario(subjects=30, cells=2000, planted_share=0.15, fold=3)
    small = {"centers": 300, "solutions": 12}
    unselected = auc_of(scenario, keep=50, **small)
    assert auc_of(scenario, **small) >= unselected - 0.03 > 0.9
    assert auc_of(scenario, selection="largest", **small) < unselected - 0.1


def test_a_rare_population_is_found():
    assert auc_of(Scenario(subjects=30, cells=8000, planted_share=0.003, fold=4)) > 0.9


def test_a_shift_of_whole_samples_is_found_by_the_absolute_view():
    scenario = Scenario(subjects=30, cells=3000, fold=1, shift=0.4)
    assert auc_of(scenario) > 0.95
    assert auc_of(scenario, views=["relative"]) < 0.8


def test_a_signal_is_found_under_strong_staining_drift():
    assert auc_of(Scenario(subjects=30, cells=3000, planted_share=0.02, fold=3, drift=0.3)) > 0.85


def test_noise_scores_one_half():
    noise = [auc_of(Scenario(seed, subjects=30, cells=400, fold=1), solutions=10) for seed in range(12)]
    assert np.mean(noise) == pytest.approx(0.5, abs=0.08)
