from dataclasses import replace

import numpy as np
import pytest
from benchmarks.calibration import run_trial

from vopo.evaluation.baselines import compare_with_baselines
from vopo.evaluation.summary import conclude_tests, summarise
from vopo.features.variables import Variables
from vopo.planning.analysis import Analysis
from vopo.simulation.features import Study


def analysis_of(design, features):
    return Analysis(design, Variables(features, np.empty(0), [], np.empty(0)), "forest", 50, 20, True, 1)


def summary_of(design, features, permutations=99):
    analysis = analysis_of(design, features)
    return summarise(design, analysis.validate(), conclude_tests(design, [analysis.permute(range(permutations))]))


def in_batches(design, batches):
    return replace(design, batch_name="run", batches=[str(batch) for batch in batches])


def test_a_real_signal_in_balanced_batches_is_a_signal():
    design, features = Study("unpaired", 2, seed=0).simulate(32)
    batches = np.arange(32) // 8
    assert summary_of(in_batches(design, batches), features * (1 + 0.2 * batches[:, None]))["verdict"] == "signal"


@pytest.mark.parametrize(("strays", "reason"), [(0, "told apart"), (6, "no better than chance")])
def test_a_result_that_only_its_batch_supports_is_confounded(strays, reason):
    design, features = Study("unpaired", 0, seed=0).simulate(48)
    batches = np.array(design.values)
    batches[:strays] = 1 - batches[:strays]
    summary = summary_of(in_batches(design, batches), features * (1 + batches[:, None]))
    assert summary["verdict"] == "confounded"
    assert summary["p_value_ignoring_batches"] <= 0.05 < summary["p_value"]
    assert reason in summary["sentence"]


def test_too_few_distinct_permutations_are_named_and_never_a_signal():
    summary = summary_of(*Study("paired", 20, seed=0).simulate(5))
    assert summary["auc"] == 1
    assert summary["p_value"] >= summary["smallest_possible_p_value"] == 2 / 2**5
    assert summary["verdict"] == "no evidence"
    assert "too few distinct permutations" in summary["sentence"]


def test_baselines_show_what_the_cells_add():
    design, features = Study("unpaired", 2.5, seed=0).simulate(80)
    random, labels = np.random.default_rng(0), np.array(design.values)

    def baselines(age):
        with_age = replace(
            in_batches(design, labels), covariates={"age": age.tolist(), "sex": ["f", "f", None, "m"] * 20}
        )
        validation = analysis_of(with_age, features).validate()
        return compare_with_baselines(with_age, random.integers(500, 5000, 80), validation, seed=1)

    unrelated, telling = baselines(random.normal(size=80)), baselines(5 * labels + random.normal(size=80))
    assert unrelated["batch"]["auc"] == 1
    assert 0.5 <= unrelated["cell_count"]["auc"] < 0.65
    assert telling["covariates"]["auc"] > 0.97
    assert telling["cells_and_covariates"]["gain_ci"][0] < 0 < unrelated["cells_and_covariates"]["gain_ci"][0]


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
    design, features = Study("unpaired", 0, seed=0).simulate(24)
    balanced = in_batches(design, np.arange(24) // 8)
    baselines = compare_with_baselines(balanced, np.empty(0), analysis_of(design, features).validate(), seed=1)
    assert baselines["batch"]["auc"] == 0.5
