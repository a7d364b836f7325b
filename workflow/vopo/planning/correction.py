"""The settings of the jobs that correct batches and compare them. None depends on an outcome."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from vopo.correction.settings import BatchFiles, Grouping, YardstickFile
from vopo.evaluation.acquisition import DATE, INSTRUMENT
from vopo.planning.checked import CheckedProject
from vopo.planning.files import PlannedFile
from vopo.planning.tubes import Tube
from vopo.project.batches import is_batch_like
from vopo.project.config import Settings
from vopo.project.panel import used_markers
from vopo.project.subjects import read_subjects

MOST_SAMPLES_COMPARED = 300


@dataclass(frozen=True)
class PlannedCorrection:
    batches: list[BatchFiles]
    """Empty without a correction."""
    yardstick_keys: list[str]
    """The key of each batch's files in turn."""
    batch_of: dict[str, str]
    """By key, of the files that are corrected."""
    uncorrected: dict[str, str]
    """The batch of each sample that is left as it is."""
    from_references: bool
    defining: list[int]
    """The markers that tell cell types apart."""

    @property
    def training(self) -> list[str]:
        return [batch.name for batch in self.batches if batch.is_training]


@dataclass(frozen=True)
class PlannedComparison:
    groupings: list[Grouping]
    """The correction's is first."""
    keys: list[str]
    subjects: dict[str, str]
    """By sample, in the order of `keys`."""


def plan_correction(tube: Tube, files: Mapping[str, PlannedFile]) -> PlannedCorrection:
    layout = tube.batch_layout
    if not layout:
        return PlannedCorrection([], [], batch_of={}, uncorrected={}, from_references=False, defining=[])
    key_of = {file.sample: key for key, file in files.items()}
    keys = {batch: [key_of[sample] for sample in samples] for batch, samples in layout.yardsticks.items()}
    markers = used_markers(tube.panel)
    of_types = [column for column, marker in enumerate(markers) if marker.role == "type"]
    return PlannedCorrection(
        batches=[
            BatchFiles(
                name=batch,
                files=[YardstickFile(files[key].file.path, files[key].reading) for key in own],
                is_training=batch in layout.training,
            )
            for batch, own in keys.items()
        ],
        yardstick_keys=[key for own in keys.values() for key in own],
        batch_of={key_of[sample]: batch for sample, batch in layout.batch_of.items() if batch in keys},
        uncorrected={sample: batch for sample, batch in layout.batch_of.items() if batch not in keys},
        from_references=bool(layout.references),
        defining=of_types or list(range(len(markers))),
    )


def plan_comparison(project: CheckedProject, tube: Tube, pooled: Mapping[str, PlannedFile]) -> PlannedComparison:
    of_cells = [settings for settings in project.config["analyses"].values() if "table" not in settings]
    keys = list(pooled)
    samples = [file.sample for file in pooled.values()]
    named = next((settings["subject"] for settings in of_cells if "subject" in settings), None)
    subjects = read_subjects(tube.sheet, named)
    rows = np.unique(np.linspace(0, len(samples) - 1, MOST_SAMPLES_COMPARED).round().astype(int))
    return PlannedComparison(
        groupings=_groupings(tube, of_cells, samples),
        keys=[keys[row] for row in rows],
        subjects={samples[row]: subjects[samples[row]] or samples[row] for row in rows},
    )


def _groupings(tube: Tube, analyses: list[Settings], samples: list[str]) -> list[Grouping]:
    """The columns that are named as batches, or else what the files say of how they were acquired."""
    sheet = tube.sheet
    corrected = [tube.batch_layout.column] if tube.batch_layout else []
    names = [*corrected, *(name for settings in analyses for name in settings.get("batch", [])), "batch"]
    columns = dict.fromkeys(filter(None, map(sheet.find, names)))
    files = tube.survey.files
    found = {
        DATE: {sample: file.date for sample, file in files.items()},
        INSTRUMENT: {sample: file.instrument for sample, file in files.items()},
    }
    candidates = {column: sheet.labels(column) for column in columns} or found
    return [
        Grouping(name, bool(columns), {sample: levels[sample] for sample in samples if levels[sample]})
        for name, levels in candidates.items()
        if name in corrected or is_batch_like([levels[sample] for sample in samples])
    ]
