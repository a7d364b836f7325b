from pathlib import Path

from vopo.files import load, save
from vopo.tables.study import table_block
from vopo.tables.table import GatedTable


def main(table: Path, samples: list[str], baselines: list[str], variables: Path) -> None:
    save(variables, table_block(load(table, GatedTable)).analysed(samples, baselines))
