from pathlib import Path

from vopo.clustering.pool import Pool
from vopo.clustering.settings import Cohort
from vopo.clustering.solutions import FittedSolution
from vopo.correction.stored import load_correction
from vopo.features.blocks import Block
from vopo.files import load
from vopo.model.freezing import freeze_cells
from vopo.model.protocol import Protocol
from vopo.populations.records import Populations
from vopo.records import save_record


def main(
    pool: Path,
    solutions: list[Path],
    populations: Path,
    correction: Path | None,
    variables: Path,
    protocol: Protocol,
    cohort: Cohort,
    batches: list[str],
    samples: list[str],
    frozen: Path,
) -> None:
    found = freeze_cells(
        load(variables, Block),
        samples,
        protocol=protocol,
        cohort=cohort,
        pool=load(pool, Pool),
        solutions=[load(path, FittedSolution) for path in solutions],
        placement=load(populations, Populations).placement,
        correction=load_correction(correction).only(batches) if correction else None,
    )
    save_record(frozen, found)
