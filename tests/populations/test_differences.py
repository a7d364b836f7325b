from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from designs import outcomes_of
from findings import findings_of
from vopo.clustering.settings import Cohort
from vopo.evaluation.settings import CrossValidation
from vopo.features.settings import FeatureChoice
from vopo.features.variables import select_variables
from vopo.populations.differentiation import differentiate, differentiation_scores
from vopo.populations.importance import population_importance
from vopo.populations.measures import SHARE, Measures
from vopo.populations.records import Atlas
from vopo.populations.renaming import rename
from vopo.populations.tables import population_table, state_table


def tables(populations, design):
    differences = findings_of(populations, design).parts["cells"]
    return [make(populations, rename(populations, {}, ""), differences) for make in (population_table, state_table)]


def test_the_top_population_is_the_planted_cells(cohort):
    table, _ = tables(cohort.populations, cohort.design)
    top, in_top = table.iloc[0], cohort.found == table.index[0]
    assert np.sum(in_top & cohort.is_planted) / np.sum(in_top | cohort.is_planted) > 0.95
    assert top["direction"] == "higher in case"
    assert 0 < top["ci_low"] < np.log2(4) < top["ci_high"]
    frequency = cohort.populations.frequency[:, table.index[0]]
    assert top["frequency_case"] == pytest.approx(np.median(frequency[1::2]))
    assert top["p_value"] == pytest.approx(stats.mannwhitneyu(frequency[::2], frequency[1::2]).pvalue)
    assert (top["finding"], top["stable"]) == (1, "yes")
    assert sorted(table.index) == list(range(len(cohort.populations.ids)))


@pytest.mark.parametrize(("share_in_controls", "differs"), [(0.001, False), (0.1, True)])
def test_a_population_is_not_lower_in_small_samples_just_because_they_miss_it(cohort, share_in_controls, differs):
    found = cohort.populations
    is_case = cohort.design.outcomes.values == 1
    rare = np.flatnonzero(~found.is_whole_type)[0]
    frequency = found.frequency.copy()
    frequency[:, rare] = np.where(is_case, 0, share_in_controls)
    uneven = replace(found, frequency=frequency, cells=np.where(is_case, 100, 10_000))
    assert (tables(uneven, cohort.design)[0].loc[rare, "p_value"] <= 0.05) == differs


def with_type_levels(cohort, change):
    types = cohort.populations.types
    means = types.state_means.copy()
    change(means)
    return replace(cohort.populations, types=replace(types, state_means=means))


def test_a_state_marker_that_rises_in_one_type_comes_first_with_a_blank_population(cohort):
    largest = cohort.populations.types.mean_frequency.argmax()

    def rise(means):
        means[1::2, largest, cohort.populations.state_markers.index("pS6")] += 1

    top = tables(with_type_levels(cohort, rise), cohort.design)[1].iloc[0]
    assert (top["population"], top["marker"]) == ("", "pS6")
    assert top["cell_type"] == cohort.populations.types.drafted_names[largest]
    assert top["shift"] == pytest.approx(1, abs=0.1)


def test_a_type_that_one_class_lacks_has_no_state_marker_test(cohort):
    def remove(means):
        means[::2, 2] = np.nan

    table = tables(with_type_levels(cohort, remove), cohort.design)[1]
    own = table[(table["cell_type"] == cohort.populations.types.drafted_names[2]) & (table["population"] == "")]
    assert len(own) == 5
    assert own["p_value"].isna().all()


def test_a_difference_that_is_all_batch_is_no_evidence(cohort):
    design = replace(cohort.design, batch_columns={"run": cohort.design.outcomes.labels})
    planted = tables(cohort.populations, design)[0].loc[cohort.planted]
    assert (planted["p_value"], planted["direction"]) == (1, "higher in case")
    assert planted["p_value_ignoring_batches"] < 0.01


def test_baselines_are_taken_off(cohort):
    samples = cohort.design.samples
    # cases that follow a control rise, and controls that follow a case fall
    design = replace(cohort.design, baselines=[samples[number ^ 1] for number in range(len(samples))])
    top = tables(cohort.populations, design)[0].iloc[0]
    assert top["log2_fold_change"] == pytest.approx(4, abs=1)
    assert top["frequency_change_control"] == pytest.approx(-top["frequency_change_case"])


