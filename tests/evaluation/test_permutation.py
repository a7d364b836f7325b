import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from designs import outcomes_of
from vopo.evaluation.exchanges import find_exchanges
from vopo.evaluation.permutation import permuted_scores
from vopo.evaluation.significance import conclude, holm


def exchanges_of(values, subjects=None, batches=None):
    return find_exchanges(outcomes_of(values, "ab", subjects), None if batches is None else np.array(batches))


def arrangements(exchanges, draws=600):
    random = np.random.default_rng(0)
    return {tuple(exchanges.outcomes.values[exchanges.draw_donors(random)].tolist()) for _ in range(draws)}


def test_a_subjects_own_outcome_moves_with_all_its_samples():
    found = arrangements(exchanges_of([0, 0, 0, 1, 1, 0], [0, 0, 0, 1, 1, 2]))
    assert found == {(0, 0, 0, 1, 1, 0), (1, 1, 1, 0, 0, 0), (0, 0, 0, 0, 0, 1)}


def test_a_partly_paired_design_flips_pairs_and_swaps_singles():
    found = arrangements(exchanges_of([0, 1, 0, 1, 0, 1], [0, 0, 1, 1, 2, 3]))
    flips = [(0, 1), (1, 0)]
    assert found == {first + second + singles for first in flips for second in flips for singles in flips}


def test_outcomes_stay_in_their_batch():
    assert arrangements(exchanges_of([0, 1, 1, 1], batches=[0, 0, 1, 1])) == {(0, 1, 1, 1), (1, 0, 1, 1)}
    assert arrangements(exchanges_of([0, 1, 0, 1], [0, 0, 1, 1], batches=[0, 1, 0, 1])) == {(0, 1, 0, 1)}


def test_subjects_measured_across_many_batches_can_still_be_exchanged():
    random = np.random.default_rng(0)
    subjects = np.arange(30).repeat(4)
    assert exchanges_of(subjects % 2, subjects, random.integers(12, size=120)).smallest_p_value() < 0.001
    confounded = 6 * (subjects % 2) + random.integers(6, size=120)
    assert exchanges_of(subjects % 2, subjects, confounded).smallest_p_value() == 1


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 3), st.integers(0, 1)), min_size=2, max_size=6))
def test_the_smallest_p_value_agrees_with_counting_the_arrangements(samples):
    values, subjects, batches = np.array(samples).T
    exchanges = exchanges_of(values, np.unique(subjects, return_inverse=True)[1], batches)
    found = arrangements(exchanges, draws=250)
    mirrored = tuple(1 - values) in found
    assert exchanges.smallest_p_value() == pytest.approx((1 + mirrored) / len(found))


def test_p_values_follow_besag_and_clifford():
    exchanges = exchanges_of(np.arange(40) % 2)
    assert conclude(0.9, [np.array([0.5] * 97 + [0.9, 0.95])], exchanges).p_value == pytest.approx(3 / 100)
    assert conclude(0.6, [np.tile([0.5, 0.5, 0.5, 0.7], 50)], exchanges).p_value == pytest.approx(20 / 80)


@pytest.mark.parametrize("observed", [3, 4, 6])
def test_how_permutations_are_divided_changes_nothing(observed):
    exchanges = exchanges_of(np.arange(40) % 2)

    def p_value(size):
        chunks = [range(start, start + size) for start in range(0, 300, size)]
        scores = [
            permuted_scores(
                lambda donors: exchanges.outcomes.values[donors[:6]].sum(), exchanges, observed, chunk, seed=1
            )
            for chunk in chunks
        ]
        return conclude(observed, scores, exchanges).p_value

    assert p_value(300) == p_value(100) == p_value(10)


def test_holm_agrees_with_a_case_worked_by_hand():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_one_confounded_visit_is_not_hidden_by_small_mixed_batches_at_another():
    subjects = np.arange(20).repeat(2)
    batches = np.column_stack([np.arange(20) % 2, 2 + np.arange(20) // 2]).ravel()
    assert exchanges_of(subjects % 2, subjects, batches).smallest_p_value() == 1


def test_subjects_in_the_same_batches_but_in_other_shares_are_not_exchanged():
    subjects = np.arange(8).repeat(3)
    assert exchanges_of(subjects % 2, subjects, [0, 0, 1, 0, 1, 1] * 4).smallest_p_value() == 1
