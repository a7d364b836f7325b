from pathlib import Path

from vopo.files import load, write_table
from vopo.populations.findings import Findings
from vopo.populations.records import PopulationNames, Populations
from vopo.populations.tables import cell_type_table, population_table, state_table
from vopo.records import load_record


def main(
    populations: Path, names: Path, findings: Path, label: str, cell_types: Path, table: Path, state_markers: Path
) -> None:
    found = load(populations, Populations)
    chosen = load(names, PopulationNames)
    differences = load_record(findings, Findings).parts[label]
    write_table(cell_types, cell_type_table(found, chosen, differences))
    write_table(table, population_table(found, chosen, differences))
    write_table(state_markers, state_table(found, chosen, differences))
