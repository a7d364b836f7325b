"""Unzeroing, logits and standardising (Normolle et al.), learnt from the training samples alone."""

from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Matrix
from vopo.features.gaps import draw_into_gaps
from vopo.features.logits import Logits, varying


@dataclass(frozen=True)
class Prepared:
    """Every sample's standardised values of the variables that vary among the training samples."""

    values: Matrix
    variables: Indices


def prepare(values: Matrix, scales: list[str], training: Indices, random: np.random.Generator) -> Prepared:
    """Transform all rows by what the `training` rows show. A row listed twice there counts twice."""
    kept = varying(values[training])
    logits = Logits.learn(values[np.ix_(training, kept)], np.array(scales)[kept])
    transformed = logits.apply(values[:, kept], random)
    filled = draw_into_gaps(transformed, transformed[training], random)
    return Prepared((filled - filled[training].mean(axis=0)) / filled[training].std(axis=0), kept)
