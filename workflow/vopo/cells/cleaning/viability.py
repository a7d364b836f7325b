"""Dead cells, which take up far more of the viability stain than any live cell of their size."""

from dataclasses import dataclass

import numpy as np

from vopo.arrays import Mask, Vector
from vopo.cells.cleaning.density import Density, Peak, quantile
from vopo.cells.cleaning.steps import ION_COFACTOR, Axis, Cut, Events, Role, axis_of, level

_SUBSTANTIAL = 0.04
_FEWEST_EVENTS = 30
_FEWEST_SURVIVORS = 0.003
_RESOLUTION = 0.12
# How many times brighter than the dimmest cells live ones may be, as logarithms.
_OF_ONE_SIZE = np.log(6)
_OF_ANY_SIZE = np.log(12)
_IF_LARGE = np.log(30)
_NEARLY = np.log(1.6)
_FAR = np.log(10)
_FAR_DEVIATIONS = 4.5
_LARGE = 1.5
_DIMMEST_DEAD_IONS = 50.0


@dataclass(frozen=True)
class _Boundary:
    """On the arcsinh scale."""

    most: float
    """That a live cell has."""
    dead: Peak | None


def find_dead(events: Events, *, is_mass: bool) -> Cut | None:
    if Role.VIABILITY not in events:
        return None
    stain = events[Role.VIABILITY]
    if cut := _all_but_survivors(events, is_mass):
        return cut
    cofactor = ION_COFACTOR if is_mass else _noise(stain)
    brightness = np.arcsinh(stain / cofactor)
    density = Density.of(brightness, _RESOLUTION)
    dimmest = _substantial(density)[0]
    y = axis_of(events, Role.VIABILITY, cofactor)
    if Role.FORWARD in events:
        return _by_size(events, brightness, dimmest, y)
    ceiling = dimmest.position + _OF_ANY_SIZE
    if is_mass:  # a few ions are background, however many times none they are
        ceiling = max(ceiling, np.arcsinh(_DIMMEST_DEAD_IONS / ION_COFACTOR))
    most = float(cofactor * np.sinh(_boundary(density, ceiling).most))
    return Cut(lambda events: events[Role.VIABILITY] > most, _size_axis(events, stain), y, level(most))


def find_unlit(events: Events) -> Cut:
    """With a stain of living cells, such as calcein, the dead are a peak far below the brightest."""
    stain = events[Role.VITALITY]
    cofactor = max(1e-3 * float(quantile(stain, 0.99)), -2 * float(quantile(stain, 0.01)), 1e-9)
    density = Density.of(np.arcsinh(stain / cofactor), _RESOLUTION)
    floor = _substantial(density)[-1].position - _OF_ANY_SIZE
    dead = [peak.position for peak in density.peaks if peak.position < floor]
    live = next(peak for peak in density.peaks if peak.position >= floor)
    far = live.position - max(_FAR, _FAR_DEVIATIONS * live.left)
    least = float(cofactor * np.sinh(density.valley(dead[-1], live.position) if dead else far))
    y = axis_of(events, Role.VITALITY, cofactor)
    return Cut(lambda events: events[Role.VITALITY] < least, _size_axis(events, stain), y, level(least))


def _all_but_survivors(events: Events, is_mass: bool) -> Cut | None:
    """In a sample that has nearly all died, the live cells are too few to set the scale.

    They lie around zero, beyond a gap, and are no smaller than the rest. Red cells and scraps are smaller.
    """
    stain = events[Role.VIABILITY]
    usual = float(quantile(stain, 0.5))
    far_below = usual / np.exp(_OF_ANY_SIZE)
    is_dim = stain < far_below
    dim = np.count_nonzero(is_dim)
    size = events.get(Role.FORWARD, events.get(Role.DNA))
    if size is None or not max(_FEWEST_SURVIVORS * len(stain), _FEWEST_EVENTS / 2) <= dim < _SUBSTANTIAL * len(stain):
        return None
    is_apart = np.count_nonzero(stain < usual / 5) < 1.25 * dim and quantile(stain[is_dim], 0.1) > -far_below
    smallest = quantile(size, 0.25 if is_mass else 0.5)  # death lowers scatter, and leaves the DNA
    if not is_apart or np.median(size[is_dim]) < smallest or (is_mass and usual < 2 * _DIMMEST_DEAD_IONS):
        return None
    most = usual / 8
    y = axis_of(events, Role.VIABILITY, far_below / 5)
    return Cut(lambda events: events[Role.VIABILITY] > most, _size_axis(events, stain), y, level(most))


