from pathlib import Path

from vopo.evaluation.permutation import permute
from vopo.evaluation.settings import CrossValidation
from vopo.features.blocks import Block
from vopo.files import load, save
from vopo.outcomes.base import Outcomes


def main(
    variables: Path, outcomes: Outcomes, batches: list[str], quick: CrossValidation, numbers: range, scores: Path
) -> None:
    save(scores, permute(load(variables, Block), outcomes, batches, quick, numbers))
