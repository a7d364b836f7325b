"""Each sample described by the metaclusters of every solution."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Matrix, Vector
from vopo.clustering.pool import PooledCenters
from vopo.clustering.settings import Cohort
from vopo.clustering.solutions import FittedSolution, Solution
from vopo.features.blocks import Block

CELLS = "cells"
"""The source of features that come from FCS files."""


@dataclass(frozen=True)
class Frequencies:
    solutions: Indices
    """Each metacluster's solution, in rising order."""
    frequency: Matrix
    """Samples x metaclusters: the share of the sample's cells."""
    cells: Vector

    def metacluster_names(self) -> Vector:
        """`s3_m17` is the seventeenth metacluster of the third solution."""
        within = np.arange(len(self.solutions)) - np.searchsorted(self.solutions, self.solutions)
        return np.array([f"s{solution + 1}_m{each + 1}" for solution, each in zip(self.solutions, within, strict=True)])


@dataclass(frozen=True)
class Features(Frequencies):
    functional: Matrix
    """Samples x metaclusters x state markers: the mean, or NaN where the sample has no cell there."""

    def block(self, cohort: Cohort, kinds: Sequence[str], metaclusters: Indices) -> Block:
        """The frequencies of these metaclusters, then their functional features, as far as `kinds` asks for them."""
        blocks = []
        if "frequency" in kinds:
            frequency = self.frequency[:, metaclusters, None]
            blocks.append(self._flattened(frequency, cohort.samples, metaclusters, [""], "frequency"))
        if "functional" in kinds:
            means = self.functional[:, metaclusters]
            state_markers = [cohort.markers[column] for column in cohort.state]
            blocks.append(self._flattened(means, cohort.samples, metaclusters, state_markers, "intensity"))
        return Block.joined(blocks)

    def _flattened(
        self, values: Matrix, samples: Sequence[str], metaclusters: Indices, markers: Sequence[str], scale: str
    ) -> Block:
        """From samples x metaclusters x markers."""
        stems = self.metacluster_names()[metaclusters]
        names = [f"{stem}_{marker}" if marker else stem for stem in stems for marker in markers]
        return Block(
            values=values.reshape(len(samples), len(names)),
            samples=list(samples),
            names=np.array(names),
            sources=np.full(len(names), CELLS),
            metaclusters=np.repeat(metaclusters, len(markers)),
            markers=np.tile(markers, len(metaclusters)),
            scales=np.full(len(names), scale),
        )


def assemble_features(pool: PooledCenters, solutions: Iterable[Solution], state: Sequence[int]) -> Features:
    """Describe the pool's samples. A FittedSolution must have been fitted to this pool; any other places it."""
    samples = len(pool.means)
    cells = np.bincount(pool.owners, pool.counts)
    levels = pool.medians if pool.medians.size else pool.centers
    state_totals = [levels[:, marker] * pool.counts.astype(np.float64) for marker in state]
    frequency = []
    functional = []
    for solution in solutions:
        size = len(solution.centers)
        labels = solution.labels if isinstance(solution, FittedSolution) else solution.place(pool)
        slots = pool.owners * size + labels
        sums = np.stack([np.bincount(slots, weights, samples * size) for weights in (pool.counts, *state_totals)], -1)
        counts, totals = np.split(sums.reshape(samples, size, -1), [1], axis=2)
        frequency.append((counts[..., 0] / cells[:, None]).astype(np.float32))
        functional.append((totals / np.where(counts > 0, counts, np.nan)).astype(np.float32))
    return Features(
        solutions=np.repeat(np.arange(len(frequency)), [block.shape[1] for block in frequency]),
        frequency=np.hstack(frequency),
        cells=cells.astype(np.int64),
        functional=np.hstack(functional),
    )