def test_of_three_classes_the_one_that_stands_out_is_named(cohort):
    design = cohort.with_outcomes([0, 1, 2, 1] * 4, "abc")
    assert tables(cohort.populations, design)[0].loc[cohort.planted, "direction"] == "higher in b"


def test_a_quantitys_effect_is_per_standard_deviation(cohort):
    logged = np.log2(cohort.populations.frequency[:, 0])
    top = tables(cohort.populations, cohort.with_outcomes(7 - 30 * logged))[0].iloc[0]
    assert (top.name, top["direction"]) == (0, "falls with group")
    assert top["log2_fold_change"] == pytest.approx(-logged.std(ddof=1), rel=0.01)


@pytest.mark.parametrize("kinds", [["frequency"], ["frequency", "functional"]])
def test_the_classifier_relies_most_on_the_planted_frequency(cohort, kinds):
    found = cohort.populations
    names = Cohort(found.samples, found.markers, found.state.tolist())
    variables = select_variables(cohort.features, names, FeatureChoice(kinds, 40, "largest"), found.samples)
    settings = CrossValidation("forest", trees=300, splits=6, stratify=True, seed=1)
    importance = population_importance(found, variables, cohort.design.outcomes, settings)
    subset, measure = np.unravel_index(np.nanargmax(importance), importance.shape)
    assert (Measures.of(found).types[subset], measure) == (found.population_types[cohort.planted], SHARE)
    assert np.isnan(importance[:, 2:]).all() == ("functional" not in kinds)


def test_scores_follow_the_papers_formula():
    random = np.random.default_rng(0)
    cells, profiles, weights = random.normal(size=(700, 4)), random.normal(size=(9, 4)), random.normal(size=(9, 2))
    nearness = np.exp(-3 * cdist(cells, profiles))
    parts = [
        nearness[:, own] @ weights[own] / nearness[:, own].sum(axis=1)[:, None] for own in np.split(np.arange(9), [4])
    ]
    scores = differentiation_scores(cells, profiles, np.repeat([0, 1], [4, 5]), weights, alpha=3)
    assert scores == pytest.approx(np.mean(parts, axis=0), abs=1e-4)


def test_a_cell_far_from_every_profile_takes_the_nearests_weight():
    profiles, weights = np.array([[0.0], [9], [np.nan]]), np.array([[1.0], [2], [3]])
    assert differentiation_scores(np.array([[900.0]]), profiles, np.zeros(3), weights, alpha=5) == pytest.approx(2)


def test_each_statistic_is_the_one_it_is_named_for():
    values = np.random.default_rng(0).normal(size=(20, 5))
    before, after = np.split(values, 2)
    nothing = np.ones((20, 1))
    pairs = outcomes_of(np.repeat([0, 1], 10), "ab", subjects=np.tile(np.arange(10), 2)).contrast()
    rank_sum = stats.mannwhitneyu(before, after, method="exact").pvalue
    assert pairs.statistics(values, "rank_sum", nothing).unsigned == pytest.approx(rank_sum)
    assert pairs.statistics(values, "signed_rank", nothing).unsigned == pytest.approx(
        stats.wilcoxon(before, after).pvalue
    )
    assert pairs.statistics(values, "fold_change", nothing).signed == pytest.approx((after - before).mean(axis=0))
    correlations = outcomes_of(values[:, 0]).contrast().statistics(values, "correlation", nothing).signed
    assert correlations == pytest.approx(stats.spearmanr(values).statistic[0])


def test_the_planted_cells_score_highest_unless_the_subset_hides_them(cohort):
    atlas = Atlas("pca", cohort.cells[::20, :2], cohort.cells[::20], cohort.owners[::20], cohort.centers[::20])

    def score(design, samples):
        settings = {"samples": samples, "statistic": "auto", "alpha": 5}
        return differentiate(atlas, cohort.features, cohort.populations, design, **settings)

    planted, samples = cohort.is_planted[::20], cohort.design.samples
    scores = score(cohort.design, samples)
    for each in (scores.signed[:, 0], scores.unsigned[:, 0]):
        assert np.median(each[planted]) > each[~planted].max()
    half_swapped = cohort.with_outcomes([0, 1] * 4 + [1, 0] * 4, "ab")
    assert np.median(score(half_swapped, samples[8:]).signed[planted, 0]) < -1
