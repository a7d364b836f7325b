"""Rows by sample name."""

from collections.abc import Sequence

import numpy as np

from vopo.arrays import Indices, Matrix
from vopo.project.design import Design


def rows_of(wanted: Sequence[str], samples: Sequence[str]) -> Indices:
    position = {sample: row for row, sample in enumerate(samples)}
    return np.array([position[sample] for sample in wanted], dtype=np.intp)


def values_for(design: Design, matrix: Matrix, samples: Sequence[str]) -> Matrix:
    """The design's rows of a matrix of `samples`, less each one's baseline if it has one."""
    values = matrix[rows_of(design.samples, samples)]
    return values - matrix[rows_of(design.baselines, samples)] if design.baselines else values
