"""A random forest (Breiman 2001) for few samples and many features, where a general library's overhead is the cost."""

from dataclasses import dataclass
from functools import lru_cache
from math import isqrt
from typing import TYPE_CHECKING

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.learners.base import Learner, SplitPredictor, SplitTrial, StorablePredictor, Trial
from vopo.outcomes.base import Outcomes

if TYPE_CHECKING:
    from vopo.learners.trees import Draws, SortedFeatures

_SPLITS_THAT_RECUR = 20
"""Every permutation grows its forests from the same seeds, so their draws are kept."""


@dataclass(frozen=True)
class Forest(StorablePredictor):
    """The nodes of all trees, one tree after another. `roots` has an entry per tree, the other arrays one per node."""

    roots: Indices
    feature: Indices  # LEAF at a leaf
    left: Indices  # the child for values up to the threshold; the other child is the next node
    threshold: Vector
    gain: Vector  # the split's decrease in impurity
    value: Matrix  # the node's mean targets

    kind = "forest"

    @property
    def outputs(self) -> int:
        return self.value.shape[1]

    def predict(self, features: Matrix) -> Matrix:
        """Samples x outputs: the mean of the leaves that each sample reaches."""
        from vopo.learners.trees import mean_leaves

        by_feature = _finite_matrix(np.transpose(features))
        if len(by_feature) <= self.feature.max():
            raise ValueError(f"The forest was grown on more than these {len(by_feature)} features.")
        return mean_leaves(self, by_feature, np.arange(len(features)))

    def importances(self, n_features: int) -> Vector:
        """Each feature's share of a tree's decrease in impurity, averaged over the trees; all 0 if there was none."""
        splits = np.flatnonzero(self.gain > 0)
        tree = np.searchsorted(self.roots, splits, side="right")
        shares = self.gain[splits] / np.bincount(tree, self.gain[splits])[tree]
        return np.bincount(self.feature[splits], shares, n_features) / (shares.sum() or 1.0)

    def is_sound(self, n_features: int) -> bool:
        """Whether arrays from an untrusted file are a forest in which every path stays in bounds and ends."""
        from vopo.learners.trees import LEAF

        integers = (self.roots, self.feature, self.left)
        reals = (self.threshold, self.gain, self.value)
        if not (
            all(isinstance(array, np.ndarray) and array.size > 0 for array in integers + reals)
            and all(array.dtype == np.int32 for array in integers)
            and all(array.dtype == np.float64 and np.isfinite(array).all() for array in reals)
            and (self.roots.ndim, self.value.ndim) == (1, 2)
            and self.feature.shape == self.left.shape == self.threshold.shape == self.gain.shape == self.value.shape[:1]
        ):
            return False
        nodes = len(self.feature)
        splits = np.flatnonzero(self.feature != LEAF)
        return bool(
            np.all((self.roots >= 0) & (self.roots < nodes))
            and np.all((self.feature >= LEAF) & (self.feature < n_features))
            and np.all((self.left[splits] > splits) & (self.left[splits] < nodes - 1))
            and not self.gain[self.feature == LEAF].any()
        )


