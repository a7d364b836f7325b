from pathlib import Path

from vopo.cells.reading import Reading
from vopo.files import save
from vopo.populations.atlas import AtlasSource, build_atlas


def main(
    centers: list[Path], files: list[Path], readings: list[Reading], method: str, cells: int, seed: int, atlas: Path
) -> None:
    sources = list(map(AtlasSource, files, readings, centers))
    save(atlas, build_atlas(sources, method=method, cells=cells, seed=seed))
