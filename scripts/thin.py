from pathlib import Path

import numpy as np

from vopo.cells.reading import Reading
from vopo.clustering.centers import ClusteredFile
from vopo.clustering.pool import PooledCenters
from vopo.clustering.settings import Clustering, Cohort
from vopo.clustering.solutions import Solution
from vopo.clustering.thinning import thinned_centers
from vopo.evaluation.equal_cells import Thinned, cell_limit
from vopo.features.blocks import Block
from vopo.features.matrices import Frequencies
from vopo.features.recipe import Recipe
from vopo.files import load, save
from vopo.project.design import Design


def main(
    centers: list[Path],
    pool: Path,
    solutions: list[Path],
    features: Path,
    variables: Path,
    files: list[Path],
    readings: list[Reading],
    clustering: Clustering,
    cohort: Cohort,
    design: Design,
    equal: Path,
) -> None:
    limit = cell_limit(design, dict(zip(cohort.samples, load(features, Frequencies).cells.tolist(), strict=True)))
    if not limit:
        save(equal, Thinned(0, np.empty(0)))
        return
    pooled = load(pool, PooledCenters)
    thinned = {}
    for sample in design.used_samples:
        row = cohort.samples.index(sample)
        own = pooled.centers[pooled.owners == row]
        clustered = load(centers[row], ClusteredFile)
        thinned[sample] = thinned_centers(files[row], readings[row], clustered, own, clustering, limit)
    recipe = Recipe.behind(load(variables, Block), [load(path, Solution) for path in solutions], cohort)
    equalised = recipe.describe(thinned).analysed(design.samples, design.baselines)
    save(equal, Thinned(limit, equalised.values))
