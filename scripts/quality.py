from pathlib import Path

from vopo.clustering.pool import Pool
from vopo.features.matrices import Frequencies
from vopo.files import load, save
from vopo.populations.quality import assess_quality


def main(pool: Path, features: Path, samples: list[str], quality: Path) -> None:
    save(quality, assess_quality(load(pool, Pool), load(features, Frequencies).frequency, samples))
