from pathlib import Path

import pandas as pd

from vopo.files import load, write_table
from vopo.populations.keys import key_table, type_table
from vopo.populations.records import PopulationNames, Populations


def main(populations: Path, names: Path, samples: dict[str, str], key: Path, types: Path, files: Path) -> None:
    found = load(populations, Populations)
    chosen = load(names, PopulationNames)
    write_table(key, key_table(found, chosen)[["population", "name", "number", "cell_type"]])
    write_table(types, type_table(found, chosen)[["cell_type", "number", "lineage"]])
    write_table(files, pd.DataFrame(samples.items(), columns=["export", "sample"]))
