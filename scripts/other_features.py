from dataclasses import asdict, replace
from pathlib import Path

from vopo.clustering.pool import PooledCenters
from vopo.clustering.settings import Metaclustering
from vopo.clustering.solutions import fit_solution
from vopo.features.matrices import assemble_features
from vopo.files import load, save


def main(
    pool: Path, metaclustering: Metaclustering, solutions: int, state: list[int], method: str, features: Path
) -> None:
    pooled = load(pool, PooledCenters)
    settings = asdict(replace(metaclustering, method=method))
    fitted = (fit_solution(pooled, number, **settings) for number in range(solutions))
    save(features, assemble_features(pooled, fitted, state))
