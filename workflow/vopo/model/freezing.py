"""A cohort's metaclusters as a model keeps them. No cell of any sample may be among them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vopo.arrays import Mask, Matrix
from vopo.clustering.pool import Pool
from vopo.clustering.settings import Cohort
from vopo.clustering.solutions import FittedSolution, Solution
from vopo.correction.alignment import Correction
from vopo.errors import InputError
from vopo.features.blocks import Block
from vopo.features.recipe import Recipe
from vopo.features.rows import rows_of
from vopo.model.novelty import find_range
from vopo.model.protocol import Protocol
from vopo.model.sources import CellSource
from vopo.populations.placement import Sorter
from vopo.populations.records import Placement
from vopo.populations.recurrence import UNGROUPED

FEWEST_CELLS = 5
_SAME_PLACE = 1e-4  # in deviations of a marker


@dataclass(frozen=True)
class FrozenCells:
    source: CellSource
    kept: Mask
    """Which of the analysis's variables it makes."""


def freeze_cells(
    variables: Block,
    samples: Sequence[str],
    *,
    protocol: Protocol,
    cohort: Cohort,
    pool: Pool,
    solutions: Sequence[FittedSolution],
    placement: Placement,
    correction: Correction | None,
) -> FrozenCells:
    """`samples` are those behind the `variables`, baselines included, and `cohort` names the pool's rows and columns.

    A metacluster of very few cells would give them away, so it is left out, and cells like them go to the next.
    """
    rows = rows_of(samples, cohort.samples)
    are_anonymous = [_are_anonymous(solution, pool) for solution in solutions]
    is_stored = np.concatenate(are_anonymous)
    own_counts = pool.counts * np.isin(pool.owners, rows)
    own_cells = np.concatenate([np.bincount(each.labels, own_counts, len(each.centers)) for each in solutions])
    kept = (is_stored & (own_cells >= FEWEST_CELLS))[variables.metaclusters]
    groups = placement.metacluster_groups[is_stored]
    if not (kept.any() and (groups != UNGROUPED).any() and all(map(np.any, are_anonymous))):
        raise InputError(
            f"Hardly any metacluster has {FEWEST_CELLS} cells, so a saved model would be a list of cells.\n"
            "Lower metaclustering.clusters, or check that the gates leave enough cells."
        )
    stored = [
        Solution(each.view, each.location, each.scale, each.centers[chosen])
        for each, chosen in zip(solutions, are_anonymous, strict=True)
    ]
    renumbered = replace(variables, metaclusters=(np.cumsum(is_stored) - 1)[variables.metaclusters])
    recipe = Recipe.behind(renumbered.columns(kept), stored, cohort)
    means = np.vstack([_mean_cells(solution, pool) for solution in solutions])[is_stored]
    sorter = Sorter(replace(placement, metacluster_groups=groups), means)
    return FrozenCells(CellSource(protocol, recipe, find_range(pool, rows, recipe), correction, sorter), kept)


def _mean_cells(solution: FittedSolution, pool: Pool) -> Matrix:
    """Of each metacluster. The project has medians of example cells instead, and one of those may be a cell."""
    size = len(solution.centers)
    totals = np.column_stack([np.bincount(solution.labels, pool.counts * each, size) for each in pool.centers.T])
    return (totals / np.bincount(solution.labels, pool.counts, size).clip(1)[:, None]).astype(np.float32)


def _are_anonymous(solution: FittedSolution, pool: Pool) -> Mask:
    """Which metaclusters have enough cells, and do not lie on a few of them, as a newly seeded one does."""
    is_anonymous = np.bincount(solution.labels, pool.counts, len(solution.centers)) >= FEWEST_CELLS
    if (is_few := pool.counts < FEWEST_CELLS).any():
        labels = solution.labels[is_few]
        offsets = solution.standardise(pool.centers, pool)[is_few] - solution.centers[labels]
        is_anonymous[labels[np.abs(offsets).max(axis=1) < _SAME_PLACE]] = False
    return is_anonymous
