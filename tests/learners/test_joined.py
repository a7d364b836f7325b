from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.splits import draw_folds, draw_splits
from vopo.evaluation.validation import cross_validate, predict_block
from vopo.features.blocks import Block
from vopo.features.joining import join_sources
from vopo.learners.choice import choose_learner
from vopo.learners.forest import ForestLearner
from vopo.learners.joined import fit_block, fit_split, permutation_predictor
from vopo.outcomes.classes import Classes
from vopo.outcomes.quantity import Quantity

ROWS = [f"r{row:02}" for row in range(60)]
CLASSES = Classes("outcome", np.arange(60) % 2, np.arange(60), ["control", "case"])
QUICK = CrossValidation("forest", trees=60, splits=20, stratify=True, seed=1)


def source(seed, columns, effect=0.0, rows=slice(None)):
    values = np.random.default_rng(seed).normal(size=(len(ROWS), columns))
    values[:, :3] += effect * CLASSES.values[:, None]
    return Block.of(values[rows], np.array(ROWS)[rows].tolist(), list(map(str, range(columns))), source="any")


def auc(variables, outcomes=CLASSES):
    return roc_auc_score(outcomes.values, cross_validate(variables, outcomes, QUICK).pooled()[:, 1])


def test_twenty_variables_do_not_drown_among_thousands():
    table = source(0, 20, effect=1.3)
    noise = source(1, 2000)
    joined = join_sources({"cells": noise, "table": table}, ROWS)
    assert auc(joined) > auc(table) - 0.02 > auc(Block.joined([noise, table])) + 0.1


def test_two_sources_that_each_know_something_beat_either():
    first = source(0, 20, effect=1)
    second = source(2, 20, effect=1)
    assert auc(join_sources({"a": first, "b": second}, ROWS)) > max(auc(first), auc(second)) + 0.02


@pytest.mark.parametrize("classifier", ["forest", "elastic_net"])
@pytest.mark.parametrize("has_gaps", [False, True])
@pytest.mark.parametrize("outcomes", [CLASSES, Quantity("outcome", np.arange(60.0) % 7, np.arange(60) // 2)])
def test_cross_validation_and_the_saved_model_are_one_chain(classifier, has_gaps, outcomes):
    variables = join_sources({"a": source(0, 8, 1, slice(50)), "b": source(1, 5, 0, slice(6, None))}, ROWS)
    if has_gaps:
        variables.values[10:20, 0] = np.nan
    settings = replace(QUICK, classifier=classifier, splits=2)
    learner = choose_learner(classifier, trees=settings.trees)
    split = draw_splits(outcomes, splits=2, stratify=True, seed=1)[0]
    known = outcomes.take(split.training)
    chain, tested = fit_split(learner, variables, split.training, known, split.seed)
    validated = cross_validate(variables, outcomes, settings).values[0, ~split.training]
    np.testing.assert_allclose(chain.predict(tested), validated, atol=1e-9)


def test_permutations_repeat_the_cross_validation_where_no_source_is_missing():
    variables = join_sources({"a": source(0, 8, 1), "b": source(1, 5)}, ROWS)
    split = draw_splits(CLASSES, splits=2, stratify=True, seed=1)[0]
    predict = permutation_predictor(ForestLearner(QUICK.trees), variables)
    predicted = predict(split.training, CLASSES.take(split.training), split.seed)
    np.testing.assert_allclose(predicted, cross_validate(variables, CLASSES, QUICK).values[0, ~split.training])


def test_calibration_sees_what_a_saved_model_would_say_where_a_source_is_missing():
    variables = join_sources({"a": source(0, 8, 1, slice(1, None)), "b": source(1, 5)}, ROWS)
    learner = ForestLearner(QUICK.trees)
    fold = draw_folds(CLASSES, folds=10, seed=1)[0]
    chain, tested = fit_split(learner, variables, fold.training, CLASSES.take(fold.training), fold.seed)
    predicted = predict_block(learner, variables, CLASSES, [fold]).values[0, ~fold.training]
    np.testing.assert_allclose(predicted, chain.predict(tested), atol=1e-9)


def test_leaving_a_source_out_afterwards_is_refitting_without_it():
    blocks = {"a": source(0, 8, 1), "b": source(1, 5), "c": source(2, 5, 1, slice(40))}
    without = cross_validate(join_sources(blocks, ROWS), CLASSES, QUICK).of_sources(np.array([True, False, True]))
    del blocks["b"]
    np.testing.assert_allclose(without.values, cross_validate(join_sources(blocks, ROWS), CLASSES, QUICK).values)


@pytest.mark.parametrize("classifier", ["forest", "elastic_net"])
def test_a_source_gains_no_weight_by_recognising_subjects(classifier):
    """Three near copies of each subject would let a fit that saw two of them predict the third."""
    subjects = np.arange(60) // 3
    outcomes = Classes("outcome", subjects % 2, subjects, ["control", "case"])
    fingerprints = source(0, 40).values[subjects] + 0.01 * source(1, 40).values
    _, unseen = choose_learner(classifier, trees=200).fit_with_unseen(fingerprints, outcomes, 0)
    assert roc_auc_score(outcomes.values, unseen[:, 1]) < 0.75


def test_which_rows_lack_a_source_makes_no_signal():
    """The second source is missing in four of five cases, and in no control."""
    has_it = (CLASSES.values == 0) | (np.arange(60) % 10 == 1)
    cohorts = [{"a": source(seed, 30), "b": source(seed + 50, 30, rows=has_it)} for seed in range(12)]
    assert np.mean([auc(join_sources(blocks, ROWS)) for blocks in cohorts]) == pytest.approx(0.5, abs=0.06)


def test_a_source_that_one_class_alone_has_is_not_heard():
    variables = join_sources({"a": source(0, 5), "b": source(1, 5, rows=CLASSES.values == 1)}, ROWS)
    assert fit_block(ForestLearner(20), variables, CLASSES, 0).weights.tolist() == [1, 0]
