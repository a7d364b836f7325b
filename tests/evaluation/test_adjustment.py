from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.interpolate import CubicSpline
from sklearn.metrics import roc_auc_score

from analyses import analyse
from designs import block_of, design_of, outcomes_of
from vopo.evaluation.acquisition import DATE, INSTRUMENT, ORDER, with_acquisition
from vopo.evaluation.equal_cells import cell_limit
from vopo.evaluation.exchanges import find_exchanges
from vopo.evaluation.nuisance import Nuisance
from vopo.evaluation.permutation import permute, quick_statistic
from vopo.evaluation.published import published_summary
from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.summary import list_analyses
from vopo.features.gaps import draw_into_gaps
from vopo.learners.joined import permutation_predictor
from vopo.outcomes.linear import normal_scores, unexplained
from vopo.outcomes.matched import matched_auc, overlap_weights
from vopo.outcomes.predictions import Predictions
from vopo.outcomes.scores import wilson
from vopo.project.dates import day_numbers
from vopo.simulation.traps import TrappedStudy

IS_CASE = np.arange(60) % 2
TWO_CLASSES = design_of(IS_CASE, "ab")


@pytest.fixture
def random():
    return np.random.default_rng(0)


def acquired(days, design=TWO_CLASSES, instruments=None):
    dates = {sample: str(np.datetime64("2020-01-01") + day) for sample, day in zip(design.samples, days, strict=True)}
    machines = [""] * len(dates) if instruments is None else map(str, instruments)
    return with_acquisition(design, dates, dict(zip(dates, machines, strict=True)))


def test_confounded_names_the_covariate_that_explains_the_result_and_not_the_others(random):
    age = 1.5 * IS_CASE + random.normal(size=60)
    covariates = {"age": age.tolist(), "sex": list("ffmm" * 15), "weight": (IS_CASE + random.normal(size=60)).tolist()}
    variables = block_of(age[:, None] + random.normal(0, 0.5, (60, 10)))
    summary = analyse(replace(TWO_CLASSES, covariates=covariates), variables, permutations=39)
    keys = published_summary(summary, list_analyses({"main": summary}).analyses[0])
    assert (keys["verdict"], keys["confounded_with"]) == ("confounded", ["age"])
    assert keys["adjusted_for"] == ["age", "sex", "weight"]
    assert keys["adjusted_auc_ci"][0] < 0.5 < keys["auc_ci"][0]
    assert keys["sentence"].index(f"{keys['adjusted_auc']:.2f}") < keys["sentence"].index(f"AUC {keys['auc']:.2f}")


def test_classes_in_separate_months_are_never_a_signal_and_have_no_adjusted_score():
    cohort = TrappedStudy("separate months", "two classes", effect=3, seed=0).simulate(40)
    design = with_acquisition(cohort.design, cohort.dates, cohort.instruments)
    summary = analyse(design, cohort.variables, permutations=39)
    assert (summary.verdict, summary.p_value, summary.adjustment.score) == ("confounded", 1, None)
    assert ORDER in summary.sentence


@pytest.mark.parametrize(("effect", "cohorts", "signals"), [(0, 40, range(5)), (2, 6, range(5, 7))])
def test_drift_between_a_subjects_visits_makes_no_signal_and_hides_no_real_one(effect, cohorts, signals):
    """Permuting the outcomes, and not the variables, calls 7 of the 40 cohorts of noise a signal."""
    found = 0
    for seed in range(cohorts):
        cohort = TrappedStudy("drift", "paired", effect, seed, likeness=0.9).simulate(20)
        design = with_acquisition(cohort.design, cohort.dates, cohort.instruments)
        quick = CrossValidation("forest", trees=20, splits=4, stratify=True, seed=seed)
        scores = permute(cohort.variables, design, quick, range(19), enough=1).deciding
        found += scores[0] > scores[1:].max()
    assert found in signals


def test_a_drift_that_looks_like_chance_between_subjects_stays_in_place_when_pairs_are_swapped(random, monkeypatch):
    """Subjects differ far more than their visits, so the drift's fit is weak, and yet every pair shows it."""
    subjects, is_later = np.divmod(np.arange(40), 2)
    days = 30 * is_later + random.integers(3, size=20)[subjects]
    design = design_of(is_later ^ (subjects < 4), "ab", subjects, orders={ORDER: days.tolist()})
    values = random.normal(size=(20, 30))[subjects] + 0.2 * is_later[:, None] + random.normal(0, 0.02, (40, 30))
    rises = []

    def watched(learner, block):
        rises.append((block.values[1::2] - block.values[::2]).mean())
        return permutation_predictor(learner, block)

    monkeypatch.setattr("vopo.evaluation.permutation.permutation_predictor", watched)
    quick = CrossValidation("forest", trees=5, splits=4, stratify=True, seed=0)
    statistic = quick_statistic(block_of(values), design.outcomes, Nuisance.of(design), quick)
    statistic(np.arange(40))
    statistic(np.arange(40) ^ 1)
    as_measured, swapped = rises
    assert as_measured > 0.1
    assert swapped == pytest.approx(as_measured, rel=0.1)


