from pathlib import Path

from vopo.clustering.pool import PooledCenters
from vopo.clustering.solutions import FittedSolution
from vopo.features.matrices import assemble_features
from vopo.files import load, save


def main(pool: Path, solutions: list[Path], state: list[int], features: Path) -> None:
    fitted = (load(path, FittedSolution) for path in solutions)
    save(features, assemble_features(load(pool, PooledCenters), fitted, state))
