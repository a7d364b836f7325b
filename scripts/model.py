from pathlib import Path

from vopo.clustering.pool import Pool
from vopo.clustering.settings import Cohort
from vopo.clustering.solutions import Solution
from vopo.correction.stored import load_correction
from vopo.features.blocks import Block
from vopo.files import load
from vopo.learners.choice import choose_learner
from vopo.model.model import train_model
from vopo.model.model_file import save_model
from vopo.model.protocol import Protocol
from vopo.outcomes.base import Outcomes


def main(
    pool: Path,
    solutions: list[Path],
    correction: Path | None,
    variables: Path,
    protocol: Protocol,
    cohort: Cohort,
    batches: list[str],
    outcomes: Outcomes,
    baselines: list[str],
    classifier: str,
    trees: int,
    seed: int,
    model: Path,
) -> None:
    trained = train_model(
        load(variables, Block),
        outcomes,
        choose_learner(classifier, trees=trees),
        baselines=baselines,
        protocol=protocol,
        cohort=cohort,
        pool=load(pool, Pool),
        solutions=[load(path, Solution) for path in solutions],
        correction=load_correction(correction).only(batches) if correction else None,
        seed=seed,
    )
    save_model(model, trained)
