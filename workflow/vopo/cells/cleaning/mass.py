"""Beads, debris and doublets in mass cytometry, from ion counts and the shape of the ion cloud."""

from functools import reduce

import numpy as np

from vopo.arrays import Mask, Matrix, Vector
from vopo.cells.cleaning.density import Density, Peak, quantile, spread
from vopo.cells.cleaning.steps import BEAD_MASSES, ION_COFACTOR, Axis, Cut, Events, Role, axis_of, level, upright

_DIMMEST_BEAD = 100.0
_DIMMEST_DNA = 15.0
# Intact cells differ in the intercalator that they take up, by their kind and their place in the cell cycle.
_DNA_RANGE = 3.0
_DOUBLET_DNA = 1.3
_DOUBLE_DNA = 1.65
_FAR = 5.0
_SOME_DEBRIS = 0.02
_NO_NUCLEUS = 20.0
_GAUSSIAN = (Role.CENTER, Role.OFFSET, Role.WIDTH, Role.RESIDUAL)
_CAUTION = 5  # a doublet that stays is a quarter as bad as a cell that goes
# In the deviations of single cells' shapes.
_ODDEST_SINGLETS = 2.0
_LEAST_ODD = 0.75
_FAR_SHAPE = 3.5
_NO_BELL = 5.0


def find_beads(events: Events) -> Cut | None:
    """Beads hold each of their metals in one amount, far above what an antibody or a contaminant gives in them all."""
    masses = [role for role in BEAD_MASSES if role in events]
    if not masses:
        return None

    def dimmest(events: Events) -> Vector:
        return reduce(np.minimum, (events[role] for role in masses))

    signal = dimmest(events)
    x = _dna_axis(events)
    y = Axis("Dimmest bead metal", signal, ION_COFACTOR)
    bright = signal[signal > _DIMMEST_BEAD]
    if not len(bright):
        return Cut(None, x, y)
    density = Density.of(np.log(bright), resolution=0.1)
    typical = np.exp(density.grid[density.counts.argmax()])
    in_gap = np.sum((signal > typical / 8) & (signal < typical / 3))
    if in_gap > np.sum(signal > typical / 1.6) / 2:  # it is the tail of the cells
        return Cut(None, x, y)
    least = float(typical / 4)
    return Cut(lambda events: dimmest(events) > least, x, y, level(least))


def find_debris(events: Events) -> Cut | None:
    """Debris has much less DNA than any cell, or a cloud so faint that no curve could be fitted to it."""
    if Role.DNA not in events:
        return None
    x = _dna_axis(events)
    y = axis_of(events, Role.LENGTH) if Role.LENGTH in events else Axis("Event", np.arange(len(x.values)))
    density = _dna_density(events)
    cells = _least_dna(density)
    if cells is None:
        return Cut(None, x, y)
    least = float(ION_COFACTOR * np.sinh(_foot(density, cells)))
    has_fits = Role.WIDTH in events and np.mean(events[Role.WIDTH] == 0) < 0.5

    def removes(events: Events) -> Mask:
        is_dim = events[Role.DNA] < least
        return is_dim | (events[Role.WIDTH] == 0) if has_fits else is_dim

    return Cut(removes, x, y, upright(least))


def _foot(density: Density, cells: Peak) -> float:
    """Where the cells rise from the debris. If there is hardly any, what lies just below them is their own tail."""
    far = cells.position - max(_FAR * cells.left, np.log(2))
    no_nucleus = cells.position - np.log(_NO_NUCLEUS)
    lower = [peak for peak in density.peaks if peak.position < cells.position]
    if sum(peak.share for peak in lower) >= _SOME_DEBRIS:
        floor = density.floor(lower[-1].position, cells.position)
        return float(max(far, min(floor[-1], cells.position - 3 * cells.left)))
    if density.counts[density.grid < no_nucleus].sum() >= _SOME_DEBRIS * density.counts.sum():
        return float(far)
    return float(min(far, max([no_nucleus, *(peak.position + 3 * peak.right for peak in lower)])))


