"""One rank test for every design, and the effect size that goes with it.

Subjects are compared with each other by their means, and with themselves where their outcome varies. The two parts
are independent, and add up. In the plain designs this is the rank-sum, signed-rank, Kruskal-Wallis or Spearman test.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.stats import chi2, mannwhitneyu, norm, rankdata, wilcoxon

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.outcomes.levels import number_levels
from vopo.outcomes.linear import TINY, orthonormal, unexplained

_HALVINGS = 22
_MOST_FOR_EXACT = 50


class Shifts(NamedTuple):
    """Each column's effect, with the ends of its interval."""

    estimate: Vector
    low: Vector
    high: Vector


@dataclass(frozen=True)
class RankTest:
    """A unit is the mean of a subject's samples that share an outcome and a row of the nuisance."""

    to_units: sparse.csr_array
    to_subjects: sparse.csr_array
    subjects: Indices
    """Each unit's subject."""
    nuisance_between: Matrix
    """An orthonormal basis, over subjects, of what the nuisance explains."""
    between: Matrix
    """Subjects x terms: the outcome, less what the nuisance explains."""
    within: Matrix
    """Units x terms: the outcome, less what subjects and the nuisance explain."""
    nuisance_within: Matrix
    two_groups: bool

    @classmethod
    def of_groups(cls, groups: Indices, count: int, subjects: Indices, nuisance: Matrix) -> Self:
        """Each group but the first is a term."""
        return cls._of(groups, subjects, nuisance, lambda units: np.eye(count)[units, 1:], two_groups=count == 2)

    @classmethod
    def of_trend(cls, numbers: Vector, subjects: Indices, nuisance: Matrix) -> Self:
        """The one term is the rank of the number."""
        return cls._of(numbers, subjects, nuisance, lambda units: rankdata(units)[:, None] / len(units))

    @classmethod
    def _of(
        cls,
        outcome: Vector,
        subjects: Indices,
        nuisance: Matrix,
        as_terms: Callable[[Vector], Matrix],
        *,
        two_groups: bool = False,
    ) -> Self:
        units = number_levels(zip(subjects, outcome, map(np.ndarray.tobytes, nuisance), strict=True))
        first = np.unique(units, return_index=True)[1]
        owners = number_levels(subjects[first].tolist())
        to_subjects = _averaging(owners)
        terms = as_terms(outcome[first])
        known = nuisance[first]
        departures = terms - (to_subjects @ terms)[owners]
        varies = (to_subjects @ np.abs(departures)).sum(axis=1, keepdims=True)[owners] > TINY
        nuisance_between = orthonormal(to_subjects @ known)
        nuisance_within = orthonormal(varies * (known - (to_subjects @ known)[owners]))
        return cls(
            to_units=_averaging(units),
            to_subjects=to_subjects,
            subjects=owners,
            nuisance_between=nuisance_between,
            between=unexplained(to_subjects @ terms, nuisance_between),
            within=unexplained(departures, nuisance_within),
            nuisance_within=nuisance_within,
            two_groups=two_groups,
        )

    def scores(self, values: Matrix) -> tuple[Matrix, Matrix]:
        """For each column of samples' values: the statistic of each term, and their covariance under the null."""
        units = self.to_units @ values
        means = self.to_subjects @ units
        step = 1 / (len(means) + 1)
        ranks = unexplained(rankdata(np.round(means, 12), axis=0) * step, self.nuisance_between)
        statistic = ranks.T @ self.between
        freedom = max(len(means) - self.nuisance_between.shape[1], 1)
        covariance = np.multiply.outer((ranks**2).sum(axis=0) / freedom, self.between.T @ self.between)

        paired = np.flatnonzero(self.within.any(axis=1))
        if len(paired):
            step = 1 / (len(paired) / 2 + 1)
            sums = self._signed_rank_sums(units[paired] - means[self.subjects[paired]], paired) * step
            statistic += sums.sum(axis=0)
            # the variance comes from each subject's own sum, so more samples of a subject are not more subjects
            # and each column of the nuisance that was fitted within subjects has taken a degree of freedom from it
            comparisons = len(paired) - len(np.unique(self.subjects[paired]))
            shrinkage = max(comparisons - self.nuisance_within.shape[1], 1) / max(comparisons, 1)
            covariance += np.einsum("sci,scj->cij", sums, sums) / shrinkage
        # the continuity correction stops short of 0, to keep the sign
        correction = step / 2 if self.two_groups else 0
        size = np.maximum(np.abs(statistic) - correction, TINY)
        return np.sign(np.round(statistic, 9)) * size, covariance

    def _signed_rank_sums(self, departures: Matrix, paired: Indices) -> Matrix:
        """Subjects x columns x terms. A pair's sum is half the signed rank of its difference."""
        departures = np.round(departures, 12)
        signed_ranks = np.sign(departures) * (rankdata(np.abs(departures), axis=0) + 0.5) / 4
        signed_ranks = unexplained(signed_ranks, self.nuisance_within[paired])
        of_subject = (self.to_subjects[:, paired] > 0).astype(np.float64)
        return np.stack([of_subject @ (signed_ranks * term[:, None]) for term in self.within[paired].T], axis=2)

    def p_values(self, values: Matrix) -> Vector:
        statistic, covariance = self.scores(values)
        squares = np.einsum("ci,cij,cj->c", statistic, _inverses(covariance), statistic)
        freedom = np.linalg.matrix_rank(np.vstack([self.between, self.within]), tol=TINY)
        p_values = np.maximum(chi2.sf(squares, max(freedom, 1)), np.finfo(float).tiny)
        if self.two_groups and freedom and self.to_subjects.shape[0] <= _MOST_FOR_EXACT:
            self._make_exact(p_values, np.round(self.to_units @ values, 12))
        return p_values

    def _make_exact(self, p_values: Vector, units: Matrix) -> None:
        """Plain pairs and plain groups have exact p-values, in the columns without ties."""
        subjects = len(self.between)
        if len(units) == 2 * subjects and self.within.all() and not self.nuisance_within.size:
            changes = np.round(self.to_subjects @ (units * self.within), 12)
            untied = _untied(np.abs(changes)) & changes.all(axis=0)
            if untied.any():
                p_values[untied] = wilcoxon(changes[:, untied], method="exact").pvalue
        elif len(units) == subjects and self.nuisance_between.shape[1] == 1:
            untied = _untied(units)
            second = self.between[:, 0] > 0
            if untied.any():
                columns = units[:, untied]
                p_values[untied] = mannwhitneyu(columns[second], columns[~second], method="exact").pvalue

    def z_scores(self, values: Matrix) -> Vector:
        """For two groups or a trend: positive where values rise with the outcome."""
        statistic, covariance = self.scores(values)
        return statistic[:, 0] / np.sqrt(np.maximum(covariance[:, 0, 0], TINY))

    def shifts(self, values: Matrix, outcome: Vector, *, error: float) -> Shifts:
        """The Hodges-Lehmann slope of each column on the outcome, and its interval.

        They are the slopes whose removal leaves a z-score of 0, or one at the edge of significance. Where most
        values are tied, as for cells that most samples lack, that slope is 0 even if the test finds a difference. It
        is then the slope of the means.
        """
        if not (self.between.any() or self.within.any()):
            return Shifts(*np.full((3, values.shape[1]), np.nan))
        edge = norm.isf(error / 2)
        # the estimate is the middle of the range over which z is 0
        targets = np.repeat([TINY**2, -(TINY**2), edge, -edge], values.shape[1])
        repeated = np.tile(values, 4)
        reach = 8 * np.ptp(repeated, axis=0) / np.ptp(outcome) + TINY
        low = -reach
        high = reach
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            too_low = self.z_scores(repeated - np.outer(outcome, middle)) > targets
            low = np.where(too_low, middle, low)
            high = np.where(too_low, high, middle)
        slopes = np.select([low == -reach, high == reach], [-np.inf, np.inf], np.round((low + high) / 2, 4) + 0.0)
        from_below, from_above, lower, upper = slopes.reshape(4, -1)
        with np.errstate(invalid="ignore"):
            shifts = np.array([(from_below + from_above) / 2, lower, upper])
        tied = (np.round(shifts[0], 3) == 0) & (np.abs(self.z_scores(values)) > edge)
        if tied.any():
            shifts[:, tied] = self._mean_shifts(values[:, tied], outcome, edge)
        return Shifts(*shifts)

    def _mean_shifts(self, values: Matrix, outcome: Vector, edge: float) -> Shifts:
        """By least squares, with the variance from each subject's own residuals."""
        scale = self._contributions(outcome[:, None]).sum()
        estimate = self._contributions(values).sum(axis=0) / scale
        residuals = self._contributions(values - np.outer(outcome, estimate))
        freedom = max(len(residuals) - self.nuisance_between.shape[1] - 1, 1)
        margin = edge * np.sqrt((residuals**2).sum(axis=0) * len(residuals) / freedom) / scale
        return Shifts(estimate, estimate - margin, estimate + margin)

    def _contributions(self, values: Matrix) -> Matrix:
        """Subjects x columns: what each adds to the product of the values with the first term."""
        units = self.to_units @ values
        means = self.to_subjects @ units
        departures = unexplained(units - means[self.subjects], self.nuisance_within)
        within = (self.to_subjects > 0) @ (self.within[:, :1] * departures)
        return self.between[:, :1] * unexplained(means, self.nuisance_between) + within


def spearman(outcome: Vector, values: Matrix, nuisance: Matrix) -> Vector:
    """Each column's partial rank correlation with the outcome; 0 for one that is constant."""
    basis = orthonormal(nuisance)
    return _standard_ranks(outcome[:, None], basis)[:, 0] @ _standard_ranks(values, basis)


def _standard_ranks(values: Matrix, basis: Matrix) -> Matrix:
    left = unexplained(rankdata(values, axis=0), basis)
    return left / np.maximum(np.linalg.norm(left, axis=0), TINY)


def _inverses(covariances: Matrix) -> Matrix:
    return np.linalg.pinv(covariances, TINY, hermitian=True)


def _untied(values: Matrix) -> Mask:
    return np.count_nonzero(np.diff(np.sort(values, axis=0), axis=0) == 0, axis=0) == 0


def _averaging(levels: Indices) -> sparse.csr_array:
    return sparse.csr_array((1 / np.bincount(levels)[levels], (levels, np.arange(len(levels)))))
