from pathlib import Path

from vopo.clustering.centers import SampleCenters
from vopo.files import load, write_table
from vopo.model.holdout import holdout_table, measure_holdout, outcome_labels, summarise_holdout
from vopo.model.model_file import read_model
from vopo.model.protocol import Holdout, Training
from vopo.model.training import train_from_files
from vopo.records import save_record


def main(
    variables: Path,
    frozen: list[Path],
    drivers: Path,
    calibrated: Path | None,
    saved: Path | None,
    centers: list[Path],
    training: Training,
    holdout: Holdout,
    table: Path,
    summary: Path,
    reasons: Path,
) -> None:
    model = read_model(saved) if saved else train_from_files(training, variables, frozen, drivers, calibrated)
    by_sample = {name: load(path, SampleCenters) for name, path in zip(holdout.samples, centers, strict=True)}
    rows = measure_holdout(model, holdout, by_sample)
    write_table(table, holdout_table(model, rows, holdout.design))
    save_record(summary, summarise_holdout(model, rows, holdout.design))
    save_record(reasons, model.explain(rows, outcome_labels(holdout.design)))
