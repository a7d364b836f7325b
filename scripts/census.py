from pathlib import Path

from vopo.cells.reading import Reading
from vopo.clustering.centers import ClusteredFile
from vopo.correction.stored import load_alignments
from vopo.files import load, save
from vopo.populations.census import join_censuses, take_census
from vopo.populations.membership import Placer


def main(
    centers: list[Path],
    correction: Path | None,
    pool: Path,
    solutions: list[Path],
    populations: Path,
    samples: list[str],
    files: list[Path],
    readings: list[Reading],
    batches: list[str],
    seed: int,
    census: Path,
) -> None:
    placer = Placer.of(populations, pool, solutions)
    alignments = load_alignments(correction)
    parts = []
    for sample, file, reading, batch, path in zip(samples, files, readings, batches, centers, strict=True):
        clustered = load(path, ClusteredFile)
        membership = placer.place(sample, clustered)
        unknown = placer.unknown(sample, clustered)
        alignment = alignments.get(batch)
        parts.append(take_census(sample, file, reading, alignment, membership, unknown, placer.populations, seed=seed))
    save(census, join_censuses(parts))
