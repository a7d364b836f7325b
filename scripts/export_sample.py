from pathlib import Path

from vopo.cells.load import load_cells, untransform
from vopo.cells.reading import Reading
from vopo.clustering.centers import ClusteredFile
from vopo.correction.stored import load_alignments
from vopo.files import UserFile, load
from vopo.populations.exports import score_cells, write_fcs, write_sample_anndata
from vopo.populations.membership import Placer
from vopo.populations.records import Differentiation, PopulationNames
from vopo.project.facts import Facts


def main(
    centers: Path,
    correction: Path | None,
    pool: Path,
    solutions: list[Path],
    populations: Path,
    names: Path | None,
    differentiations: list[Path],
    sample_name: str,
    file: UserFile,
    reading: Reading,
    batch: str,
    analyses: list[str],
    facts: Facts,
    exported: Path,
) -> None:
    """Only AnnData has `names` and `facts`, so that changing those copies no FCS file again."""
    placer = Placer.of(populations, pool, solutions)
    found = placer.populations
    membership = placer.place(sample_name, load(centers, ClusteredFile))
    cells = load_cells(file.path, reading, membership.cell_rows).values
    if alignment := load_alignments(correction).get(batch):
        cells = alignment.apply(cells)
    by_name = {name: load(path, Differentiation) for name, path in zip(analyses, differentiations, strict=True)}
    scores = score_cells(cells, placer, by_name)
    if names:
        write_sample_anndata(exported, cells, membership, scores, found, load(names, PopulationNames), facts)
    else:
        corrected = dict(zip(found.markers, untransform(cells, reading).T, strict=True)) if alignment else {}
        write_fcs(exported, file.path, membership, scores, found, corrected)
