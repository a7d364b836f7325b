from pathlib import Path

from vopo.files import load, write_table
from vopo.populations.findings import Differences
from vopo.populations.records import PopulationNames, Populations
from vopo.populations.tables import population_table, state_table
from vopo.records import load_record


def main(populations: Path, names: Path, differences: Path, table: Path, state_markers: Path) -> None:
    found = load(populations, Populations)
    chosen = load(names, PopulationNames).names
    compared = load_record(differences, Differences)
    write_table(table, population_table(found, chosen, compared))
    write_table(state_markers, state_table(found, chosen, compared))
