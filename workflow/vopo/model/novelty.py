"""How far a sample's cells lie from the training cohort."""

from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Matrix, Vector
from vopo.clustering.centers import SampleCenters
from vopo.clustering.kmeans import nearest_center
from vopo.clustering.pool import Pool, pool_centers
from vopo.features.recipe import Recipe

DEVIATIONS = 5


@dataclass(frozen=True)
class Novelty:
    distance: float
    """Of the cells from their metaclusters, where a typical training sample has 1."""
    unusual: list[str]
    """The measures that are outside the cohort's range."""


@dataclass(frozen=True)
class CohortRange:
    """Of each measure: the distance of cells from their metaclusters, then each marker's mean."""

    typical: Vector
    tolerance: Vector

    def judge(self, sample: SampleCenters, recipe: Recipe) -> Novelty:
        measures = _measure_samples(pool_centers([sample]), recipe)[0]
        excess = (measures - self.typical) / self.tolerance
        excess[1:] = np.abs(excess[1:])  # but lying closer to the metaclusters is never outside
        unusual = [name for name, size in zip(["distance", *recipe.markers], excess, strict=True) if size > 1]
        return Novelty(float(measures[0] / max(self.typical[0], 1e-6)), unusual)


def find_range(pool: Pool, rows: Indices, recipe: Recipe) -> CohortRange:
    """Wide enough for each of these samples of the pool, and for the scatter that further ones would show."""
    measures = _measure_samples(pool, recipe)[rows]
    typical = measures.mean(axis=0)
    # small cohorts underrate their own scatter
    scatter = measures.std(axis=0, ddof=1) * DEVIATIONS * (1 + 2 / len(measures))
    return CohortRange(typical, np.maximum(scatter, 1.01 * np.abs(measures - typical).max(axis=0)) + 1e-6)


def _measure_samples(pool: Pool, recipe: Recipe) -> Matrix:
    """Samples x measures. Distances are those of real cells, as those of centers shrink with more cells."""
    solution = recipe.solutions[0]
    cells = solution.standardise(pool.examples, pool)
    distances = np.linalg.norm(cells - solution.centers[nearest_center(cells, solution.centers)], axis=1)
    mean_distances = np.bincount(pool.owners, distances * pool.counts) / np.bincount(pool.owners, pool.counts)
    return np.column_stack([mean_distances, pool.means])
