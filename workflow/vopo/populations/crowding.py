"""Frequencies add up to one, so a large population that grows makes every other one smaller."""

import numpy as np

from vopo.arrays import Matrix, Vector
from vopo.outcomes.contrasts import ERROR, Contrast

FEWEST_POPULATIONS = 5


def p_values_beside_the_rest(logged: Matrix, contrast: Contrast, nuisance: Matrix) -> Vector | None:
    """From samples x populations of log frequencies: a test of each, less the shift that its sample's have in common.

    None unless that common shift, the median log ratio to the usual frequency, goes with the outcome.
    """
    if logged.shape[1] < FEWEST_POPULATIONS:
        return None
    common = np.median(logged - logged.mean(axis=0), axis=1, keepdims=True)
    if contrast.p_values(common, nuisance)[0] > ERROR:
        return None
    p_values = contrast.p_values(logged - common, nuisance)
    if len(contrast.outcomes.class_sizes()) > 2:  # a direction is then that of whichever class stands out
        return p_values
    # a share may fall, and yet fall less than the rest
    agree = contrast.effects(logged - common, nuisance).direction == contrast.effects(logged, nuisance).direction
    return np.where(agree, p_values, 1)
