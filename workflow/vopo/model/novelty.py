"""How far a sample's cells lie from the training cohort."""

from dataclasses import dataclass

import numpy as np

from vopo.arrays import Vector
from vopo.clustering.kmeans import nearest_center
from vopo.clustering.pool import Pool
from vopo.clustering.solutions import Solution

DEVIATIONS = 5


@dataclass(frozen=True)
class CohortRange:
    """Of each measure: the distance of cells from their metaclusters, then each marker's mean."""

    typical: Vector
    tolerance: Vector

    def excess(self, measures: Vector) -> Vector:
        """Above 1 where a measure is outside the cohort. Lying closer to the metaclusters is never outside."""
        excess = (measures - self.typical) / self.tolerance
        return np.concatenate([excess[:1], np.abs(excess[1:])])


def measure_samples(pool: Pool, solution: Solution) -> Vector:
    """Samples x measures. Distances are those of real cells, as those of centers shrink with more cells."""
    cells = solution.standardise(pool.examples, pool)
    distances = np.linalg.norm(cells - solution.centers[nearest_center(cells, solution.centers)], axis=1)
    mean_distances = np.bincount(pool.owners, distances * pool.counts) / np.bincount(pool.owners, pool.counts)
    return np.column_stack([mean_distances, pool.means])


def find_range(measures: Vector) -> CohortRange:
    """Wide enough for every training sample, and for the scatter that further ones would show."""
    typical = measures.mean(axis=0)
    # small cohorts underrate their own scatter
    scatter = measures.std(axis=0, ddof=1) * DEVIATIONS * (1 + 2 / len(measures))
    return CohortRange(typical, np.maximum(scatter, 1.01 * np.abs(measures - typical).max(axis=0)) + 1e-6)
