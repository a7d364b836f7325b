from pathlib import Path

from vopo.evaluation.rivals import Contender, contest
from vopo.evaluation.settings import CrossValidation
from vopo.features.blocks import Block
from vopo.files import load
from vopo.project.design import Design
from vopo.records import save_record
from vopo.tables.findings import set_against_clusters
from vopo.tables.table import GatedTable


def main(
    table: Path,
    variables: Path,
    populations: Path,
    rival_variables: list[Path],
    settings: CrossValidation,
    shared: dict[str, Design],
    rival_settings: list[CrossValidation],
    against: Path,
) -> None:
    own = Contender(load(variables, Block), settings)
    contests = {
        name: contest(own, Contender(load(path, Block), theirs), shared[name])
        for name, path, theirs in zip(shared, rival_variables, rival_settings, strict=True)
    }
    save_record(against, set_against_clusters(load(table, GatedTable), load(populations, GatedTable), contests))