def find_doublets(events: Events) -> Cut | None:
    """A doublet has more DNA than a cell and a cloud of another shape. Dividing and large cells have only the DNA."""
    roles = [role for role in (Role.LENGTH, *_GAUSSIAN) if role in events and spread(events[role]) > 0]
    cells = _least_dna(_dna_density(events)) if Role.DNA in events else None
    if not roles or cells is None:
        return None
    most_dna = float(ION_COFACTOR * np.sinh(cells.position) * _DOUBLET_DNA)
    is_rich = events[Role.DNA] > most_dna
    if min(is_rich.sum(), (~is_rich).sum()) < 5:
        return Cut(None, _dna_axis(events), axis_of(events, roles[0]))

    def shapes(events: Events) -> Matrix:
        return np.log(np.maximum(np.array([events[role] for role in roles]), 1)).T

    own = shapes(events)
    weights = _oddness_weights(own[~is_rich], own[is_rich], roles)
    usual = np.median(own[~is_rich] @ weights)
    oddness = own @ weights - usual
    double_dna = most_dna * _DOUBLE_DNA / _DOUBLET_DNA
    is_double = events[Role.DNA] > double_dna
    if_rich, if_double = (_oddest_singlet(oddness, ~is_rich, among) for among in (is_rich & ~is_double, is_double))

    # Two small cells have no more DNA than a large one, but no cell's cloud fits a bell curve so badly.
    otherwise = max(_NO_BELL, if_rich) if Role.RESIDUAL in roles else np.inf

    def removes(events: Events) -> Mask:
        dna = events[Role.DNA]
        most = np.select([dna > double_dna, dna > most_dna], [if_double, if_rich], otherwise)
        return np.asarray(shapes(events) @ weights - usual > most)

    stairs = [(-np.inf, most_dna, otherwise), (most_dna, double_dna, if_rich), (double_dna, np.inf, if_double)]
    line = [(dna, most) for start, end, most in stairs for dna in (start, end)]
    return Cut(removes, _dna_axis(events), Axis("Odd shape (SD)", oddness), line)


def _oddness_weights(singlets: Matrix, rich: Matrix, roles: list[Role]) -> Vector:
    """The direction in which the events rich in DNA differ from single cells, in those cells' deviations."""
    deviations = np.maximum([spread(column) for column in singlets.T], 0.02)
    shifts = np.clip((rich - quantile(singlets, 0.5)) / deviations, -10, 10)
    direction = np.mean(shifts * np.abs(shifts), axis=0)  # squares, so that the few far events count
    for place, role in enumerate(roles):
        if role in (Role.LENGTH, Role.RESIDUAL):  # two clouds are never shorter, nor more like one bell curve
            direction[place] = max(direction[place], 0.1)
    weights = direction / deviations
    return np.asarray(weights / max(spread(singlets @ weights), 0.02 * np.abs(weights).max(), 1e-9), np.float32)


def _oddest_singlet(oddness: Vector, is_singlet: Mask, is_rich: Mask) -> float:
    """Where the events rich in DNA come to far outnumber the single cells among them, whose shapes are known."""
    singlets = oddness[is_singlet]
    rich = oddness[is_rich]
    if len(rich) < 5:
        return _FAR_SHAPE
    lowest = Density.of(np.clip(rich, -10, 30), resolution=0.25).peaks[0]
    # Larger cells make longer clouds. Their peak is near the other cells', or holds too many events for doublets.
    are_cells = lowest.position < _ODDEST_SINGLETS or lowest.share * len(rich) > len(singlets) / 2
    shift = max(lowest.position, 0) if are_cells else _ODDEST_SINGLETS / 4
    cuts = np.arange(shift + _LEAST_ODD, shift + _FAR_SHAPE, 0.05)
    expected = 2 * np.sum(rich < shift) * (1 - np.searchsorted(np.sort(singlets), cuts - shift) / len(singlets))
    observed = len(rich) - np.searchsorted(np.sort(rich), cuts)
    gains = observed - _CAUTION * expected - np.sqrt(observed)
    return float(cuts[gains.argmax()] if gains.max() > 0 else cuts[-1])


def _dna_density(events: Events) -> Density:
    return Density.of(np.arcsinh(events[Role.DNA] / ION_COFACTOR), resolution=0.05)


def _least_dna(density: Density) -> Peak | None:
    """The dimmest population of intact cells. None where the channel holds no stain."""
    stained = [peak for peak in density.peaks if peak.position > np.arcsinh(_DIMMEST_DNA / ION_COFACTOR)]
    if sum(peak.share for peak in stained) < 0.1:
        return None
    largest = max(peak.share for peak in stained)
    populations = [peak for peak in stained if peak.share >= largest / 10]
    # Of a heap of debris and the cells above it, the cells are the sharper peak.
    sharpest = max(populations, key=lambda peak: peak.share / (peak.left + peak.right) ** 2)
    return next(peak for peak in stained if peak.position >= sharpest.position - np.log(_DNA_RANGE))


def _dna_axis(events: Events) -> Axis:
    if Role.DNA in events:
        return axis_of(events, Role.DNA, ION_COFACTOR)
    return Axis("Event", np.arange(len(next(iter(events.values())))))
