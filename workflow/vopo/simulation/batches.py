"""Simulated batch effects on simulated blood."""

import numpy as np

from vopo.arrays import Indices, Matrix, random_stream
from vopo.simulation.blood import POPULATIONS

_LINEAGES = ("T", "B", "NK")


def in_batch(cells: Matrix, populations: Indices, batch: int, *, strength: float = 1.0, seed: int = 0) -> Matrix:
    """The cells as a batch measures them: each marker has its own gain and background, which vary by lineage."""
    random = random_stream(seed, "simulated batch", batch)
    markers = cells.shape[1]
    lineages = np.array([_lineage(name) for name in POPULATIONS])[populations]
    shared_gains = random.lognormal(0, 0.4 * strength, markers)
    gains = shared_gains * random.lognormal(0, 0.15 * strength, (len(_LINEAGES) + 1, markers))
    background = np.abs(random.normal(0, 0.2 * strength, markers))
    return np.arcsinh(np.sinh(cells) * gains[lineages] + background).astype(np.float32)


def _lineage(population: str) -> int:
    """Myeloid cells come last."""
    last_word = population.split()[-1]
    return _LINEAGES.index(last_word) if last_word in _LINEAGES else len(_LINEAGES)
