"""Debris and doublets in flow cytometry, from scattered light."""

import numpy as np

from vopo.arrays import Matrix, Vector
from vopo.cells.cleaning.density import Density, Peak, quantile, spread, stands_out
from vopo.cells.cleaning.steps import Axis, Cut, Events, Role, axis_of, level, upright

_SUBSTANTIAL = 0.03
# Forward scatter, as a share of that of the next larger cells.
_SURELY_CELLS = 0.6
_PERHAPS_CELLS = 0.35
_SMALLEST_CELLS = 0.25
_NO_CELL = 0.2
_WIDEST_CELLS = 0.3  # the deviation of the logarithm
_FEWEST_FOR_A_VALLEY = 1_000  # among fewer, a twentieth of the events make no peak, and could be the lymphocytes
_SMOOTHER = 0.5
_SLAB = np.log(1.4)
# On the arcsinh scale.
_STAINED = 1.5
_BRIGHTER = 0.5
_DIMMER = 1.5
# A pulse's length, as a multiple of a single cell's. Two cells in a row give up to 2.
_LONGEST_SINGLET = 1.2
_SHORTEST_DOUBLETS = 1.28
_SURELY_DOUBLETS = 1.35
_FAR = 4.5
_PULSE = (Role.PULSE_AREA, Role.PULSE_HEIGHT, Role.PULSE_WIDTH)


def find_debris(events: Events, markers: Matrix) -> Cut | None:
    """Debris lies below the smallest population of cells. `markers` are the same events' transformed stains."""
    if Role.FORWARD not in events:
        return None
    forward = events[Role.FORWARD]
    x = axis_of(events, Role.FORWARD)
    y = axis_of(events, Role.SIDE) if Role.SIDE in events else Axis("Event", np.arange(len(forward)))
    if quantile(forward, 0.25) <= 0:  # the particles are too small for this detector
        return Cut(None, x, y)
    size = np.log(np.maximum(forward, quantile(forward, 0.99) / 200))
    density = Density.of(size, resolution=0.04)
    cells = _smallest_cells(density, size, markers)
    foot = _foot(density, cells) if len(size) >= _FEWEST_FOR_A_VALLEY else _far_below(cells)
    least = float(np.exp(_below_small_cells(foot, cells, size, events, markers)))
    return Cut(lambda events: events[Role.FORWARD] < least, x, y, upright(least))


def _smallest_cells(density: Density, size: Vector, markers: Matrix) -> Peak:
    """Going down from the largest peak, each that is not far below the last, and is like cells in shape and stain."""
    largest = [peak for peak in density.peaks if peak.share >= _SUBSTANTIAL] or density.peaks
    cells = largest[-1]
    threshold = quantile(size, 0.002)
    for peak in reversed(density.peaks[: density.peaks.index(cells)]):
        ratio = np.exp(peak.position - cells.position)
        is_whole = peak.position - threshold > 2 * peak.right  # debris is cut off by the instrument's threshold
        is_population = (is_whole and peak.right <= _WIDEST_CELLS) or peak.share > cells.share
        is_stained = _brightest(markers, size, peak) >= _brightest(markers, size, cells) - _DIMMER
        if ratio >= _SURELY_CELLS or (ratio >= _PERHAPS_CELLS and is_population and is_stained):
            cells = peak
    return cells


def _brightest(markers: Matrix, size: Vector, peak: Peak) -> float:
    """The level of an event's brightest marker that a third of this peak's events reach."""
    near = np.flatnonzero((size > peak.position - peak.left) & (size < peak.position + peak.right))[:500]
    return float(quantile(markers[near].max(axis=1, initial=0), 0.67)) if len(near) else 0.0


def _below_small_cells(foot: float, cells: Peak, size: Vector, events: Events, markers: Matrix) -> float:
    """The boundary, moved below any small events that are cells too.

    Beside granulocytes or tumour cells, lymphocytes can be as small as debris is beside lymphocytes, and may make no
    peak of their own. They give themselves away by a marker that is brighter, or by far less granularity.
    """
    larger = np.flatnonzero(size >= min(cells.position - cells.left, size.max()))[:1_000]
    middle, high = quantile(markers[larger], [0.5, 0.8])
    bright = np.maximum(np.maximum(high, middle + _BRIGHTER), _STAINED)
    may_live = np.ones(len(size), bool)
    if Role.VIABILITY in events:  # dying cells shrink, and bind anything
        dim, usual = quantile(events[Role.VIABILITY][larger], [0.05, 0.5])
        may_live = events[Role.VIABILITY] <= usual + 2 * (usual - dim)
    granularity = events[Role.SIDE] / np.exp(size) if Role.SIDE in events else np.ones(len(size))
    nearest = np.argsort(np.abs(size[larger] - cells.position))[:100]
    is_smooth = granularity < _SMOOTHER * np.median(granularity[larger[nearest]])
    for top in np.arange(foot, cells.position + np.log(_SMALLEST_CELLS), -_SLAB):
        small = np.flatnonzero((size < top) & (size >= top - _SLAB))[:1_000]
        votes = (markers[small[may_live[small]]] > bright).sum(axis=0).max(initial=0)
        if top - _SLAB / 2 > cells.position + np.log(_PERHAPS_CELLS):
            votes = max(votes, is_smooth[small].sum())
        if len(small) >= 5 and votes > (len(small) + np.sqrt(len(small))) / 2:
            foot = top - 1.5 * _SLAB
    return foot


