"""From clustered files to a correction, and from a correction to corrected centers. No file is clustered again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from vopo.arrays import Indices, Matrix
from vopo.cells.load import load_cells
from vopo.cells.reading import Reading
from vopo.clustering.centers import DROPPED, ClusteredFile, SampleCenters, center_medians, mean_and_deviation
from vopo.clustering.kmeans import clustering_from_labels
from vopo.correction.alignment import Alignment, Correction, Yardstick, draw_cells, fit_correction
from vopo.correction.settings import BatchFiles, YardstickFile
from vopo.errors import InputError, listed
from vopo.files import load

FEWEST_CELLS = 200

Centers = TypeVar("Centers", bound=SampleCenters)


@dataclass(frozen=True)
class _Labels:
    """A part of a `ClusteredFile`, read without the rest."""

    labels: Indices


def correct_cohort(
    batches: Sequence[BatchFiles], centers: Sequence[Path], *, from_references: bool, defining: Sequence[int], seed: int
) -> Correction:
    """`centers` holds the clustering of each batch's files in turn, which says which events are cells."""
    remaining = iter(centers)
    yardsticks = {}
    for batch in batches:
        drawn = [_draw(file, next(remaining), len(batch.files), seed) for file in batch.files]
        yardsticks[batch.name] = checked_yardstick(drawn, [file.path for file in batch.files])
    training = {batch.name: yardsticks[batch.name] for batch in batches if batch.is_training}
    correction = fit_correction(training, from_references=from_references, defining=defining, seed=seed)
    for batch in batches:
        if not batch.is_training:
            correction = correction.with_batch(batch.name, yardsticks[batch.name])
    return correction


def checked_yardstick(drawn: Sequence[Matrix], paths: Sequence[Path]) -> Yardstick:
    yardstick = Yardstick.of_drawn(drawn)
    if len(yardstick.cells) < FEWEST_CELLS:
        raise InputError(
            f"{listed(paths)}: a batch is to be aligned by {len(yardstick.cells)} cells, and that takes at least "
            f"{FEWEST_CELLS}. Give it a further sample to be aligned by, or leave the batch out."
        )
    return yardstick


def correct_file(path: Path, reading: Reading, clustered: ClusteredFile, alignment: Alignment) -> ClusteredFile:
    rows = np.flatnonzero(clustered.labels != DROPPED)
    return correct_centers(clustered, load_cells(path, reading, rows).values, clustered.labels[rows], alignment)


def correct_centers(sample: Centers, cells: Matrix, labels: Indices, alignment: Alignment) -> Centers:
    """Each center becomes the mean of its corrected cells. The curves bend, so to correct the mean would be biased."""
    corrected = alignment.apply(cells)
    mean, deviation = mean_and_deviation(corrected)
    return replace(
        sample,
        centers=clustering_from_labels(corrected, labels).centers,
        examples=alignment.apply(sample.examples),
        mean=mean,
        deviation=deviation,
        medians=center_medians(corrected, labels) if sample.medians.size else sample.medians,
    )


def _draw(file: YardstickFile, centers: Path, samples: int, seed: int) -> Matrix:
    events = np.flatnonzero(load(centers, _Labels).labels != DROPPED)
    drawn = events[draw_cells(len(events), samples, seed)]
    found = load_cells(file.path, file.reading, np.sort(drawn))
    return found.values[np.searchsorted(found.rows, drawn)]
