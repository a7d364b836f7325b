from pathlib import Path

from vopo.correction.samples import correct_cohort
from vopo.correction.settings import BatchFiles
from vopo.correction.stored import StoredCorrection
from vopo.files import save


def main(
    centers: list[Path],
    batches: list[BatchFiles],
    from_references: bool,
    defining: list[int],
    seed: int,
    correction: Path,
) -> None:
    fitted = correct_cohort(batches, centers, from_references=from_references, defining=defining, seed=seed)
    save(correction, StoredCorrection.of(fitted))
