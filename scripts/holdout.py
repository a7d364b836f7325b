from pathlib import Path

from vopo.clustering.centers import SampleCenters
from vopo.files import load, write_json, write_table
from vopo.job import Settings, run_job
from vopo.model.holdout import score_holdout
from vopo.model.model_file import load_model
from vopo.project.design import Design


def main(settings: Settings, model: Path, centers: list[Path], table: Path, summary: Path) -> None:
    samples = {name: load(path, SampleCenters) for name, path in zip(settings["samples"], centers, strict=True)}
    rows, scored = score_holdout(load_model(model), samples, Design(**settings["design"]), settings["unlabelled"])
    write_table(table, rows)
    write_json(summary, scored)


run_job(main)
