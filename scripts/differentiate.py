from pathlib import Path

from vopo.features.matrices import Features
from vopo.files import load, save
from vopo.populations.differentiation import differentiate
from vopo.populations.records import Atlas, Populations
from vopo.project.design import Design
from vopo.project.visits import Visits


def main(
    features: Path,
    populations: Path,
    atlas: Path,
    design: Design,
    samples: list[str],
    statistic: str,
    alpha: float,
    visits: Visits | None,
    differentiation: Path,
) -> None:
    cells = load(atlas, Atlas)
    found = load(populations, Populations)
    scores = differentiate(
        cells, load(features, Features), found, design, samples=samples, statistic=statistic, alpha=alpha, visits=visits
    )
    save(differentiation, scores)
