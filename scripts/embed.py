from pathlib import Path

from vopo.cells.reading import Reading
from vopo.correction.stored import load_alignments
from vopo.files import save
from vopo.populations.atlas import AtlasSource, build_atlas


def main(
    centers: list[Path],
    correction: Path | None,
    files: list[Path],
    readings: list[Reading],
    batches: list[str],
    method: str,
    cells: int,
    seed: int,
    atlas: Path,
) -> None:
    alignments = map(load_alignments(correction).get, batches)
    sources = list(map(AtlasSource, files, readings, centers, alignments))
    save(atlas, build_atlas(sources, method=method, cells=cells, seed=seed))
