"""One rank test for every design, and the effect size that goes with it.

Subjects are compared with each other by their means, and with themselves where their outcome varies. The two parts
are independent, and add up. In the plain designs this is the rank-sum, signed-rank, Kruskal-Wallis or Spearman test.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.stats import chi2, mannwhitneyu, norm, rankdata, wilcoxon

from vopo.arrays import Indices, Matrix, Vector
from vopo.outcomes.outcomes import Outcomes, number_levels

_TINY = 1e-9
_HALVINGS = 22
_MOST_FOR_EXACT = 50


@dataclass(frozen=True)
class RankTest:
    """A unit is the mean of a subject's samples that share an outcome and a batch."""

    to_units: sparse.csr_array
    to_subjects: sparse.csr_array
    subjects: Indices
    """Each unit's subject."""
    batches_between: Matrix
    """An orthonormal basis, over subjects, of what batches explain."""
    between: Matrix
    """Subjects x terms: the outcome, less what batches explain."""
    within: Matrix
    """Units x terms: the outcome, less what subjects and batches explain."""
    batches_within: Matrix
    two_classes: bool

    @classmethod
    def of(cls, outcomes: Outcomes, batches: Indices) -> Self:
        units = number_levels(list(zip(outcomes.subjects, outcomes.values, batches, strict=True)))
        first = np.unique(units, return_index=True)[1]
        subjects, values = number_levels(outcomes.subjects[first].tolist()), outcomes.values[first]
        terms = np.eye(outcomes.classes)[values, 1:] if outcomes.classes else rankdata(values)[:, None] / len(values)
        to_subjects, in_batch = _averaging(subjects), np.eye(batches.max() + 1)[batches[first]]
        departures = terms - (to_subjects @ terms)[subjects]
        varies = (to_subjects @ np.abs(departures)).sum(axis=1, keepdims=True)[subjects] > _TINY
        batches_between = _basis(to_subjects @ in_batch)
        batches_within = _basis(varies * (in_batch - (to_subjects @ in_batch)[subjects]))
        between = _less(to_subjects @ terms, batches_between)
        within = _less(departures, batches_within)
        two_classes = outcomes.classes == 2
        return cls(
            _averaging(units), to_subjects, subjects, batches_between, between, within, batches_within, two_classes
        )

    def scores(self, values: Matrix) -> tuple[Matrix, Matrix]:
        """For each column of samples' values: the statistic of each term, and their covariance under the null."""
        units = self.to_units @ values
        means = self.to_subjects @ units
        step = 1 / (len(means) + 1)
        ranks = _less(rankdata(np.round(means, 12), axis=0) * step, self.batches_between)
        statistic = ranks.T @ self.between
        freedom = max(len(means) - self.batches_between.shape[1], 1)
        covariance = np.multiply.outer((ranks**2).sum(axis=0) / freedom, self.between.T @ self.between)

        paired = np.flatnonzero(self.within.any(axis=1))
        if len(paired):
            step = 1 / (len(paired) / 2 + 1)
            sums = self._signed_rank_sums(units[paired] - means[self.subjects[paired]], paired) * step
            statistic += sums.sum(axis=0)
            # the variance comes from each subject's own sum, so more samples of a subject are not more subjects
            covariance += np.einsum("sci,scj->cij", sums, sums)
        # the continuity correction stops short of 0, to keep the sign
        size = np.maximum(np.abs(statistic) - self.two_classes * step / 2, _TINY)
        return np.sign(np.round(statistic, 9)) * size, covariance

    def _signed_rank_sums(self, departures: Matrix, paired: Indices) -> Matrix:
        """Subjects x columns x terms. A pair's sum is half the signed rank of its difference."""
        departures = np.round(departures, 12)
        signed = _less(
            np.sign(departures) * (rankdata(np.abs(departures), axis=0) + 0.5) / 4, self.batches_within[paired]
        )
        of_subject = (self.to_subjects[:, paired] > 0).astype(np.float64)
        return np.stack([of_subject @ (signed * term[:, None]) for term in self.within[paired].T], axis=2)

    def p_values(self, values: Matrix) -> Vector:
        statistic, covariance = self.scores(values)
        squares = np.einsum("ci,cij,cj->c", statistic, np.linalg.pinv(covariance, _TINY, hermitian=True), statistic)
        freedom = np.linalg.matrix_rank(np.vstack([self.between, self.within]), tol=_TINY)
        p_values = np.maximum(chi2.sf(squares, max(freedom, 1)), np.finfo(float).tiny)
        if self.two_classes and freedom and self.to_subjects.shape[0] <= _MOST_FOR_EXACT:
            self._make_exact(p_values, np.round(self.to_units @ values, 12))
        return p_values

    def _make_exact(self, p_values: Vector, units: Matrix) -> None:
        """Plain pairs and plain groups have exact p-values, in the columns without ties."""
        if len(units) == 2 * len(self.between) and self.within.all() and not self.batches_within.size:
            changes = np.round(self.to_subjects @ (units * self.within), 12)
            if (untied := _untied(np.abs(changes)) & changes.all(axis=0)).any():
                p_values[untied] = wilcoxon(changes[:, untied], method="exact").pvalue
        elif (
            len(units) == len(self.between) and self.batches_between.shape[1] == 1 and (untied := _untied(units)).any()
        ):
            second = self.between[:, 0] > 0
            p_values[untied] = mannwhitneyu(units[second][:, untied], units[~second][:, untied], method="exact").pvalue

    def z_scores(self, values: Matrix) -> Vector:
        """For two classes or a quantity: positive where values rise with the outcome."""
        statistic, covariance = self.scores(values)
        return statistic[:, 0] / np.sqrt(np.maximum(covariance[:, 0, 0], _TINY))

    def shifts(self, values: Matrix, outcome: Vector, *, error: float) -> Matrix:
        """The Hodges-Lehmann slope of each column on the outcome, then the ends of its interval.

        They are the slopes whose removal leaves a z-score of 0, or one at the edge of significance.
        """
        if not (self.between.any() or self.within.any()):
            return np.full((3, values.shape[1]), np.nan)
        edge = norm.isf(error / 2)
        # the estimate is the middle of the range over which z is 0
        targets = np.repeat([_TINY**2, -(_TINY**2), edge, -edge], values.shape[1])
        repeated = np.tile(values, 4)
        reach = 8 * np.ptp(repeated, axis=0) / np.ptp(outcome) + _TINY
        low, high = -reach, reach
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            too_low = self.z_scores(repeated - np.outer(outcome, middle)) > targets
            low, high = np.where(too_low, middle, low), np.where(too_low, high, middle)
        slopes = np.select([low == -reach, high == reach], [-np.inf, np.inf], np.round((low + high) / 2, 4) + 0.0)
        from_below, from_above, lower, upper = slopes.reshape(4, -1)
        with np.errstate(invalid="ignore"):
            return np.stack([(from_below + from_above) / 2, lower, upper])


def _untied(values: Matrix) -> Vector:
    return np.count_nonzero(np.diff(np.sort(values, axis=0), axis=0) == 0, axis=0) == 0


def _averaging(levels: Indices) -> sparse.csr_array:
    return sparse.csr_array((1 / np.bincount(levels)[levels], (levels, np.arange(len(levels)))))


def _basis(columns: Matrix) -> Matrix:
    vectors, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, lengths > _TINY]


def _less(values: Matrix, basis: Matrix) -> Matrix:
    """What the basis leaves unexplained, with rounding error set to 0."""
    left = values - basis @ (basis.T @ values)
    return np.where(np.abs(left) > _TINY, left, 0)
