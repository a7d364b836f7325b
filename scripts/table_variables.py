from pathlib import Path

import numpy as np

from vopo.features.variables import Variables
from vopo.files import load, save
from vopo.job import Settings, run_job
from vopo.project.design import Design
from vopo.tables.study import for_design
from vopo.tables.table import GatedTable


def main(settings: Settings, table: Path, variables: Path) -> None:
    gated = for_design(load(table, GatedTable), Design(**settings["design"]))
    save(variables, Variables(gated.values, np.empty(0), gated.scales, np.empty(0)))


run_job(main)
