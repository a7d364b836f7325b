from pathlib import Path

from vopo.cell_types.rules import Rule
from vopo.clustering.pool import Pool
from vopo.clustering.settings import Cohort
from vopo.clustering.solutions import FittedSolution
from vopo.files import load, save
from vopo.populations.consensus import find_populations
from vopo.project.earlier_populations import EarlierPopulations


def main(
    pool: Path,
    solutions: list[Path],
    cohort: Cohort,
    seed: int,
    marker_rules: list[Rule],
    merges: list[list[str]],
    prefix: str,
    earlier: EarlierPopulations | None,
    populations: Path,
) -> None:
    found = find_populations(
        load(pool, Pool),
        [load(path, FittedSolution) for path in solutions],
        cohort,
        seed=seed,
        rules=marker_rules,
        merges=merges,
        prefix=prefix,
        earlier=earlier,
    )
    save(populations, found)
