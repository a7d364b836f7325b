from pathlib import Path

from vopo.evaluation.null_models import fit_null_models
from vopo.evaluation.splits import draw_splits
from vopo.features.blocks import Block
from vopo.files import load, save
from vopo.project.design import Design


def main(handling: Path | None, design: Design, splits: int, stratify: bool, seed: int, models: Path) -> None:
    drawn = draw_splits(design.outcomes, splits=splits, stratify=stratify, seed=seed)
    save(models, fit_null_models(design, load(handling, Block) if handling else None, drawn))
