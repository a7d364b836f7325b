from dataclasses import asdict
from pathlib import Path

from vopo.clustering.pool import PooledCenters
from vopo.clustering.settings import Metaclustering
from vopo.clustering.solutions import fit_solution
from vopo.files import load, save


def main(pool: Path, metaclustering: Metaclustering, solution: int, fitted: Path) -> None:
    save(fitted, fit_solution(load(pool, PooledCenters), solution, **asdict(metaclustering)))
