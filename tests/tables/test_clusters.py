import numpy as np
import pytest

import designs
from vopo.evaluation.rivals import Contender, contest
from vopo.evaluation.settings import CrossValidation
from vopo.planning.tables import shared_question
from vopo.tables.clusters import best_tracked, populations_as_table, tracking


def design_of(numbers, **changes):
    usual = {"values": [number % 2 for number in numbers], "classes": ["well", "ill"], "name": "status"}
    return designs.design_of(samples=[f"s{number:02}" for number in numbers], **usual | changes)


def contender(numbers, values, splits=10):
    variables = designs.block_of(values[numbers], design_of(numbers).samples)
    return Contender(variables, CrossValidation("forest", trees=50, splits=splits, stratify=True, seed=1))


def test_the_same_question_is_asked_of_the_samples_that_both_have():
    flipped = design_of(range(4, 14), classes=["ill", "well"], values=[1, 0] * 5)
    assert shared_question(design_of(range(10)), flipped) == design_of(range(4, 10))


@pytest.mark.parametrize(
    "other",
    [
        design_of(range(8), name="sex"),
        design_of(range(8), values=[0, 0, 1, 1] * 2),
        design_of(range(8), subjects="aabbccdd"),
        design_of(range(5, 12)),
        design_of(range(20, 30)),
    ],
)
def test_another_outcome_other_subjects_or_too_few_samples_are_not_compared(other):
    assert shared_question(design_of(range(8)), other) is None


def test_the_same_values_score_the_same_since_the_splits_are_identical():
    values = np.random.default_rng(0).normal(size=(30, 5))
    found = contest(contender(range(26), values, 4), contender(range(4, 30), values), design_of(range(4, 26)))
    assert (found.samples, found.difference.value, found.winner) == (22, 0, None)


def test_clusters_that_hold_the_signal_beat_gates_that_lack_it():
    noise = np.random.default_rng(0).normal(size=(60, 5))
    signal = noise + 2 * (np.arange(60) % 2)[:, None]
    found = contest(contender(range(60), noise), contender(range(60), signal), design_of(range(60)))
    assert 0 < found.difference.low < found.clusters.value - found.gates.value < found.difference.high
    assert found.winner == "clusters"


def test_each_gate_is_tracked_by_the_population_that_it_was_made_from():
    samples, shares = design_of(range(20)).samples, np.random.default_rng(0).dirichlet(np.ones(3), 20)
    gated = np.column_stack([shares[:, 2] ** 2, shares[:, 0] / 2, np.zeros(20)])
    gated[7, 1] = np.nan
    populations = populations_as_table(samples[:18], ["P1", "P2", "P3"], shares[:18], np.full(18, 99))
    gates = populations_as_table(samples[3:], ["NK", "T", "empty"], gated[3:], np.full(17, 99))
    best = best_tracked(tracking(gates, populations)).set_index("gate")
    assert best["population"].to_dict() == {"NK": "P3", "T": "P1"}
    np.testing.assert_allclose(best["correlation"], 1)
