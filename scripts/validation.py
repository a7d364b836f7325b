from pathlib import Path

from vopo.evaluation.tables import prediction_table
from vopo.files import load, save, write_table
from vopo.outcomes.predictions import Predictions
from vopo.project.design import Design


def main(chunks: list[Path], design: Design, validation: Path, table: Path) -> None:
    predictions = Predictions.joined([load(path, Predictions) for path in chunks])
    save(validation, predictions)
    write_table(table, prediction_table(design, predictions))
