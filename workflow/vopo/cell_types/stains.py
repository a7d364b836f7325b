"""Stains that failed in some samples, whose cells would otherwise be named for lacking the marker, or for having it.

A sample may lack a marker because it lacks the cells, as after B cells are depleted. After a failed stain the cells
are still there: by their other markers, they are of the kinds that have it in the other samples.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.clustering.kmeans import nearest_center
from vopo.clustering.pool import PooledCenters
from vopo.outcomes.levels import group_positions
from vopo.populations.profiles import FEWEST_CELLS, center_shares, cross, prototypes

_SIDES = np.array([1, -1])
_FEWEST_CONTROLS = 0.1  # of the samples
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
    side: int
    """1, or -1 to look for a raised background in the same way: the values are negated, so the negative cells count."""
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
        stains = [stain for each in thresholds.items() for stain in _describe(pool, labels, len(kinds), *each)]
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
        """Centers x markers: where a stain failed, the centers that may belong on the other side of its threshold."""
        doubts = np.zeros(pool.centers.shape, bool)
        for rows in group_positions(pool.owners):
            for stain in self.stains:
                values = stain.side * pool.centers[rows, stain.column]
                if np.average(values >= stain.bright, weights=pool.counts[rows]) < stain.least_bright_share:
                    chances = self._chances(pool.centers[rows], stain)
                    if stain.has_failed(values, pool.counts[rows], np.nan_to_num(chances)):
                        doubts[rows, stain.column] |= (values <= stain.threshold) & ~(chances <= _POSSIBLE)
        return doubts

    def _chances(self, centers: Matrix, stain: Stain) -> Vector:
        """That each is positive, by its other markers. NaN for one that is like no cell of the other samples."""
        others = self.columns != stain.column
        held = stain.sizes > 0
        squares = cdist(centers[:, self.columns[others]], self.kinds[held][:, others], "sqeuclidean")
        variances = np.maximum(squares.min(axis=1) / max(others.sum(), 1), self.variance) + 1e-9
        kinds = softmax(np.log(stain.sizes[held]) - squares / (2 * variances[:, None]), axis=1)
        return np.where(variances < _UNLIKE * self.variance, kinds @ stain.positive_shares[held], np.nan)


def _describe(pool: PooledCenters, labels: Indices, kinds: int, column: int, threshold: float) -> Iterator[Stain]:
    """For each side, in the samples that have cells well out on both."""
    shares = center_shares(pool)
    values = np.outer(_SIDES, pool.centers[:, column])
    is_positive = values > _SIDES[:, None] * threshold
    if is_positive.sum(axis=1).min() < FEWEST_CELLS:
        return
    bright = np.average(values, axis=1, weights=shares * is_positive)
    bright_shares = np.column_stack([np.bincount(pool.owners, shares * each) for each in values >= bright[:, None]])
    least = _least_bright_shares(bright_shares)
    works = (bright_shares >= least)[pool.owners].all(axis=1)
    for at, side in enumerate(_SIDES.tolist() if works.any() else []):
        table = cross(labels, is_positive[at].astype(np.intp), (kinds, 2), shares * works)
        sizes = table.sum(axis=1)
        yield Stain(
            column=column,
            side=side,
            threshold=side * threshold,
            bright=float(bright[at]),
            usual_share=float(table[:, 1].sum() / sizes.sum()),
            least_bright_share=float(least[at]),
            sizes=sizes,
            positive_shares=table[:, 1] / np.where(sizes, sizes, 1),
        )


def _least_bright_shares(shares: Matrix) -> Vector:
    """From samples x sides. Those that show both sides set the standard, even as a minority, unless they are a few."""
    least = _FAINT * np.average(shares, axis=0, weights=shares.prod(axis=1) + 1e-12)
    are_enough = (shares >= least).all(axis=1).sum() >= max(2, _FEWEST_CONTROLS * len(shares))
    return least if are_enough else _FAINT * np.median(shares, axis=0)


def _read_stain(column: int, side: int, sizes: list[float], positive_shares: list[float], **levels: float) -> Stain:
    numbers = {name: float(level) for name, level in levels.items()}
    return Stain(
        int(column),
        int(side),
        **numbers,
        sizes=np.array(sizes, float),
        positive_shares=np.array(positive_shares, float),
    )
