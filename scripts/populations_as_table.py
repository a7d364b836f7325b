from pathlib import Path

from vopo.files import load, save
from vopo.job import Settings, run_job
from vopo.populations.records import Populations
from vopo.tables.clusters import populations_as_table


def main(populations: Path, names: Settings, table: Path) -> None:
    found = load(populations, Populations)
    labels = [f"P{number} {name}" for number, name in enumerate(names["names"], start=1)]
    save(table, populations_as_table(found.samples, labels, found.frequency, found.cells))


run_job(main)
