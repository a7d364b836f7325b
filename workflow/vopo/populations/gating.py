"""Where one would gate each population by hand."""

import numpy as np

from vopo.arrays import Indices, Matrix, Vector
from vopo.clustering.pool import Pool
from vopo.populations.profiles import draw_cells
from vopo.populations.records import SuggestedGates

_DRAWS = 1000
_ROUNDS = 2
_TAILS = np.array([0, 0.01, 0.03, 0.06, 0.1, 0.15, 0.2, 0.3])


def suggest_gates(pool: Pool, labels: Indices) -> SuggestedGates:
    """For each population, two markers and a rectangle in them, by a short search for the best F1 score."""
    sizes = np.bincount(labels, pool.counts)
    cells = draw_cells(pool, labels, len(sizes), draws=_DRAWS)
    # how far each population's mean of each marker is above the others', as a share of the marker's range
    raised = (cells.mean(axis=1) - cells.mean(axis=(0, 1))) / (np.ptp(cells, axis=(0, 1)) + 1e-6)
    pairs = np.array([_best_pair(cells, sizes, population, raised[population]) for population in range(len(sizes))])
    boxes = np.array([_best_box(cells[..., pair], sizes, population) for population, pair in enumerate(pairs)])
    caught = np.array([_shares_inside(cells[..., pair], box) for pair, box in zip(pairs, boxes, strict=True)])
    recovery = caught.diagonal()
    return SuggestedGates(
        cells=cells,
        markers=pairs,
        low=boxes[:, 0],
        high=boxes[:, 1],
        purity=recovery * sizes / (caught @ sizes),
        recovery=recovery,
    )


def _best_pair(cells: Matrix, sizes: Vector, population: int, raised: Vector) -> Indices:
    """Try all pairs at once, each with the rectangle that holds the middle nine tenths in both markers."""
    low, high = np.quantile(cells[population], [0.05, 0.95], axis=0, method="nearest")
    inside = ((cells >= low) & (cells <= high)).astype(np.float32)
    scores = _f1(np.moveaxis(inside.mT @ inside / _DRAWS, 0, -1), sizes, population)
    # of pairs that do about equally well, one would gate on markers that the population has and most others lack
    scores *= 1 + 0.1 * np.add.outer(raised, raised)
    np.fill_diagonal(scores, 0)
    return np.array(np.unravel_index(scores.argmax(), scores.shape))


def _best_box(cells: Matrix, sizes: Vector, population: int) -> Matrix:
    """Move each of the four sides in turn to its best place, preferring the outermost."""
    places = np.quantile(cells[population], [_TAILS, 1 - _TAILS], axis=0, method="nearest")
    box = places[:, len(_TAILS) // 2].copy()
    for _, side, marker in np.ndindex(_ROUNDS, 2, 2):
        trials = np.repeat(box[None], len(_TAILS), axis=0)
        trials[:, side, marker] = places[side, :, marker]
        scores = _f1(np.array([_shares_inside(cells, trial) for trial in trials]), sizes, population)
        box = trials[scores.argmax()]
    return box


def _shares_inside(cells: Matrix, box: Matrix) -> Vector:
    """Of each population, in a box given as its lower corner and its upper one."""
    x, y = np.moveaxis(cells, 2, 0)
    return ((x >= box[0, 0]) & (x <= box[1, 0]) & (y >= box[0, 1]) & (y <= box[1, 1])).mean(axis=1)


def _f1(shares: Matrix, sizes: Vector, population: int) -> Matrix:
    return 2 * shares[..., population] * sizes[population] / (shares @ sizes + sizes[population])
