from pathlib import Path

from vopo.clustering.centers import FileRecord
from vopo.clustering.settings import Cohort
from vopo.features.matrices import Features
from vopo.features.settings import FeatureChoice
from vopo.features.variables import handling_variables, select_variables
from vopo.files import load, save
from vopo.populations.quality import count_events


def main(
    features: Path,
    centers: list[Path],
    cohort: Cohort,
    choice: FeatureChoice,
    samples: list[str],
    baselines: list[str],
    variables: Path,
    handling: Path,
) -> None:
    found = load(features, Features)
    save(variables, select_variables(found, cohort, choice, samples, baselines))
    counted = count_events(cohort.samples, [load(path, FileRecord) for path in centers])
    save(handling, handling_variables(found, cohort, counted.share_removed))
