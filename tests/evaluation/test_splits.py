import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vopo.evaluation.splits import draw_splits
from vopo.outcomes.outcomes import Outcomes

subjects_outcomes = st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=3), min_size=4, max_size=15)


def outcomes_of(by_subject, classes=3):
    subjects = np.repeat(np.arange(len(by_subject)), [len(each) for each in by_subject])
    return Outcomes(np.concatenate(by_subject), subjects, classes)


@given(subjects_outcomes, st.booleans(), st.sampled_from([0, 3]))
def test_no_subject_is_on_both_sides_of_a_split_and_all_are_tested_equally(by_subject, stratify, classes):
    outcomes = outcomes_of(by_subject, classes)
    training = draw_splits(outcomes, splits=10, stratify=stratify, seed=1)
    for split in training:
        assert split.any()
        assert not split.all()
        assert not set(outcomes.subjects[split]) & set(outcomes.subjects[~split])
    assert (training.sum(axis=0) == 5).all()


def test_every_training_half_has_half_of_each_class():
    outcomes = outcomes_of([[0]] * 14 + [[1]] * 5, classes=2)
    training = draw_splits(outcomes, splits=200, stratify=True, seed=1)
    assert {tuple(np.bincount(outcomes.values[split])) for split in training} == {(7, 2), (7, 3)}
    assert len({split.tobytes() for split in training}) > 190
    unstratified = draw_splits(outcomes, splits=200, stratify=False, seed=1)
    assert len({outcomes.values[split].sum() for split in unstratified}) > 3


def test_a_quantity_is_stratified_by_quantile():
    outcomes = Outcomes(np.random.default_rng(0).permutation(20).astype(float), np.arange(20), 0)
    for split in draw_splits(outcomes, splits=20, stratify=True, seed=1):
        assert np.bincount(outcomes.values[split].astype(int) // 4).tolist() == [2] * 5
