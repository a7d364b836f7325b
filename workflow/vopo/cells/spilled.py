"""Whether values still hold the spillover that a matrix describes.

A raw channel holds at least what the other dyes spill into it, so its unstained cells lie at the spill that the matrix
predicts. Once it is compensated they lie at zero, however bright the other dyes are.
"""

from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Matrix, Vector
from vopo.cells.cofactors import estimate_cofactor
from vopo.cells.header import EVENTS_TO_BE_SURE, Store

_FIRST_EVENTS = 2_000
_FEWEST_CELLS = 10
_ABOVE_BACKGROUND = 10  # the background's lower quartile is a third of its deviation, or more
_MAJORITY = 3
_FEWEST_FOR_GROUPS = 200
_BEYOND_NOISE = 1.8  # for normal noise, the ratio in `_rise` is 1.47
_SLIGHT = 0.15  # on the arcsinh scale


@dataclass(frozen=True)
class Evidence:
    """How many channels speak for each side. One whose spill is lost in noise or under its own stain is on neither."""

    raw: int
    compensated: int
    receiving: int
    """How many the matrix has spill for."""

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(self.raw + other.raw, self.compensated + other.compensated, self.receiving + other.receiving)

    @property
    def favours_raw(self) -> bool:
        return self.raw >= _MAJORITY * self.compensated

    @property
    def favours_compensated(self) -> bool:
        return self.compensated > 0 and self.compensated >= _MAJORITY * self.raw

    @property
    def is_plainly_raw(self) -> bool:
        return self.favours_raw and self.raw >= self._enough

    @property
    def is_plainly_compensated(self) -> bool:
        return self.favours_compensated and self.compensated >= self._enough

    @property
    def _enough(self) -> int:
        """One channel could be a wrong coefficient, or a stain that happens to match the spill."""
        return 1 if self.receiving <= 2 else 2


NO_EVIDENCE = Evidence(0, 0, 0)


def find_evidence(store: Store, columns: list[int], matrix: list[list[float]]) -> Evidence:
    """From a file's first events, and from more of them where those leave doubt."""
    for count in (_FIRST_EVENTS, EVENTS_TO_BE_SURE):
        values = store.first(count)[:, columns]
        evidence = weigh(values, np.array(matrix))
        if evidence.is_plainly_raw or evidence.is_plainly_compensated or len(values) < count:
            break
    return evidence


@np.errstate(all="ignore")
def weigh(values: Matrix, spillover: Matrix) -> Evidence:
    values = values[np.isfinite(values).all(axis=1)].astype(float)
    spill = values - values @ np.linalg.inv(spillover)
    receiving = _receiving(spillover)
    shares = [_shares_of_spill(values[:, column], spill[:, column]) for column in receiving]
    return Evidence(sum(map(_holds_spill, shares)), sum(map(_lacks_spill, shares)), len(receiving))


def weigh_floors(values: Matrix, spillover: Matrix) -> Evidence:
    """For spill that no single cell shows: do a channel's dimmest cells rise with it?

    Here `receiving` counts only the channels that compensation would change more than slightly. `values` are finite.
    """
    if len(values) < _FEWEST_FOR_GROUPS:
        return NO_EVIDENCE
    inverse = np.linalg.inv(spillover)
    spills = values - values @ (inverse / inverse.diagonal())  # from the other channels alone
    total = NO_EVIDENCE
    for column in _receiving(spillover):
        observed = values[:, column]
        spill = spills[:, column]
        cofactor = estimate_cofactor(observed)
        change = np.abs(np.arcsinh(observed / cofactor) - np.arcsinh((observed - spill) / cofactor))
        if (rise := _rise(spill)) and np.quantile(change, 0.95) > _SLIGHT:
            is_level_as_it_is = _is_level(observed, spill, rise)
            is_level_without = _is_level(observed - spill, spill, rise)
            total += Evidence(is_level_without > is_level_as_it_is, is_level_as_it_is > is_level_without, 1)
    return total


def _rise(spill: Vector) -> float:
    """From the lower half of the cells to the top tenth. 0 where that is only the other detectors' noise."""
    lowest, low, middle, high = np.quantile(spill, [0.05, 0.25, 0.5, 0.95])
    return float(high - low) if high - low > _BEYOND_NOISE * (middle - lowest) else 0.0


def _is_level(values: Vector, spill: Vector, rise: float) -> bool:
    """Whether the dimmest values are surely about as high under much spill as under little."""
    middle, high = np.quantile(spill, [0.5, 0.9])
    under_much = values[spill >= high]
    lowest, floor, low = np.quantile(under_much, [0.05, 0.1, 0.25])
    error = 2 * (low - lowest) / np.sqrt(len(under_much))
    return bool(abs(floor - np.quantile(values[spill <= middle], 0.1)) + 2 * error < rise / 3)


def _receiving(spillover: Matrix) -> Indices:
    return np.flatnonzero(((spillover - np.eye(len(spillover))) > 0).any(axis=0))


def _shares_of_spill(observed: Vector, spill: Vector) -> Vector:
    """The observed value over the predicted spill, for the cells in which that spill stands out of the background."""
    # Whichever side is right, the smaller of these is an unstained cell's background. Zeros were clipped.
    background = np.minimum(abs(observed), abs(observed - spill))
    background = background[background > 0]
    if len(background) < _FEWEST_CELLS:
        return np.empty(0)
    quartile = np.partition(background, len(background) // 4)[len(background) // 4]
    telling = (spill > _ABOVE_BACKGROUND * quartile) & (observed < observed.max())  # not saturated
    return np.asarray(observed[telling] / spill[telling])


def _at_zero(shares: Vector) -> int:
    return int(np.count_nonzero(shares < 1 / 3))


def _at_spill(shares: Vector) -> int:
    return int(np.count_nonzero((shares > 2 / 3) & (shares < 3 / 2)))


def _holds_spill(shares: Vector) -> bool:
    return _at_spill(shares) >= max(_FEWEST_CELLS, 5 * _at_zero(shares), len(shares) / 10)


def _lacks_spill(shares: Vector) -> bool:
    return _at_zero(shares) >= max(_FEWEST_CELLS, _at_spill(shares), len(shares) / 10)
