from pathlib import Path

import pandas as pd

from vopo.files import load, write_table
from vopo.populations.records import PopulationNames, Populations
from vopo.populations.tables import key_table


def main(populations: Path, names: Path, samples: dict[str, str], key: Path, files: Path) -> None:
    table = key_table(load(populations, Populations), load(names, PopulationNames).names)
    write_table(key, table.iloc[:, :3])
    write_table(files, pd.DataFrame(samples.items(), columns=["export", "sample"]))
