"""All samples' centers in one matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from vopo.arrays import Indices, Matrix, Vector
from vopo.clustering.centers import SampleCenters


@dataclass(frozen=True)
class PooledCenters:
    centers: Matrix
    counts: Vector
    owners: Indices
    """Each center's sample, in rising order."""
    means: Matrix
    deviations: Matrix
    medians: Matrix = field(default_factory=lambda: np.empty((0, 0), np.float32), kw_only=True)


@dataclass(frozen=True)
class Pool(PooledCenters):
    examples: Matrix


def pool_centers(samples: Sequence[SampleCenters]) -> Pool:
    return Pool(
        centers=np.concatenate([sample.centers for sample in samples]),
        counts=np.concatenate([sample.counts for sample in samples]),
        owners=np.repeat(np.arange(len(samples)), [len(sample.counts) for sample in samples]),
        means=np.stack([sample.mean for sample in samples]),
        deviations=np.stack([sample.deviation for sample in samples]),
        medians=np.concatenate([sample.medians for sample in samples]),
        examples=np.concatenate([sample.examples for sample in samples]),
    )
