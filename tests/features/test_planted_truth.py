"""The default method finds what is planted in simulated cohorts, and nothing in noise."""

import numpy as np
import pytest

from designs import block_of, outcomes_of
from vopo import VoPo
from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.validation import cross_validate
from vopo.features.selection import select_metaclusters
from vopo.simulation.blood import Scenario, simulate_sample
from vopo.simulation.frequencies import simulate_frequencies


def auc_of_alternating_classes(features, trees=500):
    outcomes = outcomes_of(np.arange(len(features)) % 2, ["control", "case"])
    settings = CrossValidation("forest", trees, splits=50, stratify=True, seed=1)
    return outcomes.score(cross_validate(block_of(features), outcomes, settings).pooled())


def auc_of(scenario, **settings):
    samples = [simulate_sample(scenario, subject)[0] for subject in range(scenario.subjects)]
    return auc_of_alternating_classes(VoPo(**settings).fit_transform(samples))


def loss_by_selection(share, selection):
    found = simulate_frequencies(np.arange(30) % 2, share=share, fold=3, solutions=8, seed=0)
    selected = select_metaclusters(found.frequency, found.solutions, keep=40, selection=selection)
    unselected = auc_of_alternating_classes(found.frequency, trees=200)
    return unselected - auc_of_alternating_classes(found.frequency[:, selected], trees=200)


@pytest.mark.parametrize("share", [0.003, 0.01, 0.03, 0.07, 0.15, 0.3])
def test_the_default_selection_keeps_a_population_of_any_size(share):
    assert loss_by_selection(share, VoPo().selection) < 0.03


def test_the_largest_scores_alone_lose_a_population_that_dominates_the_differences():
    assert loss_by_selection(0.07, "largest") > 0.2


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
