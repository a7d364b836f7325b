from pathlib import Path

import numpy as np
import pandas as pd

from vopo.clustering.settings import Cohort
from vopo.features.matrices import Features
from vopo.files import load, write_table


def main(features: Path, cohort: Cohort, kind: str, table: Path) -> None:
    found = load(features, Features)
    block = found.block(cohort, [kind], metaclusters=np.arange(len(found.solutions)))
    values = pd.DataFrame(block.values, columns=block.names)
    values.insert(0, "sample", block.samples)
    write_table(table, values)
