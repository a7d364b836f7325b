from dataclasses import replace
from pathlib import Path

from vopo.evaluation.equal_cells import EqualCells
from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.sources import score_sources
from vopo.evaluation.validation import cross_validate
from vopo.features.blocks import Block
from vopo.files import load
from vopo.learners.weighing import JoinedPredictions
from vopo.project.design import Design
from vopo.records import save_record


def main(
    variables: Path, chunks: list[Path], equal: Path | None, design: Design, settings: CrossValidation, scores: Path
) -> None:
    block = load(variables, Block)
    if equal and (thinned := load(equal, EqualCells)):
        block = replace(block, values=thinned.values)
        predictions = cross_validate(block, design.outcomes, settings, range(len(thinned.predictions.values)))
        assert isinstance(predictions, JoinedPredictions)
    else:
        predictions = JoinedPredictions.joined([load(path, JoinedPredictions) for path in chunks])
    save_record(scores, score_sources(design, block, predictions, seed=settings.seed))
