from pathlib import Path

from vopo.model.model_file import save_model
from vopo.model.protocol import Training
from vopo.model.training import train_from_files


def main(
    variables: Path, frozen: list[Path], drivers: Path, calibrated: Path | None, training: Training, model: Path
) -> None:
    save_model(model, train_from_files(training, variables, frozen, drivers, calibrated))
