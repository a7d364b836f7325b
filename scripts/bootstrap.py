from pathlib import Path

from vopo.files import load, save
from vopo.job import Settings, run_job
from vopo.outcomes.outcomes import Outcomes
from vopo.project.design import Design
from vopo.tables.bootstrap import bootstrap
from vopo.tables.study import for_design
from vopo.tables.table import GatedTable


def main(settings: Settings, table: Path, chunk: int, resamples: Path) -> None:
    design, numbers = Design(**settings["design"]), range(*settings["chunks"][chunk])
    gated, outcomes = for_design(load(table, GatedTable), design), Outcomes.of(design)
    save(
        resamples, bootstrap(gated.values, gated.scales, outcomes.values, outcomes.subjects, numbers, settings["seed"])
    )


run_job(main)
