from pathlib import Path

from vopo.cells.load import load_cells
from vopo.cells.reading import Reading
from vopo.clustering.centers import ClusteredFile
from vopo.clustering.solutions import Solution
from vopo.files import load
from vopo.job import Settings, run_job
from vopo.populations.exports import annotate_cells, write_anndata, write_fcs
from vopo.populations.records import Differentiation, Populations


def main(
    settings: Settings,
    file: Path,
    reading: Reading,
    sample: str,
    centers: Path,
    solutions: list[Path],
    populations: Path,
    differentiations: list[Path],
    exported: Path,
) -> None:
    found = load(populations, Populations)
    annotated = annotate_cells(
        load_cells(file, reading),
        load(centers, ClusteredFile),
        [load(path, Solution) for path in solutions],
        found,
        {name: load(path, Differentiation) for name, path in zip(settings["analyses"], differentiations, strict=True)},
    )
    if exported.suffix == ".fcs":
        write_fcs(exported, annotated, file)
    else:
        write_anndata(exported, annotated, settings["samples"][sample], found)


run_job(main)
