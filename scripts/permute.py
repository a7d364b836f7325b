from dataclasses import replace
from pathlib import Path

from vopo.evaluation.equal_cells import EqualCells
from vopo.evaluation.permutation import permute
from vopo.evaluation.settings import CrossValidation
from vopo.features.blocks import Block
from vopo.files import load, save
from vopo.project.design import Design


def main(
    variables: Path, equal: Path | None, design: Design, quick: CrossValidation, numbers: range, scores: Path
) -> None:
    block = load(variables, Block)
    thinned = load(equal, EqualCells) if equal else None
    equalised = replace(block, values=thinned.values) if thinned else None
    save(scores, permute(block, design, quick, numbers, equalised=equalised))
