from pathlib import Path

from vopo.files import load, save
from vopo.outcomes.base import Outcomes
from vopo.tables.bootstrap import bootstrap
from vopo.tables.table import GatedTable, table_block


def main(
    table: Path,
    samples: list[str],
    baselines: list[str],
    outcomes: Outcomes,
    seed: int,
    numbers: range,
    resamples: Path,
) -> None:
    block = table_block(load(table, GatedTable)).analysed(samples, baselines)
    save(resamples, bootstrap(block.values, block.scales.tolist(), outcomes.values, outcomes.subjects, numbers, seed))
