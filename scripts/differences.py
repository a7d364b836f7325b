from pathlib import Path

from vopo.evaluation.settings import CrossValidation
from vopo.features.blocks import Block
from vopo.files import load
from vopo.populations.differences import compare_populations
from vopo.populations.importance import population_importance
from vopo.populations.records import Populations
from vopo.project.design import Design
from vopo.project.visits import Visits
from vopo.records import save_record


def main(
    variables: Path,
    populations: Path,
    design: Design,
    settings: CrossValidation,
    visits: Visits | None,
    label: str,
    source: str,
    differences: Path,
) -> None:
    found = load(populations, Populations)
    importance = population_importance(found, load(variables, Block), design.outcomes, settings)
    save_record(differences, compare_populations(found, design, importance, visits=visits, part=label, source=source))