@dataclass(frozen=True)
class ForestLearner(Learner):
    trees: int
    as_in_r: bool = False
    """Whether a regression has the defaults of R's randomForest: p/3 candidates, and no split of 5 draws or fewer."""

    needs_scaling = False  # a forest depends on the order of values, which scaling keeps
    is_timid = True
    storable = (Forest,)

    def describe(self) -> str:
        return f"a random forest of {self.trees:,} trees" + (", with the defaults of R" if self.as_in_r else "")

    def fit(self, features: Matrix, outcomes: Outcomes, seed: int) -> Forest:
        return grow_forest(features, outcomes.targets(), trees=self.trees, seed=seed, as_in_r=self.as_in_r)

    def shortcut(self, features: Matrix) -> SplitPredictor:
        """Sorting the features takes longer than growing a small forest, so all splits share one sort."""
        from vopo.learners.trees import draw_for_trees, mean_leaves

        ordered = _sorted(features)
        draw = lru_cache(_SPLITS_THAT_RECUR)(draw_for_trees)

        def predict_split(training: Mask, outcomes: Outcomes, seed: int) -> Matrix:
            draws = draw(self.trees, len(outcomes), seed)
            forest = _grow(ordered, np.flatnonzero(training), outcomes.targets(), draws, self.as_in_r)
            return mean_leaves(forest, ordered.values, np.flatnonzero(~training))

        return predict_split

    def fit_with_unseen(self, features: Matrix, outcomes: Outcomes, seed: int) -> tuple[Forest, Matrix]:
        return self._grow_by_subject(_sorted(features), np.arange(len(features)), outcomes, seed)

    def trial_shortcut(self, features: Matrix) -> SplitTrial:
        from vopo.learners.trees import mean_leaves

        ordered = _sorted(features)

        def try_split(training: Mask, outcomes: Outcomes, seed: int) -> Trial:
            forest, unseen = self._grow_by_subject(ordered, np.flatnonzero(training), outcomes, seed)
            return Trial(mean_leaves(forest, ordered.values, np.flatnonzero(~training)), unseen)

        return try_split

    def _grow_by_subject(
        self, features: "SortedFeatures", rows: Indices, outcomes: Outcomes, seed: int
    ) -> tuple[Forest, Matrix]:
        """Trees draw whole subjects, so that those which did not draw a sample know nothing of its subject."""
        from vopo.learners.trees import draw_for_trees, out_of_bag_departures

        targets = outcomes.targets()
        of_subjects = draw_for_trees(self.trees, outcomes.subjects.max() + 1, seed)
        bags = of_subjects.bags.take(outcomes.subjects, axis=1)
        forest = _grow(features, rows, targets, of_subjects._replace(bags=bags), self.as_in_r)
        return forest, targets.mean(axis=0) + out_of_bag_departures(forest, features.values, rows, bags)


def grow_forest(features: Matrix, targets: Matrix, *, trees: int, seed: int, as_in_r: bool = False) -> Forest:
    """Grow full trees on bootstrap samples. `targets` has a column of 0 and 1 per class, or one of quantities."""
    from vopo.learners.trees import draw_for_trees

    ordered = _sorted(features)
    targets = _finite_matrix(targets)
    if ordered.values.size == 0 or targets.size == 0 or trees < 1 or len(targets) != len(features):
        raise ValueError("A forest needs a tree, a feature, a sample, and one target for each sample.")
    if targets.shape[1] > 1 and not (np.isin(targets, [0, 1]).all() and (targets.sum(axis=1) == 1).all()):
        raise ValueError("Of several targets, each sample must have a 1 for its class and 0 for the others.")
    return _grow(ordered, np.arange(len(targets)), targets, draw_for_trees(trees, len(targets), seed), as_in_r)


def _grow(features: "SortedFeatures", rows: Indices, targets: Matrix, draws: "Draws", as_in_r: bool) -> Forest:
    from vopo.learners.trees import grow_trees_on

    if as_in_r and targets.shape[1] == 1:
        limits = {"candidates": max(len(features.values) // 3, 1), "largest_leaf": 5}
    else:
        limits = {"candidates": isqrt(len(features.values)), "largest_leaf": 1}
    return Forest(*grow_trees_on(features, rows, targets.T, draws, **limits))


def _sorted(features: Matrix) -> "SortedFeatures":
    from vopo.learners.trees import sort_features

    return sort_features(_finite_matrix(np.transpose(features)))


def _finite_matrix(values: Matrix) -> Matrix:
    matrix = np.require(values, np.float64, ["C", "W", "E"])  # one layout, so that each kernel is compiled once
    if matrix.ndim != 2 or not np.isfinite(matrix).all():
        raise ValueError("A forest takes matrices of samples x features and of targets, and only finite numbers.")
    return matrix
