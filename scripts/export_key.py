from pathlib import Path

import pandas as pd

from vopo.files import load, write_table
from vopo.populations.keys import key_table
from vopo.populations.records import PopulationNames, Populations


def main(populations: Path, names: Path, samples: dict[str, str], key: Path, files: Path) -> None:
    table = key_table(load(populations, Populations), load(names, PopulationNames))
    write_table(key, table.iloc[:, :3])
    write_table(files, pd.DataFrame(samples.items(), columns=["export", "sample"]))