def _far_below(cells: Peak) -> float:
    return float(cells.position - max(_FAR * cells.left, -np.log(_NO_CELL)))


def _foot(density: Density, cells: Peak) -> float:
    """Where the cells rise from the valley above the debris. Without a valley, far below them."""
    # Debris is spread over decades, and shows as a heap only on the linear scale.
    lower = [peak.position for peak in density.peaks if peak.position < cells.position and peak.share >= 0.003]
    between = (density.grid >= max(lower, default=-np.inf)) & (density.grid < cells.position)
    grid = density.grid[between]
    counts = density.counts[between]
    linear = counts / np.exp(grid - cells.position)
    heights = np.where(counts >= 5, linear, 0)
    if not heights.any():
        return _far_below(cells)
    heaps = np.maximum.accumulate(heights)
    valley = int(np.where(heaps > 0, linear / heaps, np.inf).argmin())
    heap = int(heights[: valley + 1].argmax())
    is_valley = stands_out(counts[heap], counts[heap] * linear[valley] / linear[heap])
    if not is_valley or not stands_out(counts[-1], counts[valley]):
        return _far_below(cells)
    # At twice the valley's density there are as many cells as debris.
    is_floor = counts[valley:] <= 2 * counts[valley] + np.sqrt(counts[valley]) + 0.5
    end = grid[valley + np.flatnonzero(is_floor)[-1]]
    return float(max(grid[valley], min(end, cells.position - 3 * min(cells.left, cells.right))))


def find_doublets(events: Events) -> Cut | None:
    """Two cells in a row make a longer pulse than one cell of the same height and granularity."""
    length = _pulse_length(events)
    if length is None or any(quantile(events[role], 0.1) <= 0 for role in _PULSE if role in events):
        return None  # or the pulses are lost in the detector's noise
    sizes = _sizes(events)
    some = slice(None, None, len(sizes) // 3_000 + 1)
    centre = np.median(sizes[some], axis=0)
    coefficients = _fit_singlets(sizes[some] - centre, length[some])

    def excess(events: Events) -> Vector:
        return np.asarray(_pulse_length(events) - (_sizes(events) - centre) @ coefficients[1:] - coefficients[0])

    own = excess(events)
    longest = _longest_singlet(np.clip(own, -1, 1.5))
    x = axis_of(events, Role.PULSE_HEIGHT if Role.PULSE_HEIGHT in events else Role.PULSE_AREA)
    y = Axis("Relative pulse length", np.exp(np.clip(own, -3, 3)))
    return Cut(lambda events: excess(events) > longest, x, y, level(float(np.exp(longest))))


def _pulse_length(events: Events) -> Vector | None:
    """Its logarithm, in any unit."""
    if Role.PULSE_AREA in events and Role.PULSE_HEIGHT in events:
        return _log(events[Role.PULSE_AREA]) - _log(events[Role.PULSE_HEIGHT])
    if Role.PULSE_WIDTH in events and (Role.PULSE_AREA in events or Role.PULSE_HEIGHT in events):
        return _log(events[Role.PULSE_WIDTH])
    return None


def _sizes(events: Events) -> Matrix:
    """Heights where there are any, since a second cell adds little to those."""
    if Role.PULSE_HEIGHT in events:
        forward = _log(events[Role.PULSE_HEIGHT])
    else:
        forward = _log(events[Role.PULSE_AREA]) - _log(events[Role.PULSE_WIDTH])
    sides = [_log(events[role]) for role in (Role.SIDE_HEIGHT, Role.SIDE) if role in events]
    return np.column_stack([forward, *sides[:1]])


def _log(values: Vector) -> Vector:
    return np.asarray(np.log(np.maximum(values, 1e-6)))


def _fit_singlets(sizes: Matrix, length: Vector) -> Vector:
    """A plane under the doublets: a regression for the lower third, then least squares on the events near it."""
    design = np.column_stack([np.ones(len(sizes)), np.clip(sizes, -3, 3)])
    residuals = length - np.median(length)
    for _ in range(12):
        weights = np.where(residuals > 0, 1, 2) / np.maximum(np.abs(residuals), 0.01)
        residuals = length - design @ _weighted_fit(design, length, weights)
    is_near = np.abs(residuals) < 3 * spread(residuals) + 1e-6
    return _weighted_fit(design, length, is_near.astype(float)).astype(np.float32)


def _weighted_fit(design: Matrix, target: Vector, weights: Vector) -> Vector:
    weighted = design.T * weights
    return np.asarray(np.linalg.lstsq(weighted @ design, weighted @ target)[0])


def _longest_singlet(excess: Vector) -> float:
    density = Density.of(excess, resolution=0.015)
    main = max(density.peaks, key=lambda peak: peak.share if peak.position < np.log(_LONGEST_SINGLET) else 0)
    doubled = main.position + np.log(_SHORTEST_DOUBLETS)
    singlets = [peak for peak in density.peaks if peak is main or (peak.position < doubled and peak.share > 0.02)][-1]
    least = max(main.position + np.log(_LONGEST_SINGLET), singlets.position + 2.5 * singlets.right)
    far = max(least, main.position + _FAR * max(main.right, spread(excess)))
    doublets = [peak for peak in density.peaks if peak.position >= doubled]
    if not doublets:
        return float(max(far, main.position + np.log(_SURELY_DOUBLETS)))
    return float(np.clip(density.valley(singlets.position, doublets[0].position), least, far))
