from pathlib import Path

import pandas as pd

from vopo.evaluation.settings import CrossValidation
from vopo.explanation.drivers import CohortDrivers
from vopo.explanation.reasons import Reasons
from vopo.explanation.validated import explain_validation
from vopo.features.blocks import Block
from vopo.files import load, write_table
from vopo.outcomes.base import Outcomes
from vopo.outcomes.predictions import Predictions
from vopo.records import load_record, save_record


def main(
    variables: Path,
    validation: Path,
    drivers: Path,
    holdout: Path | None,
    outcomes: Outcomes,
    settings: CrossValidation,
    reasons: Path,
    table: Path,
) -> None:
    predictions = load(validation, Predictions)
    found = explain_validation(load(variables, Block), load(drivers, CohortDrivers), outcomes, settings, predictions)
    save_record(reasons, found)
    every = [found, load_record(holdout, Reasons)] if holdout else [found]
    write_table(table, pd.concat(each.tabulate() for each in every))
