import numpy as np
import pytest
from scipy import stats

from vopo.outcomes.ranks import RankTest


def rank_test(values, subjects, classes, batches=None):
    batches = np.zeros(len(values), int) if batches is None else np.asarray(batches)
    nuisance = np.eye(batches.max() + 1)[batches]
    if classes:
        return RankTest.of_groups(values, classes, subjects, nuisance)
    return RankTest.of_trend(values, subjects, nuisance)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_two_groups_give_scipys_rank_sum_test_ties_included(random):
    outcome, values = np.repeat([0, 1], [9, 14]), random.poisson(4, (23, 30)).astype(float)
    expected = stats.mannwhitneyu(values[:9], values[9:], method="asymptotic").pvalue
    assert rank_test(outcome, np.arange(23), 2).p_values(values) == pytest.approx(expected, abs=1e-6)


def test_pairs_give_scipys_signed_rank_test(random):
    values = random.normal(size=(120, 30))
    expected = stats.wilcoxon(values[:60], values[60:], method="asymptotic", correction=True).pvalue
    found = rank_test(np.repeat([0, 1], 60), np.tile(np.arange(60), 2), 2).p_values(values)
    assert found == pytest.approx(expected, abs=1e-6)


def test_small_studies_get_exact_p_values(random):
    outcome = np.tile([1, 0], 5)
    values = (random.random(10) + outcome)[:, None]
    assert rank_test(outcome, np.arange(10), 2).p_values(values) == pytest.approx(2 / 252)
    assert rank_test(outcome, np.arange(10) // 2, 2).p_values(values) == pytest.approx(2 / 32)


def test_three_groups_give_scipys_kruskal_wallis_test(random):
    values = random.normal(size=(21, 30))
    found = rank_test(np.repeat([0, 1, 2], [5, 7, 9]), np.arange(21), 3).p_values(values)
    assert found == pytest.approx(stats.kruskal(*np.split(values, [5, 12])).pvalue)


def test_a_quantity_gives_spearmans_correlation(random):
    outcome, values = random.lognormal(size=25), random.normal(size=(25, 10))
    correlations = [stats.spearmanr(outcome, column).statistic for column in values.T]
    assert rank_test(outcome, np.arange(25), 0).z_scores(values) == pytest.approx(np.sqrt(24) * np.array(correlations))


def test_copies_of_a_subjects_sample_add_no_evidence(random):
    outcome, values = np.arange(12) % 2, random.normal(size=(12, 20))
    copied = np.repeat(np.arange(12), random.integers(1, 6, 12))
    once = rank_test(outcome, np.arange(12), 2).p_values(values)
    assert rank_test(outcome[copied], copied, 2).p_values(values[copied]) == pytest.approx(once)


def test_effects_are_the_estimates_of_hodges_and_lehmann(random):
    before, after = random.normal(size=(2, 11))
    values, outcome = np.concatenate([before, after])[:, None], np.repeat([0, 1], 11)
    unpaired = rank_test(outcome, np.arange(22), 2).shifts(values, outcome, error=0.05)
    assert unpaired[0] == pytest.approx(np.median(after[:, None] - before), abs=1e-3)
    walsh_averages = np.add.outer(after - before, after - before)[np.triu_indices(11)] / 2
    paired = rank_test(outcome, np.tile(np.arange(11), 2), 2).shifts(values, outcome, error=0.05)
    assert paired[0] == pytest.approx(np.median(walsh_averages), abs=1e-3)


def test_three_pairs_cannot_bound_an_effect():
    outcome = np.tile([0, 1], 3)
    test = rank_test(outcome, np.repeat(np.arange(3), 2), 2)
    shifts = test.shifts(np.array([[0.0, 1, 0, 2, 0, 3]]).T, outcome, error=0.05)
    assert np.ravel(shifts).tolist() == [2, -np.inf, np.inf]


def test_batches_that_equal_the_outcome_leave_no_evidence():
    outcome = np.repeat([0, 1], 10)
    assert rank_test(outcome, np.arange(20), 2, batches=outcome).p_values(np.arange(20.0)[:, None]) == 1


def design(name):
    """Outcomes, subjects, the number of classes and batches. Where there are batches, they lean with the outcome."""
    random, everyone = np.random.default_rng(1), np.arange(30)
    repeats = np.repeat(everyone, random.integers(1, 6, 30))
    partly = np.concatenate([everyone, everyone[:12]])
    visits = np.repeat(everyone, 4)
    return {
        "repeated": (repeats % 2, repeats, 2, 0 * repeats),
        "partly paired": (np.concatenate([everyone % 2, 1 - everyone[:12] % 2]), partly, 2, 0 * partly),
        "paired and repeated": (np.arange(120) % 2, visits, 2, 0 * visits),
        "three visits": (np.arange(90) % 3, np.repeat(everyone, 3), 3, np.zeros(90, int)),
        "a quantity over time": (np.arange(120) % 4 + random.random(30)[visits], visits, 0, 0 * visits),
        "uneven batches": (everyone % 2, everyone, 2, (everyone % 2) ^ (everyone < 8)),
        "pairs split over batches": (
            np.arange(60) % 2,
            np.arange(60) // 2,
            2,
            np.arange(60) % 2 ^ (np.arange(60) < 16),
        ),
    }[name]


def noise(random, outcome, subjects, batches, columns):
    """Subjects and batches differ, and each subject has a response of their own, which is 0 on average."""
    level, response = random.normal(size=(2, 30, columns))[:, subjects]
    departure = outcome - (np.bincount(subjects, outcome) / np.bincount(subjects))[subjects]
    batch = 2 * random.normal(size=(2, columns))[batches]
    return level + response * departure[:, None] + batch + 0.5 * random.normal(size=level.shape)


DESIGNS = ["repeated", "partly paired", "paired and repeated", "a quantity over time"]
DESIGNS += ["uneven batches", "pairs split over batches"]


@pytest.mark.parametrize("name", [*DESIGNS, "three visits"])
def test_one_null_in_twenty_is_significant(random, name):
    outcome, subjects, classes, batches = design(name)
    p_values = rank_test(outcome, subjects, classes, batches).p_values(noise(random, outcome, subjects, batches, 3000))
    assert 0.025 < np.mean(p_values <= 0.05) < 0.062


@pytest.mark.parametrize("name", DESIGNS)
def test_intervals_hold_the_true_effect_and_agree_with_the_p_value(random, name):
    outcome, subjects, classes, batches = design(name)
    test = rank_test(outcome, subjects, classes, batches)
    values = noise(random, outcome, subjects, batches, 200) + 0.6 * outcome[:, None]
    effect, low, high = test.shifts(values, outcome, error=0.05)
    assert effect.mean() == pytest.approx(0.6, abs=0.08)
    assert 0.91 < np.mean((low < 0.6) & (high > 0.6)) < 0.99
    assert np.mean(((low > 0) | (high < 0)) == (test.p_values(values) < 0.05)) > 0.99