def _size_axis(events: Events, stain: Vector) -> Axis:
    if Role.FORWARD in events:
        return axis_of(events, Role.FORWARD)
    return axis_of(events, Role.DNA, ION_COFACTOR) if Role.DNA in events else Axis("Event", np.arange(len(stain)))


def _by_size(events: Events, brightness: Vector, dimmest: Peak, y: Axis) -> Cut:
    """Monocytes, granulocytes and blasts glow and bind more than lymphocytes, so large cells get their own boundary."""
    size = _size(events)
    usual = max(float(np.median(size[brightness <= dimmest.position + dimmest.right])), 1e-9)
    is_large = size > _LARGE * usual
    small = _boundary(Density.of(brightness[size <= 1.2 * usual], _RESOLUTION), dimmest.position + _OF_ONE_SIZE)

    most_if_large = _most_if_large(brightness, is_large, dimmest, small)
    low, high = (float(y.cofactor * np.sinh(most)) for most in (small.most, most_if_large))

    def removes(events: Events) -> Vector:
        return np.asarray(events[Role.VIABILITY] > np.where(_size(events) > _LARGE * usual, high, low))

    line = [(-np.inf, low), (_LARGE, low), (_LARGE, high), (np.inf, high)]
    return Cut(removes, Axis("Relative size", size / usual), y, line)


def _most_if_large(brightness: Vector, is_large: Mask, dimmest: Peak, small: _Boundary) -> float:
    def share_large(peak: Peak) -> float:
        is_as_bright = np.abs(brightness - peak.position) <= peak.left
        return float(np.sum(is_large & is_as_bright) / max(int(is_as_bright.sum()), 1))

    # A large cell that is dead is as bright as a small one. But the small ones may be the edge of live large ones.
    dead = small.dead if small.dead and share_large(small.dead) < 0.85 else None
    ceiling = dead.position - _NEARLY if dead else dimmest.position + _IF_LARGE
    if is_large.sum() < _FEWEST_EVENTS:
        return max(small.most, ceiling)
    density = Density.of(brightness[is_large], _RESOLUTION)
    among_the_dead = [peak for peak in density.peaks if peak.position > small.most and share_large(peak) < 0.5]
    ceiling = min([ceiling, *(peak.position for peak in among_the_dead)])
    if _substantial(density)[0].position >= ceiling:
        return small.most
    most = _boundary(density, ceiling).most
    return max(small.most, min(most, dead.position) if dead else most)


def _size(events: Events) -> Vector:
    """Death lowers forward scatter and raises side scatter, which leaves this much as it was."""
    if Role.SIDE not in events:
        return events[Role.FORWARD]
    return np.asarray(events[Role.FORWARD] * np.sqrt(np.maximum(events[Role.SIDE], 0)))


def _boundary(density: Density, ceiling: float) -> _Boundary:
    """The valley between the peaks below and above the ceiling. Without peaks above, far beyond those below."""
    substantial = _substantial(density)
    live = ([peak for peak in density.peaks if peak.position < ceiling and peak.share >= 0.01] or substantial[:1])[-1]
    dead = [peak for peak in density.peaks if peak.position >= ceiling and peak.position > live.position]
    if not dead:
        return _Boundary(live.position + max(_FAR, _FAR_DEVIATIONS * live.right), None)
    return _Boundary(density.valley(live.position, dead[0].position), max(dead, key=lambda peak: peak.share))


def _substantial(density: Density) -> list[Peak]:
    return [peak for peak in density.peaks if peak.share >= _SUBSTANTIAL] or density.peaks


def _noise(stain: Vector) -> float:
    """A cofactor that keeps the unstained cells in one peak, from the width of their lower flank."""
    lowest, low, high = quantile(stain, [0.01, 0.1, 0.99])
    return float(max(2 * (low - lowest), 1e-4 * abs(high), 1e-9))
