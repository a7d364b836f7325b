"""Unzeroing, logits and standardising (Normolle et al.), learnt from the training samples alone."""

from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Matrix, Vector, random_stream
from vopo.features.gaps import column_medians, fill_gaps
from vopo.learners.learners import Learner, Predictor


@dataclass(frozen=True)
class Prepared:
    """Every sample's standardised values of the variables that vary among the training samples."""

    values: Matrix
    variables: Indices


def prepare(values: Matrix, scales: list[str], training: Indices, random: np.random.Generator) -> Prepared:
    """Transform all rows by what the `training` rows show. A row listed twice there counts twice."""
    kept = varying(values[training])
    transformed = transform(values[:, kept], np.array(scales)[kept], training, random)
    filled = fill_gaps(transformed, column_medians(transformed[training]))
    return Prepared((filled - filled[training].mean(axis=0)) / filled[training].std(axis=0), kept)


def with_preparation(learner: Learner, scales: list[str]) -> Learner:
    """`learner` on transformed values. Filling gaps and standardising are done for every learner anyway."""

    def fit(features: Matrix, values: Vector, seed: int) -> Predictor:
        kept = varying(features)

        def transformed(rows: Matrix) -> Matrix:
            both, random = np.vstack([features, rows]), random_stream(seed, "unzeroing")
            both[:, kept] = transform(both[:, kept], np.array(scales)[kept], np.arange(len(features)), random)
            return both

        predict = learner(transformed(features[:0]), values, seed)
        return lambda new: predict(transformed(new)[len(features) :])

    return fit


def varying(values: Matrix) -> Indices:
    return np.flatnonzero(np.fmax.reduce(values) > np.fmin.reduce(values))


def transform(values: Matrix, scales: Vector, training: Indices, random: np.random.Generator) -> Matrix:
    """Logits of proportions, logarithms of counts and concentrations, and other values as they are."""
    logged, proportions = np.isin(scales, ["count", "concentration"]), scales == "proportion"
    tenths = (1 - random.random(values.shape)) / 10
    transformed = values.astype(float)
    transformed[:, logged] = np.log(_unzero(values[:, logged], training, tenths[:, logged]))
    transformed[:, proportions] = _logit(values[:, proportions], training, tenths[:, proportions])
    return transformed


def _logit(shares: Matrix, training: Indices, tenths: Matrix) -> Matrix:
    inside, outside = _unzero(shares, training, tenths), _unzero(1 - shares, training, tenths)
    return np.log(np.where(shares == 1, 1 - outside, inside) / np.where(shares == 0, 1 - inside, outside))


def _unzero(values: Matrix, training: Indices, tenths: Matrix) -> Matrix:
    """Replace each 0 by a random value below a tenth of the variable's smallest positive training value."""
    smallest = np.where(values[training] > 0, values[training], np.inf).min(axis=0)
    return np.where(values == 0, tenths * smallest, values)
