from pathlib import Path

from vopo.evaluation.equal_cells import EqualCells, Thinned, with_thinned
from vopo.evaluation.settings import CrossValidation
from vopo.features.blocks import Block
from vopo.files import load, save
from vopo.outcomes.base import Outcomes


def main(
    thinned: list[Path],
    variables: Path,
    places: dict[str, dict[str, str]],
    outcomes: Outcomes,
    settings: CrossValidation,
    equal: Path,
) -> None:
    parts = [load(path, Thinned) for path in thinned]
    if limit := max(part.limit for part in parts):
        save(equal, EqualCells.of(limit, with_thinned(load(variables, Block), parts, places), outcomes, settings))
    else:
        save(equal, EqualCells.not_needed())
