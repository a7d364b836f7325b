"""Resampling subjects, and fitting the five methods to each resample."""

from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Matrix, random_stream
from vopo.tables.methods import FITTERS, Training
from vopo.tables.prepare import prepare

FOLDS = 10


@dataclass(frozen=True)
class Resamples:
    numbers: Indices
    copies: Matrix
    """Resamples x samples; 0 is out of bag."""
    correct: Matrix
    """Resamples x methods x samples."""
    coefficients: Matrix
    """Resamples x methods x variables."""


def bootstrap(
    values: Matrix, scales: list[str], targets: Indices, subjects: Indices, numbers: range, seed: int
) -> Resamples:
    """The resamples with these numbers. `targets` are 0 or 1, and `subjects` count from 0."""
    copies = np.zeros((len(numbers), len(targets)), dtype=np.int32)
    correct = np.zeros((len(numbers), len(FITTERS), len(targets)), dtype=bool)
    coefficients = np.zeros((len(numbers), len(FITTERS), len(scales)), dtype=np.float32)
    for row, number in enumerate(numbers):
        random = random_stream(seed, "gates bootstrap", number)
        copies[row], folds = resample_subjects(targets, subjects, random)
        prepared = prepare(values, scales, np.repeat(np.arange(len(targets)), copies[row]), random)
        if not prepared.variables.size:
            correct[row] = targets == (np.average(targets, weights=copies[row]) > 0.5)
            continue
        training = Training(prepared.values, targets, copies[row], folds).rows(copies[row] > 0)
        for method, fitter in enumerate(FITTERS.values()):
            fit = fitter(training, random)
            correct[row, method] = (fit.probability(prepared.values) > 0.5) == targets
            coefficients[row, method, prepared.variables] = fit.coefficients
    return Resamples(np.array(numbers, dtype=int), copies, correct, coefficients)


def resample_subjects(targets: Indices, subjects: Indices, random: np.random.Generator) -> tuple[Indices, Indices]:
    """Each sample's number of copies, and its inner fold, both of which are its subject's.

    Subjects are drawn among those with the same set of outcomes, so no resample lacks a class.
    """
    strata = np.zeros(subjects.max() + 1, dtype=int)
    np.bitwise_or.at(strata, subjects, 1 << targets)
    groups = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
    draws = [random.choice(group, len(group)) for group in groups]
    dealt = np.concatenate([random.permutation(np.unique(draw)) for draw in draws])
    folds = np.zeros_like(strata)
    folds[dealt] = np.arange(len(dealt)) % FOLDS
    return np.bincount(np.concatenate(draws), minlength=len(strata))[subjects], folds[subjects]


def join_resamples(chunks: list[Resamples]) -> Resamples:
    """In order of number, however they were divided."""
    order = np.argsort(np.concatenate([chunk.numbers for chunk in chunks]))
    return Resamples(
        **{name: np.concatenate([vars(chunk)[name] for chunk in chunks])[order] for name in vars(chunks[0])}
    )
