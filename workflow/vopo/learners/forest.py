"""A random forest (Breiman 2001) for few samples and many features, where a general library's overhead is the cost."""

from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Matrix, Vector, random_stream
from vopo.learners.trees import LEAF, grow_trees, sum_leaves


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees, one tree after another. `roots` has an entry per tree, the other arrays one per node."""

    roots: Indices
    feature: Indices  # LEAF at a leaf
    left: Indices  # the child for values up to the threshold; the other child is the next node
    threshold: Vector
    gain: Vector  # the split's decrease in impurity
    value: Matrix  # each class's share of the node, or its mean target

    def predict(self, features: Matrix) -> Matrix:
        """Samples x classes of probabilities, or one column for regression."""
        values = _finite_matrix(np.transpose(features))
        if len(values) <= self.feature.max():
            raise ValueError(f"The forest was grown on more than these {len(values)} features.")
        return sum_leaves(self.roots, self.feature, self.left, self.threshold, self.value, values) / len(self.roots)

    def importances(self, n_features: int) -> Vector:
        """Each feature's share of a tree's decrease in impurity, averaged over the trees; all 0 if there was none."""
        splits = np.flatnonzero(self.gain > 0)
        tree = np.searchsorted(self.roots, splits, side="right")
        shares = self.gain[splits] / np.bincount(tree, self.gain[splits])[tree]
        return np.bincount(self.feature[splits], shares, n_features) / (shares.sum() or 1.0)

    def is_sound(self, n_features: int) -> bool:
        """Whether arrays from an untrusted file are a forest in which every path stays in bounds and ends."""
        integers, reals = (self.roots, self.feature, self.left), (self.threshold, self.gain, self.value)
        if not (
            all(isinstance(array, np.ndarray) and array.size > 0 for array in integers + reals)
            and all(array.dtype == np.int32 for array in integers)
            and all(array.dtype == np.float64 and np.isfinite(array).all() for array in reals)
            and (self.roots.ndim, self.value.ndim) == (1, 2)
            and self.feature.shape == self.left.shape == self.threshold.shape == self.gain.shape == self.value.shape[:1]
        ):
            return False
        nodes, splits = len(self.feature), np.flatnonzero(self.feature != LEAF)
        return bool(
            np.all((self.roots >= 0) & (self.roots < nodes))
            and np.all((self.feature >= LEAF) & (self.feature < n_features))
            and np.all((self.left[splits] > splits) & (self.left[splits] < nodes - 1))
            and not self.gain[self.feature == LEAF].any()
        )


def grow_forest(features: Matrix, targets: Vector, *, classes: int, trees: int, seed: int) -> Forest:
    """Grow full trees on bootstrap samples. Targets are class numbers from 0, or quantities if `classes` is 0."""
    values, targets = _finite_matrix(np.transpose(features)), np.asarray(targets, np.float64)
    if values.size == 0 or trees < 1 or targets.shape != values.shape[1:]:
        raise ValueError("A forest needs a tree, a feature, a sample, and one target for each sample.")
    outputs = _finite_matrix(targets == np.arange(classes)[:, None] if classes else targets[None])
    if classes and outputs.sum() != len(targets):
        raise ValueError(f"Targets must be class numbers from 0 to {classes - 1}.")

    random = random_stream(seed, "forest")
    return Forest(*grow_trees(values, outputs, _draw_bags(trees, len(targets), random), random))


def _draw_bags(trees: int, samples: int, random: np.random.Generator) -> Matrix:
    """How often each tree draws each sample."""
    draws = random.integers(samples, size=(trees, samples)) + samples * np.arange(trees)[:, None]
    return np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(np.float64)


def _finite_matrix(values: Matrix) -> Matrix:
    matrix = np.require(values, np.float64, ["C", "W", "E"])  # one layout, so that each kernel is compiled once
    if matrix.ndim != 2 or not np.isfinite(matrix).all():
        raise ValueError("A forest takes a matrix of samples x features, and only finite numbers.")
    return matrix
