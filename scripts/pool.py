from pathlib import Path

from vopo.clustering.centers import SampleCenters
from vopo.clustering.pool import pool_centers
from vopo.files import load, save


def main(centers: list[Path], pool: Path) -> None:
    save(pool, pool_centers([load(path, SampleCenters) for path in centers]))
