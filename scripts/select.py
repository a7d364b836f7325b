from pathlib import Path

from vopo.clustering.settings import Cohort
from vopo.features.matrices import Features
from vopo.features.rows import rows_of
from vopo.features.settings import FeatureChoice
from vopo.features.variables import handling_variables, select_variables
from vopo.files import load, save
from vopo.populations.quality import EventCounts


def main(
    features: Path,
    counts: Path,
    cohort: Cohort,
    choice: FeatureChoice,
    samples: list[str],
    baselines: list[str],
    variables: Path,
    handling: Path,
) -> None:
    found = load(features, Features)
    save(variables, select_variables(found, cohort, choice, samples, baselines))
    counted = load(counts, EventCounts)
    share_removed = counted.share_removed[rows_of(cohort.samples, counted.samples)]
    save(handling, handling_variables(found, cohort, share_removed))
