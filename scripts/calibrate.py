from pathlib import Path

from vopo.features.blocks import Block
from vopo.files import load, save
from vopo.learners.choice import choose_learner
from vopo.model.calibration import calibrate, predict_folds
from vopo.outcomes.classes import Classes


def main(variables: Path, outcomes: Classes, classifier: str, trees: int, seed: int, calibrated: Path) -> None:
    predictions = predict_folds(load(variables, Block), outcomes, choose_learner(classifier, trees=trees), seed)
    save(calibrated, calibrate(predictions, outcomes))
