from pathlib import Path

from vopo.cell_types.rules import Rule
from vopo.clustering.pool import Pool
from vopo.clustering.settings import Cohort
from vopo.clustering.solutions import FittedSolution
from vopo.files import load, save
from vopo.populations.consensus import find_populations
from vopo.populations.gating import suggest_gates


def main(
    pool: Path,
    solutions: list[Path],
    cohort: Cohort,
    seed: int,
    marker_rules: list[Rule],
    merges: list[list[str]],
    prefix: str,
    populations: Path,
    gates: Path,
) -> None:
    pooled = load(pool, Pool)
    found = find_populations(
        pooled,
        [load(path, FittedSolution) for path in solutions],
        cohort,
        seed=seed,
        rules=marker_rules,
        merges=merges,
        prefix=prefix,
    )
    save(populations, found)
    save(gates, suggest_gates(pooled, found.labels))
