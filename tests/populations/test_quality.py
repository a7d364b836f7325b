from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA

from vopo.clustering.centers import find_centers
from vopo.clustering.pool import pool_centers
from vopo.populations.quality import BINS, assess_quality, marker_distributions


def pool_of(samples, centers=20):
    options = {"method": "kmeans", "centers": centers, "standardise": False, "seed": 1}
    return pool_centers([find_centers(cells.astype(np.float32), **options)[0] for cells in samples])


@pytest.fixture(scope="module")
def pool():
    return pool_of(np.random.default_rng(0).normal(size=(24, 200, 3)))


def assess(pool, frequency):
    return assess_quality(pool, frequency, [f"s{row}" for row in range(len(frequency))])


def frequencies(*kinds, seed=0):
    """Twelve samples of each kind, a kind being the mean shares of its metaclusters."""
    random = np.random.default_rng(seed)
    return np.vstack([random.dirichlet(20 * kind, size=12) for kind in kinds])


def test_the_one_sample_with_other_frequencies_is_an_outlier(pool):
    frequency = frequencies(np.ones(40), np.ones(40))
    frequency[5] = frequencies(np.linspace(0.05, 2, 40))[0]
    assert assess(pool, frequency).outlying_samples == ["s5"]


def test_one_failed_stain_is_an_outlier_but_a_shifted_group_is_not(pool):
    means = pool.means.copy()
    means[5, 2] -= 3
    means[-8:, 0] += 3
    quality = assess(replace(pool, means=means), frequencies(np.ones(40), np.ones(40)))
    assert np.flatnonzero(quality.outliers).tolist() == [5]
    assert (quality.odd_markers[5], quality.odd_shifts[5]) == pytest.approx((2, -3), abs=0.3)


def test_tumours_that_each_have_a_marker_of_their_own_are_no_outliers_but_a_failed_stain_is():
    random = np.random.default_rng(0)
    pool = pool_of(random.normal(size=(24, 100, 30)), centers=5)
    means = pool.means + 2 + np.eye(24, 30) * random.uniform(1, 3, 30)
    means[5, -1] = 0
    assert assess(replace(pool, means=means), frequencies(np.ones(40), np.ones(40))).outlying_samples == ["s5"]


def test_an_outlier_is_blamed_on_its_own_marker_and_not_on_one_that_its_whole_batch_lacks(pool):
    frequency = frequencies(np.ones(40), np.linspace(0.05, 2, 40))
    frequency[20] = frequencies(np.linspace(0.05, 2, 40) ** 8)[0]
    means = pool.means.copy()
    means[13:, 0] -= 4
    means[20, 1] += 0.8
    quality = assess(replace(pool, means=means), frequency)
    assert np.flatnonzero(quality.outliers).tolist() == [20]
    assert (quality.odd_markers[20], quality.odd_shifts[20]) == pytest.approx((1, 0.8), abs=0.2)


def test_a_trifle_in_a_near_empty_channel_makes_no_outlier(pool):
    empty = np.array([1, 1, 0.001])
    means = pool.means * empty
    means[5, 2] += 0.087
    quality = assess(replace(pool, means=means, deviations=pool.deviations * empty), frequencies(*np.ones((2, 40))))
    assert not quality.outliers.any()
    assert not quality.has_telling_marker(5)


@pytest.mark.parametrize("seed", range(5))
def test_two_groups_that_differ_hold_no_outliers(pool, seed):
    assert not assess(pool, frequencies(np.ones(40), np.linspace(0.05, 2, 40), seed=seed)).outliers.any()


def test_the_map_is_the_principal_components_of_root_frequencies(pool):
    frequency = frequencies(np.ones(40), np.linspace(0.05, 2, 40))
    quality, oracle = assess(pool, frequency), PCA(2, svd_solver="full").fit(np.sqrt(frequency))
    assert np.abs(quality.coordinates) == pytest.approx(np.abs(oracle.transform(np.sqrt(frequency))))
    assert quality.explained == pytest.approx(oracle.explained_variance_ratio_)


def test_identical_samples_give_numbers_and_no_outliers(pool):
    quality = assess(pool, np.full((24, 10), 0.1))
    assert np.isfinite([*quality.coordinates.ravel(), *quality.explained, *quality.remoteness]).all()
    assert not quality.outliers.any()


def test_distributions_weigh_cells_and_not_centers():
    random = np.random.default_rng(0)
    # a tenth of the cells, spread so widely that they take most of the centers
    tight, wide = random.normal(0, 0.01, (1800, 2)), random.normal(6, 0.7, (200, 2))
    cells = np.column_stack([np.vstack([tight, wide]), np.ones(2000)])
    ranges, distributions = marker_distributions(pool_of([cells], centers=100))
    upper = np.linspace(*ranges[0], BINS) > 2.5
    assert distributions[0, 0, upper].sum() == pytest.approx(0.1, abs=0.005)
    assert distributions.sum(axis=2) == pytest.approx(1, abs=1e-5)
