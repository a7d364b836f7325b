from dataclasses import replace

import numpy as np
import pytest

from vopo.features.variables import Variables
from vopo.planning.analysis import Analysis
from vopo.planning.rivals import contest
from vopo.planning.tables import shared_question
from vopo.project.design import Design
from vopo.tables.clusters import best_tracked, populations_as_table, tracking


def design_of(numbers):
    names = [f"s{number:02}" for number in numbers]
    return Design("status", names, names, ["well", "ill"], [number % 2 for number in numbers])


def analysis_of(numbers, values, splits=10):
    variables = Variables(values[numbers], np.empty(0), [], np.empty(0))
    return Analysis(design_of(numbers), variables, "forest", trees=50, splits=splits, stratify=True, seed=1)


def test_the_same_question_is_asked_of_the_samples_that_both_have():
    flipped = replace(design_of(range(4, 14)), classes=["ill", "well"], values=[1, 0] * 5)
    assert shared_question(design_of(range(10)), flipped) == design_of(range(4, 10))


@pytest.mark.parametrize(
    "other",
    [
        replace(design_of(range(8)), outcome="sex"),
        replace(design_of(range(8)), values=[0, 0, 1, 1] * 2),
        replace(design_of(range(8)), subjects=list("aabbccdd")),
        design_of(range(5, 12)),
        design_of(range(20, 30)),
    ],
)
def test_another_outcome_other_subjects_or_too_few_samples_are_not_compared(other):
    assert shared_question(design_of(range(8)), other) is None


def test_the_same_values_score_the_same_since_the_splits_are_identical():
    values = np.random.default_rng(0).normal(size=(30, 5))
    row = contest(analysis_of(range(26), values, 4), analysis_of(range(4, 30), values), design_of(range(4, 26)))
    assert (row["samples"], row["difference"]) == (22, 0)


def test_clusters_that_hold_the_signal_beat_gates_that_lack_it():
    noise = np.random.default_rng(0).normal(size=(60, 5))
    signal = noise + 2 * (np.arange(60) % 2)[:, None]
    row = contest(analysis_of(range(60), noise), analysis_of(range(60), signal), design_of(range(60)))
    assert 0 < row["difference_low"] < row["clusters"] - row["gates"] < row["difference_high"]


def test_each_gate_is_tracked_by_the_population_that_it_was_made_from():
    samples, shares = design_of(range(20)).samples, np.random.default_rng(0).dirichlet(np.ones(3), 20)
    gated = np.column_stack([shares[:, 2] ** 2, shares[:, 0] / 2, np.zeros(20)])
    gated[7, 1] = np.nan
    populations = populations_as_table(samples[:18], ["P1", "P2", "P3"], shares[:18], np.full(18, 99))
    gates = populations_as_table(samples[3:], ["NK", "T", "empty"], gated[3:], np.full(17, 99))
    best = best_tracked(tracking(gates, populations)).set_index("gate")
    assert best["population"].to_dict() == {"NK": "P3", "T": "P1"}
    np.testing.assert_allclose(best["correlation"], 1)
