from pathlib import Path

from vopo.files import load
from vopo.project.design import Design
from vopo.records import save_record
from vopo.tables.findings import look_at_table, order_heat_map
from vopo.tables.table import GatedTable


def main(table: Path, design: Design, seed: int, look: Path, heat_map: Path) -> None:
    gated = load(table, GatedTable)
    save_record(look, look_at_table(gated, design, seed))
    save_record(heat_map, order_heat_map(gated, design, seed))
