from pathlib import Path

from vopo.clustering.pool import Pool
from vopo.clustering.settings import Cohort
from vopo.clustering.solutions import FittedSolution
from vopo.files import load, save
from vopo.populations.consensus import find_populations
from vopo.populations.gating import suggest_gates


def main(pool: Path, solutions: list[Path], cohort: Cohort, seed: int, populations: Path, gates: Path) -> None:
    pooled = load(pool, Pool)
    found = find_populations(pooled, [load(path, FittedSolution) for path in solutions], cohort, seed=seed)
    save(populations, found)
    save(gates, suggest_gates(pooled, found.labels))
