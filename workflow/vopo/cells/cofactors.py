"""The cofactor that suits a fluorescence channel's values."""

import numpy as np

from vopo.arrays import Vector


def estimate_cofactor(values: Vector) -> float:
    """About twice the deviation of the unstained cells, so that they form one peak within arcsinh's linear part."""
    values = values.astype(float)
    negative = values[values < 0]
    positive = values[values > 0]
    floor = values.min()
    at_floor = np.count_nonzero(values == floor)
    fewest = max(10, len(values) / 500)
    if len(negative) >= fewest:
        # Only noise falls below zero. Of a normal population around zero, this median is 0.67 deviations.
        return _rounded(3 * np.median(-negative))
    if not len(positive):
        return 1.0
    if at_floor >= fewest:
        # Noise below the floor was cut off. Its mirror image lies just above, with this rank at 0.32 deviations.
        rank = at_floor + min(at_floor, len(values) - at_floor) / 4
        return _rounded(max(6 * (np.quantile(values, rank / len(values)) - floor), 2 * positive.min()))
    # Log amplifiers give no negative values. There the dimmest cells' own brightness measures the background.
    return _rounded(2 * np.quantile(positive, 0.01))


def _rounded(width: float) -> float:
    return float(f"{width:.2g}")
