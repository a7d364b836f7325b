import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

from vopo.tables import look, stability
from vopo.tables.bootstrap import Resamples, bootstrap, join_resamples, resample_subjects

TARGETS = np.arange(35) % 2
SCALES = ["proportion"] * 86
NAMES = [f"gate {number}" for number in range(86)]


def paper_sized_table(seed, effect=0.0):
    logits = np.random.default_rng(seed).normal(-4, 1, (35, 86))
    logits[:, [10, 20, 30]] += effect * np.outer(TARGETS, [1, 1, -1])
    return expit(logits).round(3)


def mean_accuracy(resamples, targets):
    return stability.performance_by_resample(resamples, targets).groupby(["estimate", "method"])["accuracy"].mean()


def test_planted_variables_head_the_importance_table():
    """Over three tables, since in any one a noise variable may by chance differ more than a planted one."""
    runs = [bootstrap(paper_sized_table(seed, 2), SCALES, TARGETS, np.arange(35), range(10), seed) for seed in range(3)]
    top = stability.importance(join_resamples(runs), NAMES).head(3).set_index("variable")["direction"]
    assert top.to_dict() == {"gate 10": "higher", "gate 20": "higher", "gate 30": "lower"}


def test_on_noise_out_of_bag_is_near_chance_and_resubstitution_far_above():
    tables = [paper_sized_table(seed) for seed in range(12)]
    accuracy = sum(
        mean_accuracy(bootstrap(table, SCALES, TARGETS, np.arange(35), range(4), seed), TARGETS) / len(tables)
        for seed, table in enumerate(tables)
    )
    assert accuracy["out_of_bag"].between(0.42, 0.58).all()
    assert (accuracy["resubstitution"] > 0.72).all()


def test_repeated_specimens_of_a_subject_do_not_inflate_accuracy():
    subjects = np.repeat(np.arange(24), 3)
    values = np.random.default_rng(0).normal(size=(24, 20))[subjects]
    resamples = bootstrap(values, ["value"] * 20, subjects % 2, subjects, range(15), seed=1)
    assert (mean_accuracy(resamples, subjects % 2)["out_of_bag"] < 0.7).all()


def test_out_of_bag_samples_change_nothing_that_is_fitted():
    values, number = paper_sized_table(0, effect=1), range(1)
    first = bootstrap(values, SCALES, TARGETS, np.arange(35), number, seed=1)
    values[first.copies[0] == 0] = 0.001
    np.testing.assert_array_equal(
        bootstrap(values, SCALES, TARGETS, np.arange(35), number, 1).coefficients, first.coefficients
    )


def test_a_subject_is_drawn_whole_and_stays_in_one_fold_and_no_class_is_lost():
    subjects = np.repeat(np.arange(30), 2)
    targets = (subjects < 2).astype(int)
    for seed in range(50):
        copies, folds = resample_subjects(targets, subjects, np.random.default_rng(seed))
        assert (copies[::2] == copies[1::2]).all() and (folds[::2] == folds[1::2]).all()
        assert np.bincount(targets, copies).tolist() == [56, 4]
        assert len(set(folds[copies > 0])) == 10


def test_chunking_changes_nothing():
    def run(numbers):
        return bootstrap(paper_sized_table(0), SCALES, TARGETS, np.arange(35), numbers, seed=3)

    np.testing.assert_equal(vars(join_resamples([run(range(2, 4)), run(range(2))])), vars(run(range(4))))


@pytest.mark.parametrize("column", [[0, 1, 0.2, np.nan], [0.5, 0.5, 0.5, 0.6]])
def test_two_subjects_a_class_and_one_poor_variable_still_run(column):
    targets = np.array([0, 0, 1, 1])
    resamples = bootstrap(np.array(column)[:, None], ["proportion"], targets, np.arange(4), range(20), seed=1)
    by_resample = stability.performance_by_resample(resamples, targets)
    assert by_resample["sensitivity"].isna().any()
    assert stability.performance(by_resample)[stability.MEASURES].notna().all(axis=None)


def test_the_tables_count_what_the_resamples_did():
    copies = np.array([[2, 0, 1, 0], [0, 1, 0, 3], [0, 2, 2, 0]])
    correct = np.repeat(np.array([[1, 1, 0, 0], [1, 0, 1, 1], [0, 1, 1, 1]], dtype=bool)[:, None], 5, axis=1)
    coefficients = np.zeros((3, 5, 2))
    coefficients[:, 0] = [[0, -1], [0, -3], [2, 0]]
    coefficients[:, 1] = [[0, -1], [0, 0], [0, -1]]
    resamples, top = Resamples(np.arange(3), copies, correct, coefficients), pd.Series({1: "b", 0: "a"})

    means = stability.performance(stability.performance_by_resample(resamples, np.array([0, 0, 1, 1])))
    np.testing.assert_allclose(means[stability.MEASURES][:2], [[2 / 3] * 3, [29 / 36, 2 / 3, 2 / 3]])
    first = stability.importance(resamples, ["a", "b"]).iloc[0]
    assert (first["variable"], first["direction"], first["elastic_net_modal"]) == ("b", "lower", True)
    assert (first["elastic_net"], first["mean"]) == pytest.approx((2 / 3, 4 / 15))
    assert stability.concordance(resamples, top).iloc[0].tolist() == ["b", "elastic_net", "lasso", 0, 1, 1, 1]
    assert stability.selection_correlation(resamples, top)["correlation"][0] == pytest.approx(-1)
    assert stability.coefficient_spread(resamples, top)["p50"][0] == -2
    assert stability.specimens(resamples)["dlda"].tolist() == [0.5, 1, 1, 0.5]
    assert stability.model_sizes(resamples).query("method == 'lasso'")["resamples"].tolist() == [1, 2]


@pytest.mark.parametrize("paired", [True, False])
def test_the_screen_is_scipys_on_one_mean_per_subject_and_class(paired):
    values = np.random.default_rng(0).normal(size=(2, 10, 2, 4))  # class, subject, replicate, variable
    values[1, ..., 2] += 2
    targets, subjects = np.repeat([0, 1], 20), np.arange(40) // 2 % (10 if paired else 20)
    found = look.screen(pd.DataFrame(values.reshape(40, 4), columns=list("abcd")), targets, subjects)
    assert found["variable"].iloc[0] == "c"
    found, (negative, positive) = found.sort_values("variable"), values.mean(axis=2)
    t = stats.ttest_rel(positive, negative) if paired else stats.ttest_ind(positive, negative, equal_var=False)
    rank = stats.wilcoxon(positive, negative) if paired else stats.mannwhitneyu(positive, negative)
    np.testing.assert_allclose(found[["t_p_value", "rank_p_value"]].T, [t.pvalue, rank.pvalue])
    np.testing.assert_allclose(found["t_fdr"], stats.false_discovery_control(t.pvalue))


def test_specimens_are_correlated_within_subjects_in_any_order():
    values, order = np.random.default_rng(0).normal(size=(2, 8, 3)), np.random.default_rng(1).permutation(16)
    table = pd.DataFrame(values.reshape(16, 3)[order])
    found = look.within_subjects(table, np.repeat([0, 1], 8)[order], np.arange(16)[order] % 8)
    np.testing.assert_allclose(found["correlation"], stats.pearsonr(*values).statistic)


def test_every_pair_of_variables_is_in_the_histogram_once():
    rising = np.arange(6.0)
    found = look.pairwise_correlations(pd.DataFrame({"a": rising, "b": 3 * rising, "c": -rising}))
    assert (found["pairs"].iloc[0], found["pairs"].iloc[-1], found["pairs"].sum()) == (2, 1, 3)
