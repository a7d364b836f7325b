from dataclasses import replace

import numpy as np
import pytest
from benchmarks.calibration import Case, run_trial

from analyses import analyse
from vopo.features.blocks import Block
from vopo.simulation.features import Study


def in_batches(design, batches):
    return replace(design, batch_columns={"run": [str(batch) for batch in batches]})


def scaled(variables, factors):
    return replace(variables, values=variables.values * factors[:, None])


def test_a_real_signal_in_balanced_batches_is_a_signal():
    design, variables = Study("unpaired", 2, seed=0).simulate(32)
    batches = np.arange(32) // 8
    assert analyse(in_batches(design, batches), scaled(variables, 1 + 0.2 * batches)).verdict == "signal"


@pytest.mark.parametrize(("strays", "reason"), [(0, "told apart"), (6, "are not shown to predict")])
def test_a_result_that_only_its_batch_supports_is_confounded(strays, reason):
    design, variables = Study("unpaired", 0, seed=0).simulate(48)
    batches = design.outcomes.values.copy()
    batches[:strays] = 1 - batches[:strays]
    summary = analyse(in_batches(design, batches), scaled(variables, 1 + batches))
    assert summary.verdict == "confounded"
    assert summary.significance.unadjusted.p_value <= 0.05 < summary.p_value
    assert reason in summary.sentence


def test_too_few_distinct_permutations_are_named_and_never_a_signal():
    summary = analyse(*Study("paired", 20, seed=0).simulate(5))
    assert summary.score.value == 1
    assert summary.p_value >= summary.significance.test.smallest_p_value == 2 / 2**5
    assert summary.verdict == "no evidence"
    assert "too few distinct permutations" in summary.sentence


def test_null_models_show_what_the_cells_add():
    design, variables = Study("unpaired", 2.5, seed=0).simulate(80)
    random = np.random.default_rng(0)
    labels = design.outcomes.values

    def summary(age):
        covariates = {"age": age.tolist(), "sex": ["f", "f", None, "m"] * 20}
        counts = Block.of(np.log(random.integers(500, 5000, (80, 1))), design.samples, ["cell_count"], source="cells")
        with_age = replace(in_batches(design, labels), covariates=covariates)
        return analyse(with_age, variables, permutations=0, handling=counts)

    unrelated, telling = map(summary, [random.normal(size=80), 5 * labels + random.normal(size=80)])
    assert unrelated.null_models["batch"].value == 1
    assert 0.5 <= unrelated.null_models["cell_count"].value < 0.65
    assert telling.null_models["covariates"].value > 0.97
    assert telling.gain.difference.low < 0 < unrelated.gain.difference.low
    assert (telling.gain.is_shown, unrelated.gain.is_shown) == (False, True)


@pytest.mark.parametrize(
    ("trap", "shape"),
    [
        ("none", "unbalanced"),
        ("none", "paired"),
        ("none", "repeated"),
        ("age", "two classes"),
        ("age", "quantity"),
        ("drift", "three classes"),
        ("batch and instrument", "repeated"),
        ("separate months", "two classes"),
        ("blanks", "two classes"),
    ],
)
def test_noise_is_seldom_a_signal_and_its_interval_holds_chance(trap, shape):
    trials = [run_trial(Case(trap, shape), 0, seed) for seed in range(20)]
    assert sum(trial.found.verdict == "signal" for trial in trials) <= 3
    assert sum(misses_truth(trial) for trial in trials) <= 3


@pytest.mark.parametrize("trap", ["none", "age"])
def test_a_real_effect_is_found_and_its_interval_holds_the_truth(trap):
    trials = [run_trial(Case(trap), 2, seed) for seed in range(10)]
    assert sum(trial.found.verdict == "signal" for trial in trials) >= 7
    assert sum(misses_truth(trial) for trial in trials) <= 2


def misses_truth(trial):
    found = trial.found.leading
    return bool(found) and not found.low <= trial.truth <= found.high


def test_a_perfectly_balanced_batch_scores_chance_and_not_zero():
    design, variables = Study("unpaired", 0, seed=0).simulate(24)
    summary = analyse(in_batches(design, np.arange(24) // 8), variables, permutations=0)
    assert summary.null_models["batch"].value == 0.5
