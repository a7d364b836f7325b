from pathlib import Path

from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.validation import cross_validate
from vopo.features.blocks import Block
from vopo.files import load, save
from vopo.outcomes.base import Outcomes


def main(variables: Path, outcomes: Outcomes, settings: CrossValidation, numbers: range, predictions: Path) -> None:
    save(predictions, cross_validate(load(variables, Block), outcomes, settings, numbers))
