from pathlib import Path

from vopo.files import save
from vopo.tables.table import GatedTable


def main(understood: GatedTable, table: Path) -> None:
    save(table, understood)
