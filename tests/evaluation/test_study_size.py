"""The formula against simulated validation studies, each scored as a holdout is."""

import numpy as np
import pytest
from scipy.special import ndtri

from vopo.evaluation.study_size import size_study
from vopo.outcomes.classes import Classes
from vopo.outcomes.quantity import Quantity
from vopo.outcomes.survival import Survival


def study(kind, subjects, random):
    """The outcomes, and a fixed model's predictions."""
    people = np.arange(subjects)
    signal = random.normal(size=subjects)
    if kind == "quantity":
        return Quantity("y", 0.4 * signal + random.normal(0, 0.84**0.5, subjects), people), signal[:, None]
    if kind == "survival":
        times, ends = random.exponential(np.exp(-0.6 * signal)), random.exponential(1.5, subjects)
        return Survival("y", np.column_stack([np.minimum(times, ends), times < ends]), people, "died"), signal[:, None]
    cases = (people % {"balanced": 2, "unbalanced": 4}[kind] == 0).astype(int)
    predicted = signal + 2**0.5 * ndtri(0.72) * cases
    return Classes("y", cases, people, ["a", "b"]), np.column_stack([-predicted, predicted])


@pytest.mark.parametrize("kind", ["balanced", "unbalanced", "quantity", "survival"])
def test_a_study_of_that_size_confirms_the_model_four_times_in_five(kind):
    random = np.random.default_rng(0)
    everyone, predicted = study(kind, 4000, random)
    size = size_study(study(kind, 120, random)[0], everyone.score(predicted))

    studies = [study(kind, size.to_confirm, random) for _ in range(400)]
    lows = np.array([outcomes.interval(outcomes.score(predicted), 1)[0] for outcomes, predicted in studies])
    assert np.mean(lows > everyone.metric.chance) == pytest.approx(0.8, abs=0.07)

    studies = [study(kind, size.to_measure, random) for _ in range(150)]
    assert 1.96 * np.std([outcomes.score(predicted) for outcomes, predicted in studies]) == pytest.approx(
        0.05, abs=0.01
    )


def test_a_perfect_score_is_measured_as_closely_as_promised():
    random = np.random.default_rng(0)
    subjects = size_study(study("balanced", 16, random)[0], 1.0).to_measure
    assert study("balanced", subjects, random)[0].interval(1.0, 1)[0] == pytest.approx(0.95, abs=0.005)


def test_a_correlation_of_three_tenths_needs_the_textbooks_85():
    assert size_study(study("quantity", 30, np.random.default_rng(0))[0], 0.3).to_confirm == 85


def test_no_study_confirms_chance():
    outcomes, _ = study("balanced", 30, np.random.default_rng(0))
    assert size_study(outcomes, 0.45) is None
    assert size_study(outcomes, 0.505).to_confirm is None
