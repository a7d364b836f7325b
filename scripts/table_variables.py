from pathlib import Path

from vopo.features.joining import join_sources
from vopo.files import load, save
from vopo.project.parts import TABLE
from vopo.tables.joined import JoinedTable
from vopo.tables.table import GatedTable, table_block


def main(
    table: Path, tables: dict[str, JoinedTable], samples: list[str], baselines: list[str], variables: Path
) -> None:
    own = table_block(load(table, GatedTable)).analysed(samples, baselines)
    save(variables, join_sources({TABLE: own} | {label: each.block() for label, each in tables.items()}, samples))
