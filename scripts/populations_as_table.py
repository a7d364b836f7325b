from pathlib import Path

from vopo.files import load, save
from vopo.populations.records import PopulationNames, Populations
from vopo.tables.clusters import populations_as_table


def main(populations: Path, names: Path, table: Path) -> None:
    found = load(populations, Populations)
    labels = load(names, PopulationNames).labels
    save(table, populations_as_table(found.samples, labels, found.frequency, found.cells))
