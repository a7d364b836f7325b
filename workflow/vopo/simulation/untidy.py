"""What real cells have and simulated blobs lack: continua, donors who differ, spread and doublets."""

import numpy as np

from vopo.arrays import Indices, Matrix, random_stream
from vopo.simulation.blood import COFACTOR, POPULATIONS, Scenario, profiles, simulate_sample

DOUBLET = len(POPULATIONS)
"""The true population of an event that is two cells."""

CONTINUA = [
    ("Naive CD4 T", "Memory CD4 T"),
    ("Naive CD8 T", "Memory CD8 T"),
    ("Naive B", "Memory B"),
    ("CD56-bright NK", "NK"),
    ("Non-classical monocytes", "Classical monocytes"),
]
_IN_TRANSIT = 0.25
_DONOR_SCATTER = 0.08
_SPREAD = 0.25
_DOUBLETS = 0.02


def simulate_untidy_sample(scenario: Scenario, subject: int, visit: int = 0) -> tuple[Matrix, Indices]:
    """The cells of `simulate_sample`, made as hard to gate as real ones, and each one's true population."""
    cells, populations = simulate_sample(scenario, subject, visit)
    random = random_stream(scenario.seed, "untidy sample", subject, visit)
    usual = profiles(scenario)
    cells += _along_continua(usual, populations, random)
    # each donor has their own level of each marker in each population, at every visit
    donor = random_stream(scenario.seed, "untidy donor", subject).normal(0, _DONOR_SCATTER, usual.shape)
    cells += (usual * donor)[populations]

    counts = np.sinh(cells) * COFACTOR
    pairs = np.flatnonzero(random.random(len(cells)) < _DOUBLETS)
    counts[pairs] += counts[random.integers(len(cells), size=len(pairs))]
    populations[pairs] = DOUBLET
    # compensation takes away a neighbour's mean signal, but not its counting noise
    neighbours = np.maximum(np.roll(counts, 1, axis=1), 0)
    counts += _SPREAD * np.sqrt(neighbours) * random.standard_normal(counts.shape)
    return np.arcsinh(counts / COFACTOR).astype(np.float32), populations


def _along_continua(usual: Matrix, populations: Indices, random: np.random.Generator) -> Matrix:
    """Some cells move up to half way to the population at the other end, and so still belong to their own."""
    names = list(POPULATIONS)
    ends = np.arange(len(names))
    for one, other in CONTINUA:
        ends[[names.index(one), names.index(other)]] = names.index(other), names.index(one)
    progress = random.uniform(0, 0.5, len(populations)) * (random.random(len(populations)) < _IN_TRANSIT)
    return progress[:, None] * (usual[ends] - usual)[populations]
