from pathlib import Path

from vopo.features.matrices import Features
from vopo.features.variables import select_variables
from vopo.files import load, save
from vopo.job import Settings, run_job
from vopo.project.design import Design


def main(settings: Settings, cohort: Settings, features: Path, variables: Path) -> None:
    found, design = load(features, Features), Design(**settings["design"])
    save(
        variables, select_variables(found, cohort["samples"], design, kinds=settings["features"], keep=settings["keep"])
    )


run_job(main)
