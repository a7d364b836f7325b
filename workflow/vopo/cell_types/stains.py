"""Stains that failed in some samples, whose cells would otherwise be named for lacking the marker.

A sample may lack a marker because it lacks the cells, as after B cells are depleted. After a failed stain the cells
are still there: by their other markers, they are of the kinds that have it in the other samples.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.clustering.kmeans import nearest_center
from vopo.clustering.pool import PooledCenters
from vopo.outcomes.levels import group_positions
from vopo.populations.profiles import center_shares, cross, prototypes

_KINDS = 100
_MOST_CENTERS = 20_000
_UNLIKE = 4  # of the variance within a kind
_FAINT = 0.1  # of the usual share of bright cells
# Chances that a cell has the marker, by its others.
_POSSIBLE = 0.1
_LIKELY = 0.8
_SURE = 0.95
_FEWEST_CELLS = 20
_LEAST_SHARE = 0.01
_HARDLY_ANY = 0.05
_NONE = 0.01


@dataclass(frozen=True)
class Stain:
    """One marker, in the samples where it works."""

    column: int
    threshold: float
    bright: float
    """The mean of the positive cells."""
    usual_share: float
    """Of positive cells in a sample."""
    least_bright_share: float
    """A sample with more bright cells than this is its own positive control."""
    sizes: Vector
    """Of each kind of cell."""
    positive_shares: Vector

    def has_failed(self, values: Vector, counts: Vector, chances: Vector) -> bool:
        """Outright or in part. A tumour that lacks the marker still has some normal cells that show it."""
        enough = max(_FEWEST_CELLS, _LEAST_SHARE * counts.sum())
        is_positive = values > self.threshold
        likely = counts @ (chances >= _LIKELY)
        if likely >= enough and counts @ is_positive < _HARDLY_ANY * likely:
            return True
        # where no other marker tells which cells should have it, only its total absence speaks
        expected = counts @ chances
        if expected >= max(enough, self.usual_share * counts.sum() / 2) and counts @ is_positive < _NONE * expected:
            return True
        sure = counts * (chances >= _SURE)
        is_faint = sure.sum() >= enough and counts @ (values >= self.bright) < _HARDLY_ANY * sure.sum()
        return bool(is_faint and sure @ is_positive < _LIKELY * sure.sum())


@dataclass(frozen=True)
class Controls:
    """The cohort as each sample's positive control."""

    columns: Indices
    kinds: Matrix
    """Kinds of cell x those columns."""
    variance: float
    """Of a marker within a kind."""
    stains: list[Stain]

    @classmethod
    def fit(cls, pool: PooledCenters, columns: list[int], thresholds: Mapping[int, float], *, seed: int) -> Self:
        values = pool.centers[:, columns]
        drawn = slice(None, None, len(values) // _MOST_CENTERS + 1)
        kinds = prototypes(values[drawn], pool.counts[drawn], _KINDS, seed=seed)
        labels = nearest_center(values, kinds)
        variance = np.square(values[drawn] - kinds[labels[drawn]]).mean()
        stains = [_describe(pool, labels, len(kinds), *each) for each in thresholds.items()]
        return cls(np.array(columns), kinds, float(variance), stains)

    @classmethod
    def read(cls, columns: list[int], kinds: list[list[float]], variance: float, stains: list[dict[str, Any]]) -> Self:
        read = [_read_stain(**stain) for stain in stains]
        return cls(np.array(columns, np.intp), np.array(kinds, np.float32), float(variance), read)

    def is_sound(self, markers: int) -> bool:
        return (
            all(column in range(markers) for column in self.columns)
            and self.kinds.shape[1:] == self.columns.shape
            and all(stain.column in self.columns and stain.sizes.sum() > 0 for stain in self.stains)
            and all(stain.sizes.shape == stain.positive_shares.shape == self.kinds.shape[:1] for stain in self.stains)
        )

    def doubts(self, pool: PooledCenters) -> Mask:
        """Centers x markers: where a stain failed, the negative centers that may really have the marker."""
        doubts = np.zeros(pool.centers.shape, bool)
        for rows in group_positions(pool.owners):
            for stain in self.stains:
                values = pool.centers[rows, stain.column]
                if np.average(values >= stain.bright, weights=pool.counts[rows]) < stain.least_bright_share:
                    chances = self._chances(pool.centers[rows], stain)
                    if stain.has_failed(values, pool.counts[rows], np.nan_to_num(chances)):
                        doubts[rows, stain.column] = (values <= stain.threshold) & ~(chances <= _POSSIBLE)
        return doubts

    def _chances(self, centers: Matrix, stain: Stain) -> Vector:
        """That each is positive, by its other markers. NaN for one that is like no cell of the other samples."""
        others = self.columns != stain.column
        held = stain.sizes > 0
        squares = cdist(centers[:, self.columns[others]], self.kinds[held][:, others], "sqeuclidean")
        variances = np.maximum(squares.min(axis=1) / max(others.sum(), 1), self.variance) + 1e-9
        kinds = softmax(np.log(stain.sizes[held]) - squares / (2 * variances[:, None]), axis=1)
        return np.where(variances < _UNLIKE * self.variance, kinds @ stain.positive_shares[held], np.nan)


def _describe(pool: PooledCenters, labels: Indices, kinds: int, column: int, threshold: float) -> Stain:
    values = pool.centers[:, column]
    shares = center_shares(pool)
    is_positive = values > threshold
    bright = np.average(values[is_positive], weights=shares[is_positive])
    bright_shares = np.bincount(pool.owners, shares * (values >= bright))
    # weighted by themselves, so that it holds even where the stain failed in most samples
    least = _FAINT * np.average(bright_shares, weights=bright_shares)
    works = (bright_shares >= least)[pool.owners]
    table = cross(labels, is_positive.astype(np.intp), (kinds, 2), shares * works)
    sizes = table.sum(axis=1)
    return Stain(
        column=column,
        threshold=threshold,
        bright=float(bright),
        usual_share=float(table[:, 1].sum() / sizes.sum()),
        least_bright_share=float(least),
        sizes=sizes,
        positive_shares=table[:, 1] / np.where(sizes, sizes, 1),
    )


def _read_stain(column: int, sizes: list[float], positive_shares: list[float], **levels: float) -> Stain:
    numbers = {name: float(level) for name, level in levels.items()}
    return Stain(int(column), **numbers, sizes=np.array(sizes, float), positive_shares=np.array(positive_shares, float))
