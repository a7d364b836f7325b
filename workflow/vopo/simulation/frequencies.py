"""Simulated frequencies of metaclusters, for studies of selection that need no clustering."""

import numpy as np

from vopo.arrays import Indices, random_stream
from vopo.features.matrices import Frequencies

POPULATIONS = 20
CLUSTERS = 50
CELLS = 50_000


def simulate_frequencies(is_case: Indices, *, share: float, fold: float, solutions: int, seed: int) -> Frequencies:
    """One population has this usual share of cells, and is `fold` times as large in cases.

    Each solution cuts every population into a few metaclusters of its own, whatever the population's size.
    """
    random = random_stream(seed, "simulated frequencies")
    usual = np.append(share, (1 - share) * random.dirichlet(np.full(POPULATIONS - 1, 2)))
    sizes = usual * random.lognormal(0, 0.35, (len(is_case), POPULATIONS))
    sizes[:, 0] *= fold**is_case
    sizes /= sizes.sum(axis=1, keepdims=True)

    counts = []
    for _ in range(solutions):
        populations = np.append(np.arange(POPULATIONS), random.integers(POPULATIONS, size=CLUSTERS - POPULATIONS))
        pieces = random.gamma(4, size=CLUSTERS)
        pieces /= np.bincount(populations, pieces)[populations]
        counts.append(random.multinomial(CELLS, sizes[:, populations] * pieces))
    return Frequencies(np.arange(solutions).repeat(CLUSTERS), np.hstack(counts) / CELLS, np.full(len(is_case), CELLS))
