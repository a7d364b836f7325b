"""How many subjects a study needs to validate a fixed model, if it recruits and samples them as this one did."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from vopo.arrays import Vector
from vopo.outcomes.base import Outcomes
from vopo.outcomes.classes import Classes
from vopo.outcomes.quantity import Quantity
from vopo.outcomes.scores import Z95, auc_variance, effective_subjects
from vopo.outcomes.survival import Survival

POWER = 0.8
MARGIN = 0.05
SUBJECTS = np.arange(6, 10_001)
"""The sizes that are considered."""


@dataclass(frozen=True)
class StudySize:
    """For one true score. A number of subjects is None if it is beyond SUBJECTS."""

    truth: float
    power: Vector
    """For each of SUBJECTS, the chance that the study's 95% interval lies above chance."""
    to_confirm: int | None
    """For a power of POWER."""
    to_measure: int | None
    """For an interval of about MARGIN to each side."""


def size_study(outcomes: Outcomes, truth: float) -> StudySize | None:
    """None for a score that is no better than chance, or a type of outcome that has no formula here."""
    chance = outcomes.metric.chance
    if truth <= chance:
        return None
    truth = min(truth, 0.999)
    # an interval reaches down to the truths that could give the score, and near 1 those vary far more than it does
    below = truth - MARGIN
    # subjects who give unequal numbers of samples are worth fewer
    worth = SUBJECTS * effective_subjects(outcomes.subjects) / (outcomes.subjects.max() + 1)
    match outcomes:
        case Quantity():
            of_fishers_z = 1 / np.sqrt(np.maximum(worth - 3, 0.5))
            power = ndtr(np.arctanh(truth) / of_fishers_z - Z95)
            deviation = (1 - below**2) * of_fishers_z
        case Classes() | Survival():
            needed = chance + Z95 * _deviation(outcomes, chance, worth)
            power = ndtr((truth - needed) / _deviation(outcomes, truth, worth))
            deviation = _deviation(outcomes, below, worth)
        case _:
            return None
    return StudySize(truth, power, _fewest(power >= POWER), _fewest(Z95 * deviation <= MARGIN))


def _deviation(outcomes: Classes | Survival, truth: float, subjects: Vector) -> Vector:
    """Of the score in studies of these sizes, by the variance that the holdout's interval uses."""
    growth = subjects / effective_subjects(outcomes.subjects)
    if isinstance(outcomes, Survival):
        shape = auc_variance(truth, subjects / 2, subjects / 2) / auc_variance(0.5, subjects / 2, subjects / 2)
        return np.sqrt(outcomes.variance_at_chance() / growth * shape)
    return np.sqrt(outcomes.auc_variance(truth, growth))


def _fewest(is_enough: Vector) -> int | None:
    return int(SUBJECTS[is_enough.argmax()]) if is_enough.any() else None
