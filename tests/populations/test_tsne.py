import numpy as np
import pytest
from openTSNE import TSNE
from scipy.spatial.distance import cdist
from scipy.stats import entropy
from sklearn.manifold import trustworthiness

from vopo.clustering.neighbours import nearest_neighbours
from vopo.populations.atlas import embed
from vopo.populations.tsne import _conditional_affinities, attraction, joint_affinities, repulsion


def blobs(cells, markers):
    random = np.random.default_rng(0)
    centers = random.normal(size=(6, markers)) * 3
    return (centers[random.integers(6, size=cells)] + random.normal(size=(cells, markers))).astype(np.float32)


def offsets_and_similarities(places):
    offsets = places[:, None].astype(float) - places
    return offsets, 1 / (1 + (offsets**2).sum(axis=2))


@pytest.mark.parametrize("width", [1e-3, 0.09, 0.11, 3, 30, 100])
def test_the_grid_gives_the_repulsion_of_all_pairs(width):
    places = blobs(1500, 2)
    places *= width / np.ptp(places)
    offsets, similarities = offsets_and_similarities(places)
    exact = (similarities[..., None] ** 2 * offsets).sum(axis=1) / (similarities.sum() - len(places))
    assert np.linalg.norm(repulsion(places) - exact) < 0.15 * np.linalg.norm(exact)


def test_attraction_is_its_formula():
    affinities = joint_affinities(*nearest_neighbours(blobs(300, 5), 60, seed=0))
    places = blobs(300, 2)
    offsets, similarities = offsets_and_similarities(places)
    exact = ((affinities.toarray() * similarities)[..., None] * offsets).sum(axis=1)
    np.testing.assert_allclose(attraction(places, affinities), exact, atol=1e-8)


def test_affinities_have_the_perplexity_at_any_scale_and_leave_no_cell_alone():
    neighbours, distances = nearest_neighbours(blobs(300, 5), 60, seed=0)
    for scale in (1e-12, 1, 1e12):
        conditional = _conditional_affinities(distances * scale, perplexity=20)
        np.testing.assert_allclose(np.exp(entropy(conditional, axis=1)), 20, rtol=0.01)
    joint = joint_affinities(neighbours, distances).toarray()
    assert np.array_equal(joint, joint.T)
    assert joint.sum() == pytest.approx(1, rel=1e-5)
    assert joint.any(axis=1).all()


def test_the_map_is_as_trustworthy_as_opentsnes():
    peer = TSNE(perplexity=20, early_exaggeration_iter=100, n_iter=300, negative_gradient_method="bh", random_state=0)
    values = blobs(600, 8)
    ours = trustworthiness(values, embed(values, method="tsne", seed=0))
    assert ours > trustworthiness(values, np.asarray(peer.fit(values))) - 0.005
    assert ours > trustworthiness(values, embed(values, method="pca", seed=0)) + 0.02


def test_a_mass_of_equal_cells_and_a_far_outlier_get_a_map():
    values = np.concatenate([np.zeros((3500, 4), np.float32), blobs(300, 4), np.full((1, 4), 1e9, np.float32)])
    places = embed(values, method="tsne", seed=0)
    assert np.ptp(places) < 500
    assert np.mean(cdist(places[3500:-1], places).argsort(axis=1)[:, 1] >= 3500) > 0.95
