"""Outcomes and designs from bare values."""

import numpy as np

from vopo.features.blocks import Block
from vopo.outcomes.classes import Classes
from vopo.outcomes.levels import number_levels
from vopo.outcomes.quantity import Quantity
from vopo.project.design import Design


def outcomes_of(values, classes=(), subjects=None, name="outcome"):
    """Classes where some are named (a string names one per letter), else a quantity. By default a subject each."""
    numbers = np.arange(len(values)) if subjects is None else number_levels(list(subjects))
    if classes:
        return Classes(name, np.array(values, dtype=np.intp), numbers, list(classes))
    return Quantity(name, np.array(values, dtype=float), numbers)


def design_of(values, classes=(), subjects=None, name="outcome", samples=None, **rest):
    samples = samples or [f"s{row:03}" for row in range(len(values))]
    subjects = samples if subjects is None else [str(subject) for subject in subjects]
    return Design(samples, subjects, outcomes_of(values, classes, subjects, name), **rest)


def block_of(values, samples=None, scales=()):
    """With the samples that `design_of` names."""
    samples = samples or [f"s{row:03}" for row in range(len(values))]
    names = [f"v{column}" for column in range(values.shape[1])]
    return Block.of(values, samples, names, source="simulated", scales=scales)
