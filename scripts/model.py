from pathlib import Path

from vopo.clustering.pool import Pool
from vopo.clustering.solutions import Solution
from vopo.features.variables import Variables, rows_of
from vopo.files import load
from vopo.job import Settings, run_job
from vopo.model.model import Protocol, train_model
from vopo.model.model_file import save_model
from vopo.project.design import Design


def main(
    settings: Settings,
    cohort: Settings,
    protocol: Settings,
    pool: Path,
    solutions: list[Path],
    variables: Path,
    model: Path,
) -> None:
    design = Design(**settings["design"])
    trained = train_model(
        Protocol(**protocol, features=settings["features"]),
        design,
        load(variables, Variables),
        [load(path, Solution) for path in solutions],
        load(pool, Pool),
        rows_of(sorted({*design.samples, *design.baselines}), cohort["samples"]),
        trees=settings["trees"],
        seed=settings["seed"],
    )
    save_model(model, trained)


run_job(main)