def test_days_count_only_as_far_as_they_go_with_the_outcome(random):
    shuffled = [acquired(random.permutation(60) // 2) for _ in range(20)]
    assert sum(not Nuisance.of(design).terms for design in shuffled) >= 13
    later = (IS_CASE + random.normal(size=60)).argsort().argsort()
    assert Nuisance.of(acquired(later)).names == [ORDER]
    pure_days = 2 * (np.arange(60) // 6) + IS_CASE
    assert Nuisance.of(acquired(pure_days)).names == [DATE]


def test_the_files_add_to_a_named_batch_only_what_it_does_not_explain():
    run = np.where(np.arange(60) < 16, 1 - IS_CASE, IS_CASE)
    named = replace(TWO_CLASSES, batch_columns={"run": run.astype(str).tolist()})
    assert Nuisance.of(acquired(run, named, instruments=run)).names == ["run"]
    other = np.where(np.arange(60) >= 44, 1 - IS_CASE, IS_CASE)
    assert Nuisance.of(acquired(run, named, instruments=other)).names == ["run", INSTRUMENT]


def test_the_exact_test_is_kept_while_crossing_the_labels_leaves_samples_to_compare(random):
    def is_exact(*levels):
        columns = {str(at): random.integers(count, size=60).astype(str).tolist() for at, count in enumerate(levels)}
        return Nuisance.of(replace(TWO_CLASSES, batch_columns=columns)).is_strata

    assert [is_exact(20), is_exact(2, 3), is_exact(8, 8)] == [True, True, False]


def test_a_number_is_allowed_for_by_scipys_natural_spline(random):
    age = random.uniform(20, 80, 60)
    knots = np.quantile(age, [0.05, 0.35, 0.65, 0.95])
    spline = CubicSpline(knots, [3, -1, 4, 0], bc_type="natural")
    inside = age.clip(knots[0], knots[-1])
    curve = spline(inside) + spline(inside, 1) * (age - inside)
    nuisance = Nuisance.of(replace(TWO_CLASSES, covariates={"age": age.tolist()}))
    assert nuisance.basis.shape[1] == 4
    assert unexplained(curve, nuisance.basis) == pytest.approx(0, abs=1e-7)


@pytest.mark.parametrize(
    "dates",
    [
        ["2021-03-30", "2021-04-02", "2021-04-05"],
        ["30/03/2021", "02/04/2021", "05/04/2021"],
        ["3/30/21", "4/2/21", "4/5/21"],
        ["01.04.2021", "04.04.2021", "07.04.2021"],
        ["2021-03-30", "04/02/2021", "04/05/2021"],
    ],
)
def test_a_cohorts_dates_settle_their_own_spelling(dates):
    days = day_numbers(dict(zip("abcd", [*dates, ""], strict=True)))
    assert np.diff(list(days.values())).tolist() == [3, 3]


def test_normal_scores_agree_with_scipy_with_ties_and_gaps(random):
    values = random.poisson(5, (30, 3)).astype(float)
    values[:4, 2] = np.nan
    expected = stats.norm.ppf((stats.rankdata(values, axis=0, nan_policy="omit") - 0.5) / [30, 30, 26])
    np.testing.assert_allclose(normal_scores(values), expected, atol=0.02)


def test_the_adjusted_auc_of_batches_is_the_weighted_mean_of_their_own(random):
    batches = np.repeat([0, 1], [20, 40])
    positive = random.random(60) < 0.25 + 0.5 * batches
    predicted = 3 * batches + positive + random.normal(size=60)
    found = matched_auc(positive, predicted[None], np.arange(60), np.eye(2)[batches], batches)
    members = [batches == batch for batch in (0, 1)]
    own = [roc_auc_score(positive[each], predicted[each]) for each in members]
    assert found.value == pytest.approx(
        np.average(own, weights=[positive[each].var() * each.sum() for each in members])
    )
    assert found.widening > 1


def test_overlap_weights_balance_a_covariate(random):
    age = 1.5 * IS_CASE + random.normal(size=60)
    weights = overlap_weights(IS_CASE == 1, np.column_stack([np.ones(60), age]))
    means = [np.average(age[label == IS_CASE], weights=weights[label == IS_CASE]) for label in (0, 1)]
    assert means[0] == pytest.approx(means[1])
    assert weights.min() == 0


def test_the_adjusted_correlation_is_the_partial_one(random):
    age, own, noise = random.normal(size=(3, 50))
    values = age + own
    predicted = 2 * age + own + noise
    predictions = Predictions(predicted[None, :, None], np.zeros((1, 1)))
    found = outcomes_of(values).adjusted_estimate(predictions, np.column_stack([np.ones(50), age]), np.zeros(50, int))
    precision = np.linalg.inv(np.cov([values, predicted, age]))
    assert found.value == pytest.approx(-precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1]))


def test_the_low_end_is_widened_for_cross_validation_only_near_chance():
    outcomes = outcomes_of(np.arange(40) % 2, "ab")
    assert outcomes.around(0.97).low == outcomes.interval(0.97, 1)[0] > outcomes.interval(0.97, 2)[0] + 0.05
    assert outcomes.around(0.6).low == outcomes.interval(0.6, 2)[0]


@pytest.mark.parametrize("correct", [0, 13, 20])
def test_a_recall_has_scipys_wilson_interval(correct):
    found = wilson(correct / 20, 20)
    assert (found.low, found.high) == pytest.approx(
        stats.binomtest(correct, 20).proportion_ci(method="wilson"), abs=1e-6
    )


def test_a_series_in_time_is_turned_round_and_never_shuffled(random):
    exchanges = find_exchanges(outcomes_of([2, 0, 3, 1] * 3, subjects=np.arange(12) // 4))
    permuted = np.array([exchanges.outcomes.values[exchanges.draw_donors(random)] for _ in range(50)])
    seen = set(map(tuple, permuted.reshape(-1, 4).tolist()))
    assert seen == {(2, 0, 3, 1), (1, 3, 0, 2)}
    assert exchanges.smallest_p_value() == pytest.approx(1 / 8)


def test_the_test_of_a_quantity_depends_on_its_order_alone(random):
    values = random.normal(size=24)
    variables = block_of(values[:, None] + random.normal(0, 2, (24, 5)))
    plain, skewed = (analyse(design_of(each), variables, permutations=19) for each in (values, np.exp(3 * values)))
    assert plain.significance == skewed.significance


@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_the_unit_of_a_quantity_changes_no_verdict_and_no_adjusted_score(random, unit):
    age, own = random.normal(size=(2, 24))
    variables = block_of((age + own)[:, None] + random.normal(0, 0.3, (24, 5)))
    designs = (design_of(each * (age + own), covariates={"age": age.tolist()}) for each in (1, unit))
    plain, scaled = (analyse(design, variables, permutations=19) for design in designs)
    assert (scaled.verdict, scaled.adjustment.confounders) == ("signal", plain.adjustment.confounders)
    assert scaled.adjustment.score.value == pytest.approx(plain.adjustment.score.value, abs=0.02)


def test_gaps_are_filled_like_the_known_values_and_form_no_spike(random):
    known = random.lognormal(size=(200, 1))
    filled = draw_into_gaps(np.full((2000, 1), np.nan), known, random)
    assert stats.ks_2samp(filled[:, 0], known[:, 0]).statistic < 0.04
    assert len(np.unique(filled)) > 1950


def test_blanks_in_one_class_do_not_predict_it(random):
    values = random.normal(size=(60, 20))
    values[IS_CASE == 1, :2] = np.nan
    summary = analyse(TWO_CLASSES, block_of(values), permutations=19)
    assert summary.verdict == "no evidence"
    assert summary.score.value < 0.65


def test_cells_are_thinned_only_where_their_number_goes_with_the_outcome(random):
    def limit(counts):
        return cell_limit(TWO_CLASSES, dict(zip(TWO_CLASSES.samples, counts.tolist(), strict=True)))

    assert limit(np.arange(60) // 2 * 500 + 100) is None
    counts = random.integers(1200, 1800, 60) * np.where(IS_CASE, 1, 10)
    counts[0] = 60
    assert 1200 <= limit(counts) < 1350


@pytest.mark.parametrize("order", ["aaaabbbb", "abababab", "abbaabba", "bbaaabab"])
def test_cells_are_thinned_in_the_smallest_study_that_could_be_a_signal(order):
    design = design_of([int(name == "b") for name in order], "ab")
    counts = [(1000 if name == "a" else 9000) + 10 * row for row, name in enumerate(order)]
    assert cell_limit(design, dict(zip(design.samples, counts, strict=True))) < 9000


@pytest.mark.parametrize("shape", ["two classes", "repeated", "paired", "three classes", "quantity"])
def test_a_covariate_makes_no_false_populations(random, shape):
    design = TrappedStudy("age", shape, effect=0, seed=1).simulate(40).design
    age = (np.array(design.covariates["age"]) - 50) / 10 + random.normal(0, 0.3, len(design.samples))
    own = random.normal(size=(40, 2000))[design.outcomes.subjects]
    values = age[:, None] + own + random.normal(size=own.shape)
    nuisance = Nuisance.of(replace(design, covariates={"age": age.tolist()}))
    assert 0.02 < np.mean(design.outcomes.contrast().p_values(values, nuisance.matrix) <= 0.05) < 0.07


def test_a_covariate_that_a_whole_class_lacks_is_named_as_the_cause(random):
    ages = [random.normal() if is_case else None for is_case in IS_CASE]
    variables = block_of(2 * IS_CASE[:, None] + random.normal(size=(60, 5)))
    summary = analyse(replace(TWO_CLASSES, covariates={"age": ages}), variables, permutations=19)
    assert summary.verdict == "confounded"
    assert summary.cautions[0].startswith("age is blank wherever outcome is a,")


def test_a_covariate_that_is_blank_for_all_samples_analysed_is_not_passed_as_a_constant():
    design = replace(TWO_CLASSES, covariates={"age": [None] * 60, "sex": ["f"] * 60}).without_constants()
    assert design.unrelated == ["sex"]
    assert design.describe_unrecorded()[0].startswith("age is blank wherever")
