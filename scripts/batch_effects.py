from pathlib import Path

from vopo.clustering.centers import SampleCenters
from vopo.correction.effects import measure_batch_effects
from vopo.correction.settings import Grouping
from vopo.files import load
from vopo.records import save_record


def main(
    before: list[Path],
    after: list[Path],
    groupings: list[Grouping],
    subjects: dict[str, str],
    markers: list[str],
    seed: int,
    effects: Path,
) -> None:
    found = measure_batch_effects(
        [load(path, SampleCenters) for path in before],
        [load(path, SampleCenters) for path in after],
        groupings,
        subjects=subjects,
        markers=markers,
        seed=seed,
    )
    save_record(effects, found)
