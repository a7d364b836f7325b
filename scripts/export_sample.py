from dataclasses import replace
from pathlib import Path

import numpy as np

from vopo.cells.load import load_cells, untransform
from vopo.cells.reading import Reading
from vopo.clustering.centers import DROPPED, ClusteredFile
from vopo.clustering.solutions import Solution
from vopo.correction.stored import load_alignments
from vopo.files import UserFile, load
from vopo.populations.exports import annotate_cells, write_anndata, write_fcs
from vopo.populations.records import Differentiation, Populations


def main(
    format: str,
    centers: Path,
    correction: Path | None,
    solutions: list[Path],
    populations: Path,
    differentiations: list[Path],
    sample_name: str,
    file: UserFile,
    reading: Reading,
    batch: str,
    analyses: list[str],
    exported: Path,
) -> None:
    found = load(populations, Populations)
    clustered = load(centers, ClusteredFile)
    cells = load_cells(file.path, reading, np.flatnonzero(clustered.labels != DROPPED))
    alignment = load_alignments(correction).get(batch)
    if alignment:
        cells = replace(cells, values=alignment.apply(cells.values))
    annotated = annotate_cells(
        replace(cells, events=len(clustered.labels)),
        clustered,
        [load(path, Solution) for path in solutions],
        found,
        {name: load(path, Differentiation) for name, path in zip(analyses, differentiations, strict=True)},
    )
    if format == "fcs":
        corrected = dict(zip(found.markers, untransform(cells.values, reading).T, strict=True)) if alignment else {}
        write_fcs(exported, annotated, file.path, corrected)
    else:
        write_anndata(exported, annotated, sample_name, found)
