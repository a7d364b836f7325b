from pathlib import Path

from vopo.cells.load import load_cells
from vopo.cells.reading import Reading
from vopo.clustering.centers import ClusteredFile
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
    annotated = annotate_cells(
        load_cells(file.path, reading),
        load(centers, ClusteredFile),
        [load(path, Solution) for path in solutions],
        found,
        {name: load(path, Differentiation) for name, path in zip(analyses, differentiations, strict=True)},
    )
    if format == "fcs":
        write_fcs(exported, annotated, file.path)
    else:
        write_anndata(exported, annotated, sample_name, found)
