import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from designs import outcomes_of
from vopo.evaluation.settings import splits_needed
from vopo.evaluation.splits import draw_splits

subjects_outcomes = st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=3), min_size=4, max_size=15)


def halves(outcomes, **settings):
    return np.array([split.training for split in draw_splits(outcomes, **settings)])


def of_subjects(by_subject, classes):
    subjects = np.repeat(np.arange(len(by_subject)), [len(each) for each in by_subject])
    return outcomes_of(np.concatenate(by_subject), classes, subjects)


@given(subjects_outcomes, st.booleans(), st.sampled_from(["", "abc"]))
def test_no_subject_is_on_both_sides_of_a_split_and_all_are_tested_equally(by_subject, stratify, classes):
    outcomes = of_subjects(by_subject, classes)
    training = halves(outcomes, splits=10, stratify=stratify, seed=1)
    for split in training:
        assert split.any()
        assert not split.all()
        assert not set(outcomes.subjects[split]) & set(outcomes.subjects[~split])
    assert (training.sum(axis=0) == 5).all()


def test_every_training_half_has_half_of_each_class():
    outcomes = of_subjects([[0]] * 14 + [[1]] * 5, "ab")
    training = halves(outcomes, splits=200, stratify=True, seed=1)
    assert {tuple(np.bincount(outcomes.values[split])) for split in training} == {(7, 2), (7, 3)}
    assert len({split.tobytes() for split in training}) > 190
    unstratified = halves(outcomes, splits=200, stratify=False, seed=1)
    assert len({outcomes.values[split].sum() for split in unstratified}) > 3


def test_a_quantity_is_stratified_by_quantile():
    outcomes = outcomes_of(np.random.default_rng(0).permutation(20))
    for split in halves(outcomes, splits=20, stratify=True, seed=1):
        assert np.bincount(outcomes.values[split].astype(int) // 4).tolist() == [2] * 5


def test_only_cohorts_of_over_500_subjects_get_fewer_splits():
    needed = [splits_needed(subjects) for subjects in (4, 331, 500, 1000, 3000, 10_000, 10**6)]
    assert needed == [500, 500, 500, 250, 82, 40, 40]
