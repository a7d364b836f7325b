"""The five classifiers of Normolle et al., each tuned by cross-validation within its training samples."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit, logit

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.learners.forest import Forest, grow_forest
from vopo.learners.penalised import logistic_path, penalty_grid

DLDA_SIZES = (2, 3, 5, 7, 10, 15, 20, 30, 50)
FOREST_SIZES = (2, 4, 8, 16, 32)
TREES = 500
TUNING_TREES = 50


@dataclass(frozen=True)
class Training:
    """Distinct samples, how many copies of each a resample holds, and each one's inner fold."""

    features: Matrix
    targets: Indices
    copies: Indices
    folds: Indices

    def rows(self, chosen: Mask) -> "Training":
        return Training(self.features[chosen], self.targets[chosen], self.copies[chosen], self.folds[chosen])

    def inner_splits(self) -> Iterator[tuple["Training", "Training"]]:
        """Each fold beside the rest, unless the rest lacks a class."""
        for fold in np.unique(self.folds):
            rest = self.rows(self.folds != fold)
            if len(np.unique(rest.targets)) == 2:
                yield rest, self.rows(self.folds == fold)


@dataclass(frozen=True)
class Fit:
    probability: Callable[[Matrix], Vector]
    coefficients: Vector
    """0 for a variable that was not chosen. The forest's are importances, signed by the difference of class means."""


def fit_penalised(training: Training, random: np.random.Generator, *, l1_ratio: float) -> Fit:
    penalties = penalty_grid(training.features, training.targets, training.copies, l1_ratio)

    def path(part: Training) -> tuple[Matrix, Vector]:
        return logistic_path(part.features, part.targets, part.copies, penalties, l1_ratio=l1_ratio)

    def candidates(part: Training, features: Matrix) -> Matrix:
        coefficients, intercepts = path(part)
        return expit(features @ coefficients.T + intercepts)

    best = _tune(training, candidates)
    coefficients, intercepts = path(training)
    return _linear(coefficients[best], intercepts[best])


def fit_forest(training: Training, random: np.random.Generator) -> Fit:
    """A forest on the variables that matter most to a forest on all of them."""

    def grow(part: Training, variables: Indices, trees: int) -> Forest:
        rows = np.repeat(np.arange(len(part.targets)), part.copies)
        features = part.features[np.ix_(rows, variables)]
        return grow_forest(features, np.eye(2)[part.targets[rows]], trees=trees, seed=int(random.integers(2**31)))

    def importances(part: Training, trees: int) -> Vector:
        everything = np.arange(part.features.shape[1])
        return grow(part, everything, trees).importances(len(everything))

    def candidates(part: Training, features: Matrix) -> Matrix:
        ranking = _best_first(importances(part, 2 * TUNING_TREES))
        tops = [ranking[:size] for size in FOREST_SIZES]
        return np.column_stack([grow(part, top, TUNING_TREES).predict(features[:, top])[:, 1] for top in tops])

    importance = importances(training, TREES)
    chosen = _best_first(importance)[: FOREST_SIZES[_tune(training, candidates)]]
    chosen = chosen[: max(np.count_nonzero(importance), 1)]
    forest = grow(training, chosen, TREES)
    signed = np.copysign(importance, discriminants(training).slopes)
    return Fit(lambda features: forest.predict(features[:, chosen])[:, 1], _only(chosen, signed))


def fit_dlda(training: Training, random: np.random.Generator) -> Fit:
    """Diagonal linear discriminant analysis on the variables with the largest t statistics."""
    sizes = np.minimum(DLDA_SIZES, training.features.shape[1])

    def candidates(part: Training, features: Matrix) -> Matrix:
        each = discriminants(part)
        return expit(each.prior + each.evidence(features)[:, each.ranking].cumsum(axis=1)[:, sizes - 1])

    each = discriminants(training)
    return each.combined(each.ranking[: sizes[_tune(training, candidates)]])


def fit_best_single(training: Training, random: np.random.Generator) -> Fit:
    """The one variable whose own linear discriminant cross-validates best."""
    whole = discriminants(training)

    def candidates(part: Training, features: Matrix) -> Matrix:
        each = discriminants(part)
        return expit(each.prior + each.evidence(features))[:, whole.ranking]  # this order only breaks ties

    return whole.combined(whole.ranking[[_tune(training, candidates)]])


FITTERS: dict[str, Callable[[Training, np.random.Generator], Fit]] = {
    "elastic_net": partial(fit_penalised, l1_ratio=0.5),
    "lasso": partial(fit_penalised, l1_ratio=1.0),
    "forest": fit_forest,
    "dlda": fit_dlda,
    "best_single": fit_best_single,
}


@dataclass(frozen=True)
class Discriminants:
    """Each variable's log likelihood ratio, for two normal classes with one variance."""

    slopes: Vector
    midpoints: Vector
    ranking: Indices
    prior: float

    def evidence(self, features: Matrix) -> Matrix:
        return (features - self.midpoints) * self.slopes

    def combined(self, chosen: Indices) -> Fit:
        slopes = _only(chosen, self.slopes)
        return _linear(slopes, self.prior - slopes @ self.midpoints)


def discriminants(training: Training) -> Discriminants:
    membership = training.copies * (training.targets == np.array([[0], [1]]))
    sizes = membership.sum(axis=1)
    means = membership @ training.features / sizes[:, None]
    squares = training.copies @ (training.features - means[training.targets]) ** 2
    # The floor keeps a variable finite that is constant within each class.
    variances = np.maximum(squares / max(sizes.sum() - 2, 1), 1e-4)
    slopes = (means[1] - means[0]) / variances
    return Discriminants(slopes, means.mean(axis=0), _best_first(slopes**2 * variances), logit(sizes[1] / sizes.sum()))


def _tune(training: Training, candidates: Callable[[Training, Matrix], Matrix]) -> int:
    """The candidate with the least cross-validated Brier score; of near equals, the first and so the simplest."""
    losses = (
        tested.copies @ (candidates(rest, tested.features) - tested.targets[:, None]) ** 2
        for rest, tested in training.inner_splits()
    )
    return int(np.argmin(np.round(sum(losses), 3)))


def _linear(coefficients: Vector, intercept: float) -> Fit:
    return Fit(lambda features: expit(features @ coefficients + intercept), coefficients)


def _best_first(merits: Vector) -> Indices:
    return np.argsort(-merits, kind="stable")


def _only(chosen: Indices, coefficients: Vector) -> Vector:
    return np.where(np.isin(np.arange(len(coefficients)), chosen), coefficients, 0)
