"""Smooth curves through the gaps between a batch's quantiles and the goal's.

A type's curve is the sum of one for the whole marker and one of its own. Both are Gaussian processes, so a type follows
its own quantiles where it has many cells, and the other types' where it has few or none.
"""

from functools import cache

import numpy as np

from vopo.arrays import Matrix

NODES = 32
# How large the curves are expected to be, as shares of the marker's range.
_MARKER_EFFECT = 0.3
_TYPE_EFFECT = 0.06
# The share of the range over which a curve bends.
_REACH = 0.5
_SHAPES = 10
_LEAST_SLOPE = 0.05


def fit_shifts(places: Matrix, gaps: Matrix, variances: Matrix, spreads: Matrix) -> Matrix:
    """Types x markers x nodes: what to add to a value at each node.

    All arguments are types x markers x quantiles, in units of the marker's range: the batch's quantiles, how far the
    goal's lie above them, the variance of that, and how widely the type's cells are spread.
    """
    shapes = _shapes_at(places)
    amounts = _posterior_mean(shapes, gaps, 1 / variances)
    # A population that is larger in one batch pulls a few quantiles far away. That is no shift of the marker.
    misses = (gaps - (shapes @ amounts[..., None])[..., 0]) / spreads
    amounts = _posterior_mean(shapes, gaps, 1 / variances / (1 + np.square(2 * misses)))
    return _keeping_order(amounts @ _shapes().T)


@cache
def _shapes() -> Matrix:
    """Nodes x shapes: the main components of Matérn's process of order 3/2. A curve is a weighted sum of them."""
    nodes = np.linspace(0, 1, NODES)
    distances = np.sqrt(3) * np.abs(nodes[:, None] - nodes) / _REACH
    variances, vectors = np.linalg.eigh((1 + distances) * np.exp(-distances))
    return (vectors * np.sqrt(variances))[:, -_SHAPES:]


def _shapes_at(places: Matrix) -> Matrix:
    positions = np.clip(places, 0, 1) * (NODES - 1)
    nodes = np.minimum(positions.astype(np.intp), NODES - 2)
    steps = np.diff(_shapes(), axis=0)
    return _shapes().take(nodes, axis=0) + steps.take(nodes, axis=0) * (positions - nodes)[..., None]


def _posterior_mean(shapes: Matrix, gaps: Matrix, precisions: Matrix) -> Matrix:
    """Types x markers x shapes: how much of each shape is in each curve."""
    weighted = (shapes * precisions[..., None]).swapaxes(-1, -2)
    information = weighted @ shapes
    evidence = weighted @ gaps[..., None]
    identity = np.eye(_SHAPES)

    # what each type says of the marker's curve, allowing for a curve of its own
    discount = np.linalg.inv(identity + _TYPE_EFFECT**2 * information)
    information = discount @ information
    evidence = discount @ evidence
    of_marker = np.linalg.solve(identity / _MARKER_EFFECT**2 + information.sum(axis=0), evidence.sum(axis=0))
    of_type = _TYPE_EFFECT**2 * (evidence - information @ of_marker)
    return (of_marker + of_type)[..., 0]


def _keeping_order(shifts: Matrix) -> Matrix:
    """Within a type, the brighter of two cells stays the brighter."""
    ramp = (1 - _LEAST_SLOPE) * np.linspace(0, 1, NODES)
    images = shifts + ramp
    raised = np.maximum.accumulate(images, axis=-1)
    lowered = np.minimum.accumulate(images[..., ::-1], axis=-1)[..., ::-1]
    return (raised + lowered) / 2 - ramp
