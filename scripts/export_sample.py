from dataclasses import replace
from pathlib import Path

import numpy as np

from vopo.cells.load import load_cells
from vopo.cells.reading import Reading
from vopo.clustering.centers import DROPPED, ClusteredFile
from vopo.clustering.solutions import Solution
from vopo.files import UserFile, load
from vopo.populations.exports import annotate_cells, write_anndata, write_fcs
from vopo.populations.records import Differentiation, Populations


def main(
    format: str,
    centers: Path,
    solutions: list[Path],
    populations: Path,
    differentiations: list[Path],
    sample_name: str,
    file: UserFile,
    reading: Reading,
    analyses: list[str],
    exported: Path,
) -> None:
    found = load(populations, Populations)
    clustered = load(centers, ClusteredFile)
    cells = load_cells(file.path, reading, np.flatnonzero(clustered.labels != DROPPED))
    annotated = annotate_cells(
        replace(cells, events=len(clustered.labels)),
        clustered,
        [load(path, Solution) for path in solutions],
        found,
        {name: load(path, Differentiation) for name, path in zip(analyses, differentiations, strict=True)},
    )
    if format == "fcs":
        write_fcs(exported, annotated, file.path)
    else:
        write_anndata(exported, annotated, sample_name, found)
