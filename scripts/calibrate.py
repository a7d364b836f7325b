from pathlib import Path

from vopo.features.blocks import Block
from vopo.files import load, save
from vopo.learners.choice import choose_learner
from vopo.model.calibration import calibrate
from vopo.project.design import Design


def main(variables: Path, design: Design, classifier: str, trees: int, seed: int, calibrated: Path) -> None:
    save(calibrated, calibrate(load(variables, Block), design, choose_learner(classifier, trees=trees), seed))
