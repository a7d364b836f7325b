"""How far a sample lies from the training cohort."""

from dataclasses import dataclass, field
from itertools import compress
from typing import Self

import numpy as np

from vopo.arrays import Indices, Matrix, Vector
from vopo.clustering.centers import SampleCenters
from vopo.clustering.kmeans import nearest_center
from vopo.clustering.pool import Pool, pool_centers
from vopo.features.gaps import column_medians
from vopo.features.recipe import Recipe

DEVIATIONS = 5
_SAMPLES_PER_STRAY = 20
_FEWEST_TO_TELL_A_STRAY = 10
_FEW_CELLS = 50
_FARTHEST = 20
_MOST_NAMED = 3
_TINY = 1e-12


@dataclass(frozen=True)
class Novelty:
    distance: float
    """Of cells from their metaclusters, or of a table's row from the mean row. A typical training sample has 1."""
    unusual: list[str]
    """The measures that are outside the cohort's range."""

    def with_baseline(self, baseline: Self) -> Self:
        """A change is no more to be trusted than either end. The distance stays the sample's own."""
        unusual = [*self.unusual, *(f"{name} at baseline" for name in baseline.unusual)]
        return type(self)(self.distance, unusual)


@dataclass(frozen=True)
class CohortRange:
    """Of each measure: the distance of cells from their metaclusters, then each marker's mean."""

    typical: Vector
    tolerance: Vector
    fewest_cells: int = 0
    """With fewer, rare metaclusters are empty as they never were in training."""
    least_deviations: list[float] = field(default_factory=list)
    """Between a sample's cells, by marker. A failed stain leaves less, though its mean may be like some donor's."""

    def judge(self, sample: SampleCenters, recipe: Recipe) -> Novelty:
        pool = pool_centers([sample])
        measures = _measure_samples(pool, recipe)[0]
        excess = (measures - self.typical) / self.tolerance
        excess[1:] = np.abs(excess[1:])  # but lying closer to the metaclusters is never outside
        unusual = [name for name, size in zip(["distance", *recipe.markers], excess, strict=True) if size > 1]
        if sample.counts.sum() < self.fewest_cells:
            unusual.append("few cells")
        elif self.least_deviations:
            flat = compress(recipe.markers, _deviations(pool)[0] < self.least_deviations)
            unusual += [marker for marker in flat if marker not in unusual]
        return Novelty(float(measures[0] / max(self.typical[0], 1e-6)), unusual)


def find_range(pool: Pool, rows: Indices, recipe: Recipe) -> CohortRange:
    """Of these samples of the pool."""
    smallest = int(np.bincount(pool.owners, pool.counts)[rows].min())
    fewest_cells = max(min(smallest, _FEW_CELLS), smallest // 10)
    deviations = _deviations(pool)[rows]
    low = np.quantile(deviations, 1 / _SAMPLES_PER_STRAY, axis=0)
    # a channel that is nearly empty in some of the cohort may be wholly so in a sound sample
    least_deviations = np.where(low > np.median(deviations) / 2, low / 2, 0).tolist()
    return CohortRange(*_range_of(_measure_samples(pool, recipe)[rows]), fewest_cells, least_deviations)


@dataclass(frozen=True)
class TableRange:
    """A row is judged as a whole: among hundreds of skewed variables, every sample is extreme in one."""

    unit: Vector
    """Each variable's usual size. Above that it is compared by ratio, and below by difference."""
    mean: Vector
    deviation: Vector
    """NaN for a variable that was constant."""
    typical: Vector
    tolerance: Vector
    """Like `typical`, it has one entry, for the distance."""

    @classmethod
    def of(cls, values: Matrix) -> Self:
        unit = column_medians(np.where(values == 0, np.nan, np.abs(values)))
        unit[unit == 0] = 1
        levelled = np.ma.masked_invalid(np.arcsinh(values / unit))
        counts = levelled.count(axis=0)
        centred = levelled - levelled.mean(axis=0)
        squares = np.ma.masked_less((centred**2).sum(axis=0), _TINY)
        # a training sample is measured against the others, as a new one will be
        from_others = centred * counts / np.maximum(counts - 1, 1)
        of_others = (squares - centred * from_others) / np.maximum(counts - 2, 1)
        distances = _root_mean_square((from_others / np.ma.sqrt(np.ma.maximum(of_others, _TINY))).filled(np.nan))
        deviation = np.ma.sqrt(squares / np.maximum(counts - 1, 1)).filled(np.nan)
        return cls(unit, levelled.mean(axis=0).filled(np.nan), deviation, *_range_of(distances[:, None]))

    def judge(self, row: Vector, names: Vector) -> Novelty:
        deviations = (np.arcsinh(row / self.unit) - self.mean) / self.deviation
        distance = _root_mean_square(deviations[None])[0]
        unusual = []
        if distance > self.typical[0] + self.tolerance[0]:
            sizes = np.nan_to_num(np.abs(deviations))
            unusual = [str(names[at]) for at in np.argsort(-sizes)[:_MOST_NAMED] if sizes[at] >= distance]
        if 2 * np.isnan(row).sum() > len(row):
            unusual.append("mostly blank")
        return Novelty(float(distance / max(self.typical[0], 1e-6)), unusual)


def _root_mean_square(deviations: Matrix) -> Vector:
    squares = np.minimum(np.abs(deviations), _FARTHEST) ** 2
    return np.sqrt(np.nansum(squares, axis=1) / np.maximum(np.count_nonzero(~np.isnan(squares), axis=1), 1))


def _range_of(measures: Matrix) -> tuple[Vector, Vector]:
    """Each column's mean, and a tolerance that is wide enough for these samples and for further ones like them."""
    columns = [_without_strays(column) for column in measures.T]
    tolerance = [max(_reach(column), 1.01 * np.abs(column - column.mean()).max()) for column in columns]
    return np.array([column.mean() for column in columns]), np.array(tolerance) + 1e-6


def _without_strays(values: Vector) -> Vector:
    """One failed sample in training must not let every new failure pass. A larger group is part of the cohort."""
    if len(values) < _FEWEST_TO_TELL_A_STRAY:
        return values
    ordered = values[np.argsort(np.abs(values - np.median(values)))]
    others, suspects = np.split(ordered, [-max(len(values) // _SAMPLES_PER_STRAY, 1)])
    return np.append(others, suspects[np.abs(suspects - others.mean()) <= _reach(others)])


def _reach(values: Vector) -> float:
    # small cohorts underrate their own scatter
    return float(values.std(ddof=1)) * DEVIATIONS * (1 + 2 / len(values))


def _deviations(pool: Pool) -> Matrix:
    """Samples x markers. The pool's own are 1 for a constant marker, so that one may divide by them."""
    starts = np.flatnonzero(np.diff(pool.owners, prepend=-1))
    varies = np.maximum.reduceat(pool.centers, starts) > np.minimum.reduceat(pool.centers, starts)
    return np.where(varies | (pool.deviations != 1), pool.deviations, 0)


def _measure_samples(pool: Pool, recipe: Recipe) -> Matrix:
    """Samples x measures. Distances are those of real cells, as those of centers shrink with more cells."""
    solution = recipe.solutions[0]
    offsets = solution.standardise(pool.examples, pool)
    offsets -= solution.centers[nearest_center(offsets, solution.centers)]
    distances = np.sqrt(np.square(offsets, out=offsets).sum(axis=1))
    mean_distances = np.bincount(pool.owners, distances * pool.counts) / np.bincount(pool.owners, pool.counts)
    return np.column_stack([mean_distances, pool.means])
