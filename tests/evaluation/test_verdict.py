from dataclasses import replace

import numpy as np
import pytest
from benchmarks.calibration import run_trial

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


@pytest.mark.parametrize(("strays", "reason"), [(0, "told apart"), (6, "no better than chance")])
def test_a_result_that_only_its_batch_supports_is_confounded(strays, reason):
    design, variables = Study("unpaired", 0, seed=0).simulate(48)
    batches = design.outcomes.values.copy()
    batches[:strays] = 1 - batches[:strays]
    summary = analyse(in_batches(design, batches), scaled(variables, 1 + batches))
    assert summary.verdict == "confounded"
    assert summary.significance.ignoring_batches.p_value <= 0.05 < summary.p_value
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


@pytest.mark.parametrize("design", ["unpaired", "unbalanced", "paired", "repeated"])
def test_noise_scores_one_half_and_is_seldom_a_signal(design):
    trials = [run_trial(design, 20, 0, True, seed) for seed in range(20)]
    assert np.mean([trial.found.value for trial in trials]) == pytest.approx(0.5, abs=0.1)
    assert sum(trial.signal for trial in trials) <= 3
    assert sum(trial.found.low <= 0.5 <= trial.found.high for trial in trials) >= 17


def test_the_interval_covers_the_truth_under_an_effect():
    trials = [run_trial("unpaired", 30, 1, False, seed) for seed in range(20)]
    assert sum(trial.found.low <= trial.truth <= trial.found.high for trial in trials) >= 17


def test_a_perfectly_balanced_batch_scores_chance_and_not_zero():
    design, variables = Study("unpaired", 0, seed=0).simulate(24)
    summary = analyse(in_batches(design, np.arange(24) // 8), variables, permutations=0)
    assert summary.null_models["batch"].value == 0.5
