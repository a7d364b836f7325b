"""Survival's numbers, against lifelines and against planted truth."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter, KaplanMeierFitter, NelsonAalenFitter
from lifelines.utils import concordance_index

from analyses import analyse, validate
from vopo.evaluation.published import published_summary
from vopo.evaluation.splits import draw_splits
from vopo.evaluation.summary import list_analyses
from vopo.evaluation.tables import prediction_table
from vopo.evaluation.validation import predict_splits
from vopo.learners.chain import split_predictor
from vopo.learners.forest import ForestLearner
from vopo.outcomes.risk_groups import fates, kaplan_meier
from vopo.outcomes.survival import Survival
from vopo.simulation.survival import SurvivalStudy


def survival_of(times, events, subjects=None):
    subjects = np.arange(len(times)) if subjects is None else np.array(subjects)
    return Survival("days", np.column_stack([times, events]).astype(float), subjects, "died is yes")


def tied_cohort(seed, count=70):
    """With a measure and an age that both raise the hazard, and many equal times."""
    random = np.random.default_rng(seed)
    age = random.normal(size=count)
    measure = age + random.normal(size=count)
    waits = np.ceil(8 * random.exponential(np.exp(-0.5 * measure - 0.5 * age)))
    ends = random.integers(1, 20, count)
    return survival_of(np.minimum(waits, ends), waits <= ends), measure, age


def no_nuisance(outcomes):
    return np.ones((len(outcomes), 1))


@pytest.mark.parametrize("count", [12, 700])
def test_the_concordance_is_lifelines_with_tied_times_and_tied_risks(count):
    outcomes, measure, _ = tied_cohort(0, count)
    risk = measure.round()
    assert outcomes.score(risk[:, None]) == pytest.approx(concordance_index(outcomes.times, -risk, outcomes.events))


def test_the_targets_are_nelson_aalen_martingale_residuals():
    outcomes, _, _ = tied_cohort(1)
    fitted = NelsonAalenFitter(nelson_aalen_smoothing=False).fit(outcomes.times, outcomes.events)
    expected = outcomes.events - fitted.cumulative_hazard_at_times(outcomes.times).to_numpy()
    assert outcomes.targets()[:, 0] == pytest.approx(expected)


def test_a_subject_counts_once_however_many_samples_it_gives():
    outcomes, measure, _ = tied_cohort(2)
    rows = np.repeat(np.arange(len(outcomes)), 1 + np.arange(len(outcomes)) % 3)
    repeated = outcomes.take(rows)
    assert repeated.targets() == pytest.approx(outcomes.targets()[rows])
    once = outcomes.contrast().effects(measure[:, None], no_nuisance(outcomes))
    again = repeated.contrast().effects(measure[rows, None], no_nuisance(repeated))
    assert np.array(again.shifts) == pytest.approx(np.array(once.shifts))


@pytest.mark.parametrize("most_samples", [1, 4])
def test_the_variance_at_chance_is_that_of_random_risks(most_samples):
    outcomes, _, _ = tied_cohort(3, 25)
    outcomes = outcomes.take(np.repeat(np.arange(25), 1 + np.arange(25) % most_samples))
    risks = np.random.default_rng(0).random((4000, 25, 1))
    scores = [outcomes.score(risk[outcomes.subjects]) for risk in risks]
    assert outcomes.variance_at_chance() == pytest.approx(np.var(scores), rel=0.07)


@pytest.mark.parametrize("adjusted", [False, True])
def test_a_hazard_ratio_and_its_interval_are_lifelines(adjusted):
    outcomes, measure, age = tied_cohort(4)
    table = pd.DataFrame({"time": outcomes.times, "event": outcomes.events, "measure": measure / measure.std(ddof=1)})
    nuisance = no_nuisance(outcomes)
    if adjusted:
        table = table.assign(age=age, site=np.arange(len(age)) % 2)
        nuisance = np.column_stack([nuisance, 60 + 10 * age, table["site"], 1 - table["site"]])
    expected = CoxPHFitter().fit(table, "time", "event").summary.loc["measure"]
    effects = outcomes.contrast().effects(np.column_stack([3 + 7 * measure, -measure]), nuisance)
    columns = ["exp(coef)", "exp(coef) lower 95%", "exp(coef) upper 95%"]
    assert np.array(effects.shifts)[:, 0] == pytest.approx(expected[columns].to_numpy(float), rel=1e-4)
    assert list(map(outcomes.contrast().direction, effects.signs)) == ["rises with risk", "falls with risk"]


def test_a_measure_that_only_follows_age_is_significant_until_age_is_allowed_for():
    outcomes, _, age = tied_cohort(5, 150)
    measures = age[:, None] + np.random.default_rng(0).normal(0, 0.7, (150, 2000))
    contrast = outcomes.contrast()
    assert np.mean(contrast.p_values(measures, no_nuisance(outcomes)) < 0.05) > 0.99
    assert 0.03 < np.mean(contrast.p_values(measures, np.column_stack([np.ones(150), age])) < 0.05) < 0.07


def test_p_values_hold_far_into_the_tail_with_few_events_many_batches_and_a_skewed_measure():
    random = np.random.default_rng(0)
    outcomes = survival_of(random.random(24), np.arange(24) < 8)
    p_values = outcomes.contrast().p_values(
        random.lognormal(0, 2, (24, 20_000)), np.eye(6)[random.integers(6, size=24)]
    )
    assert np.mean(p_values < 0.05) == pytest.approx(0.05, abs=0.01)
    assert np.mean(p_values < 0.002) < 0.004


def test_a_measure_without_a_finite_hazard_ratio_gets_none():
    times = np.arange(1.0, 21)
    outcomes = survival_of(times, times % 4 > 0)
    batch = times % 2
    measures = np.column_stack([-times, np.ones(20), batch])
    nuisance = np.column_stack([np.ones(20), batch])
    effects = outcomes.contrast().effects(measures, nuisance)
    assert np.isnan(effects.shifts.estimate).all()
    assert effects.signs.tolist() == [1, 0, 0]
    assert outcomes.contrast().p_values(measures, nuisance) == pytest.approx([0, 1, 1], abs=0.01)


def test_kaplan_meier_curves_and_bands_are_lifelines():
    outcomes, _, _ = tied_cohort(6)
    curve = kaplan_meier(outcomes.times, outcomes.events).dropna()
    fitted = KaplanMeierFitter().fit(outcomes.times, outcomes.events)
    assert curve["survival"].to_numpy() == pytest.approx(fitted.survival_function_.loc[curve["time"]].iloc[:, 0])
    assert curve[["low", "high"]].to_numpy() == pytest.approx(fitted.confidence_interval_.loc[curve["time"]].to_numpy())
    assert curve["at_risk"].tolist() == fitted.event_table.loc[curve["time"], "at_risk"].tolist()


def test_the_numbers_at_risk_are_of_the_subjects_in_each_cross_validated_group():
    cohort = SurvivalStudy(0, effect=1, samples_per_subject=2).simulate(30)
    outcomes = cohort.design.outcomes
    predictions = validate(cohort.design, cohort.variables)
    table = prediction_table(cohort.design, predictions)
    chart, _ = outcomes.portrayal().charts(table, predictions.pooled(), outcomes.estimate(predictions.pooled()), seed=0)
    tally = chart.plots[0].tally
    subjects = table.assign(time=outcomes.times).drop_duplicates("subject")
    for row, group in zip(tally.rows, ["low", "high"], strict=True):
        assert row.numbers == [((subjects.risk_group == group) & (subjects.time >= at)).sum() for at in tally.places]
        assert row.numbers[0] == 15


def test_nobody_censored_early_is_shown_as_having_escaped_the_event():
    groups = fates(survival_of([1, 2, 3, 4, 5, 6], [1, 0, 1, 0, 0, 0]))
    assert [groups.levels[code] for code in groups.codes] == [
        *["event by 3", "censored earlier", "event by 3"],
        *["none by 3"] * 3,
    ]


def test_a_test_subjects_time_and_event_do_not_touch_its_prediction():
    cohort = SurvivalStudy(0, effect=1).simulate(30)
    outcomes = cohort.design.outcomes
    splits = draw_splits(outcomes, splits=1, stratify=True, seed=0)
    altered = replace(outcomes, values=np.where(splits[0].training[:, None], outcomes.values, [1, 1]))
    predict = split_predictor(ForestLearner(20), cohort.variables)
    first, second = (predict_splits(predict, each, splits).values for each in (outcomes, altered))
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("classifier", ["forest", "elastic_net"])
def test_a_planted_hazard_is_a_signal(classifier):
    cohort = SurvivalStudy(0, effect=1.5).simulate(80)
    summary = analyse(cohort.design, cohort.variables, classifier=classifier, permutations=39)
    keys = published_summary(summary, list_analyses({"main": summary}).analyses[0])
    assert keys["verdict"] == "signal"
    assert 0.5 < keys["concordance_ci"][0] < keys["concordance"] < keys["concordance_ci"][1]


def test_features_that_only_tell_the_length_of_follow_up_are_no_signal():
    cohort = SurvivalStudy(0, censored=0.75, drift=3).simulate(80)
    assert analyse(cohort.design, cohort.variables, permutations=39).verdict == "no evidence"


@pytest.mark.parametrize("classifier", ["forest", "elastic_net", "sklearn.linear_model.Ridge"])
def test_a_training_half_without_events_still_predicts(classifier):
    cohort = SurvivalStudy(0).simulate(12)
    design = replace(cohort.design, outcomes=survival_of(np.arange(1, 13), np.arange(12) == 0))
    assert np.isfinite(validate(design, cohort.variables, classifier=classifier, stratify=False).pooled()).all()
