from pathlib import Path

from vopo.features.blocks import Block
from vopo.features.joining import join_sources, parts_in_rows
from vopo.files import load, save
from vopo.tables.joined import JoinedTable


def main(
    selected: list[Path],
    handled: list[Path],
    places: dict[str, dict[str, str]],
    tables: dict[str, JoinedTable],
    rows: list[str],
    variables: Path,
    handling: Path,
) -> None:
    of_cells = parts_in_rows([load(path, Block) for path in selected], places)
    save(variables, join_sources(of_cells | {label: table.block() for label, table in tables.items()}, rows))
    save(handling, join_sources(parts_in_rows([load(path, Block) for path in handled], places), rows))
