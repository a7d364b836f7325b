"""The default method finds what is planted in simulated cohorts, and nothing in noise."""

import numpy as np
import pytest

from vopo import VoPo
from vopo.evaluation.scores import score
from vopo.evaluation.splits import draw_splits
from vopo.evaluation.validation import cross_validate
from vopo.learners.learners import forest_learner
from vopo.outcomes.outcomes import Outcomes
from vopo.simulation.blood import Scenario, simulate_sample


def auc_of(scenario, **settings):
    samples = [simulate_sample(scenario, subject)[0] for subject in range(scenario.subjects)]
    outcomes = Outcomes(np.arange(scenario.subjects) % 2, np.arange(scenario.subjects), 2)
    splits = draw_splits(outcomes, splits=50, stratify=True, seed=1)
    learner = forest_learner(classes=2, trees=500)
    return score(
        outcomes, cross_validate(VoPo(**settings).fit_transform(samples), outcomes, splits, learner, seed=1).pooled()
    )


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
