"""The size of one ion in each channel of a mass cytometer, which shows in the background however rare the marker.

The instrument spreads a count of n evenly over the unit below it, and some programs do so with zeros too. Normalising
scales all channels alike, but arcsinh(x / 5) makes that unit a fifth as wide in the channels that it was applied to.
"""

from typing import NamedTuple

import numpy as np

from vopo.arrays import Mask, Matrix, Vector

_TRACE = 0.05  # what compensation leaves of a zero
_TRANSFORMED_ION = 0.2
_RAW_ION = 0.8  # after normalisation, it may be less than 1
_FEWEST = 20


class Ions(NamedTuple):
    """By channel. Both are false where the background does not tell."""

    are_shrunk: Mask
    are_whole: Mask


def weigh_ions(values: Matrix, is_raw: Mask) -> Ions:
    """A sign counts only if no channel that `is_raw` has it too."""
    is_whole = (values == values.round()).all(axis=0)
    if is_whole[is_raw].all():  # the counts were not spread
        return Ions(~is_whole, is_whole)

    def count(above: float, most: float) -> Vector:
        return np.asarray(np.sum((values > above) & (values <= most), axis=0), float)

    # The lowest values crowd into a fifth of the unit, and fill that evenly.
    single = count(_TRACE, _RAW_ION)
    low = count(_TRACE, _TRANSFORMED_ION)
    usual = max(low[is_raw].sum() / max(single[is_raw].sum(), 1), (_TRANSFORMED_ION - _TRACE) / (_RAW_ION - _TRACE))
    error = np.sqrt(usual * (1 - usual) * single)
    is_crowded = low > np.maximum(1.5 * usual * single, usual * single + 4.5 * error + 1)
    is_crowded &= count((_TRACE + _TRANSFORMED_ION) / 2, _TRANSFORMED_ION) > low / 4

    # Any mixture of Poisson counts has ones² ≤ 2 · zeros · twos. Transformed, up to five ions pass for one.
    zeros = count(-np.inf, 0)
    has_too_many_ones = np.square(count(0, 1)) > 15 * 2 * (zeros + 3) * (count(1, 2) + 3)
    # A gate on the channel may have taken the zeros or the twos.
    has_too_many_ones &= (zeros > 0) & ((count(2, np.inf) > 0) | (zeros < len(values) / 4))

    # Zeros that were spread reach a fifth as far down.
    negative = np.sum(values < 0, axis=0)
    depth = np.where(negative >= _FEWEST, -np.minimum(values, 0).sum(axis=0) / np.maximum(negative, 1), np.nan)
    raw_depths = depth[is_raw & (negative >= _FEWEST)]
    are_spread_alike = len(raw_depths) >= 2 and np.quantile(raw_depths, 0.8) < 2 * raw_depths.min()
    depth /= np.median(raw_depths) if are_spread_alike else np.nan

    are_shrunk = np.zeros_like(is_raw)
    for sign in (is_crowded, has_too_many_ones, (depth > 1 / 8) & (depth < 1 / 3)):
        are_shrunk |= sign & ~sign[is_raw].any()
    is_dim = (zeros > 0.4 * len(values)) & (single > count(_TRACE, np.inf) / 3)
    is_dim_and_even = is_dim & (low < 1.3 * usual * single)
    return Ions(are_shrunk, ~are_shrunk & ((is_dim_and_even & (single >= _FEWEST)) | (depth > 1 / 2)))
