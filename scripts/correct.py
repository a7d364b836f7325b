from pathlib import Path

from vopo.cells.reading import Reading
from vopo.clustering.centers import ClusteredFile
from vopo.correction.samples import correct_file
from vopo.correction.stored import load_correction
from vopo.files import UserFile, load, save


def main(centers: Path, correction: Path, file: UserFile, reading: Reading, batch: str, corrected: Path) -> None:
    alignment = load_correction(correction).alignments[batch]
    save(corrected, correct_file(file.path, reading, load(centers, ClusteredFile), alignment))
