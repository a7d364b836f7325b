"""Where a marker's negative cells end and its positive ones begin, from the cells alone."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from vopo.arrays import Matrix, Vector

_BINS = 160
_SMOOTHING = 0.04  # of the panel's span
_DIP = 0.85  # a valley is at most this high, beside the lower of its peaks
_DIP_ERRORS = 3.0
_DEEP = 0.4
# Of the panel's span, as is the smoothing. A shallow dip between near peaks is a ripple in the background.
_NEAREST_PEAKS = 0.25
_NEAREST_PEAKS_IF_SHALLOW = 0.45
# Ion counts pile up at zero, which draws a valley towards it.
_BETWEEN_PEAKS = (0.38, 0.62)
_FEWEST_CENTERS = 5  # saved models hold the levels, so none may be a lone outlier's
_RAISED = 0.15  # of the way from the background to the threshold


@dataclass(frozen=True)
class Cut:
    """A threshold, and the usual level on each side of it."""

    negative: float
    threshold: float
    positive: float
    is_in_valley: bool
    """If not, the cells show only one peak, and the threshold is less sure."""

    def level(self, values: Vector) -> Vector:
        """-1 for a usual negative cell, 0 at the threshold and 1 for a usual positive one."""
        above = values - self.threshold
        return above / np.where(above > 0, self.positive - self.threshold, self.threshold - self.negative)

    def moved(self, share: float) -> "Cut":
        """By this share of the way from negative to positive."""
        step = float(share) * (self.positive - self.negative)
        return Cut(self.negative + step, self.threshold + step, self.positive + step, self.is_in_valley)


class Valley(NamedTuple):
    lower_peak: float
    place: float
    upper_peak: float


@dataclass(frozen=True)
class Scale:
    """What a panel's markers have in common."""

    background: float
    span: float
    """From there to a bright marker's positive cells."""
    zero: float
    """The level of no signal: 0, unless the values were shifted, as on a display scale."""


class Density:
    """Of one marker's weighted values, smoothed."""

    def __init__(self, values: Vector, weights: Vector, span: float) -> None:
        width = _SMOOTHING * span
        low, high = quantiles(values, weights, [0.002, 0.9995])
        # however far below the background some cells spread, they say nothing
        low = max(low, quantiles(values, weights, [0.05])[0] - span / 2)
        extent = (low - 3 * width, high + 3 * width)
        counts, edges = np.histogram(values, _BINS, extent, weights=weights)
        squares = np.histogram(values, _BINS, extent, weights=weights**2)[0]
        bins = width / (edges[1] - edges[0])
        self.span = span
        self.places = (edges[1:] + edges[:-1]) / 2
        self.height = gaussian_filter1d(counts, bins, mode="constant")
        self.variance = gaussian_filter1d(squares, bins / np.sqrt(2), mode="constant") / (2 * np.sqrt(np.pi) * bins)

    @property
    def mode(self) -> float:
        return float(self.places[self.height.argmax()])

    def deviation(self, side: int) -> float:
        """The main peak's, from where it has fallen to half on its left (-1) or its right (1)."""
        top = int(self.height.argmax())
        flank = self.height[top::side]
        fallen = np.flatnonzero(flank < flank[0] / 2)
        bins = fallen[0] if len(fallen) else len(flank)
        return float(bins * (self.places[1] - self.places[0]) / np.sqrt(2 * np.log(2)))

    def valley(self) -> Valley | None:
        """Of the dips that chance would not give, the one that is deepest and best divides the cells."""
        height = self.height
        best = None
        best_merit = 0.0
        for dip in np.flatnonzero((height[1:-1] < height[:-2]) & (height[1:-1] <= height[2:])) + 1:
            left = int(height[:dip].argmax())
            right = int(dip + height[dip:].argmax())
            lower = min(left, right, key=lambda peak: height[peak])
            error = np.sqrt(self.variance[lower] + self.variance[dip])
            is_real = height[dip] < min(_DIP * height[lower], height[lower] - _DIP_ERRORS * error)
            gap = self.places[right] - self.places[left]
            nearest = _NEAREST_PEAKS if height[dip] < _DEEP * height[lower] else _NEAREST_PEAKS_IF_SHALLOW
            if not is_real or gap < nearest * self.span or height[dip] > height[left:right].min():
                continue
            share = height[:dip].sum() / height.sum()
            merit = (1 - height[dip] / height[lower]) * gap * (share * (1 - share)) ** 0.25
            if merit > best_merit:
                # the middle of a flat floor, since its lowest point is a matter of chance
                floor = left + np.flatnonzero(height[left:right] <= height[dip] + 0.1 * (height[lower] - height[dip]))
                middle = (self.places[floor[0]] + self.places[floor[-1]]) / 2
                place = np.clip(middle, *(self.places[left] + gap * np.array(_BETWEEN_PEAKS)))
                best = Valley(self.places[left], place, self.places[right])
                best_merit = merit
        return best


def quantiles(values: Vector, weights: Vector, shares: list[float]) -> Vector:
    return np.quantile(values, shares, weights=weights, method="inverted_cdf").astype(np.float64)


def panel_scale(markers: Matrix, weights: Vector) -> Scale:
    """From markers x centers."""
    ranges = np.array([quantiles(values, weights, [0.1, 0.98]) for values in markers])
    span = 0.8 * float(np.quantile(ranges[:, 1] - np.maximum(ranges[:, 0], 0), 0.75)) or 1.0
    span = max(span, 0.25 * float(np.abs(ranges).max()))
    densities = [Density(values, weights, span) for values in markers]
    valleys = [each.valley() for each in densities]
    lowest = [valley.lower_peak if valley else each.mode for valley, each in zip(valleys, densities, strict=True)]
    divided = [column for column, valley in enumerate(valleys) if valley]
    background = float(np.quantile(lowest, 0.25))
    if not divided:
        return Scale(background if background < span / 2 else 0.0, span, 0.0)
    background = min(background, float(np.median([lowest[column] for column in divided])))
    is_shifted = np.median([quantiles(markers[column], weights, [0.01])[0] for column in divided]) > 0.1 * span
    return Scale(background, span, background if is_shifted else 0.0)


def cut_among_all(values: Vector, weights: Vector, scale: Scale) -> Cut:
    density = Density(values, weights, scale.span)
    if valley := density.valley():
        return _with_levels(valley.place, values, weights, scale, is_in_valley=True)
    threshold = _beside_one_peak(density, values, weights, scale)
    return _with_levels(threshold, values, weights, scale, is_in_valley=False)


def cut_within(values: Vector, weights: Vector, scale: Scale, among_all: Cut) -> Cut:
    """Among one parent's cells: their own valley, unless it only parts bright from brighter, or dim from dimmer."""
    valley = Density(values, weights, scale.span).valley()
    if valley and (not among_all.is_in_valley or valley.lower_peak < among_all.threshold < valley.upper_peak):
        return _with_levels(valley.place, values, weights, scale, is_in_valley=True)
    return among_all


def is_dim(values: Vector, weights: Vector, scale: Scale, cut: Cut) -> bool:
    """Whether these cells are one peak that stands off the background, yet hardly passes the threshold."""
    middle, bright = quantiles(values, weights, [0.5, 0.9])
    is_raised = middle - scale.background > _RAISED * (cut.threshold - scale.background)
    return bool(not cut.is_in_valley and is_raised and bright < cut.threshold)


def _beside_one_peak(density: Density, values: Vector, weights: Vector, scale: Scale) -> float:
    """The peak is of positive cells if it is clear of zero or far above the background, as in a file gated on it."""
    mode = density.mode
    dimmest, brightest = quantiles(values, weights, [0.005, 0.999])
    if dimmest - scale.zero > max(0.25 * (mode - scale.zero), 0.1 * scale.span):
        return (scale.zero + dimmest) / 2
    if mode - scale.background > 0.5 * scale.span:
        return (scale.background + mode) / 2
    deviation = density.deviation(-1)
    tail = brightest - mode
    # the shorter a tail, the likelier that all of it is unspecific
    beyond = max(3 * deviation, tail / 3, scale.span - 0.6 * tail)
    return min(mode + beyond, max(scale.background + 0.6 * scale.span, mode + deviation))


def _with_levels(threshold: float, values: Vector, weights: Vector, scale: Scale, *, is_in_valley: bool) -> Cut:
    def distance(side: int) -> float:
        beyond = side * (values - threshold)
        is_beyond = beyond > 0
        are_enough = is_beyond.sum() >= _FEWEST_CENTERS
        median = quantiles(beyond[is_beyond], weights[is_beyond], [0.5])[0] if are_enough else 0
        return float(max(median, (0.3 if side > 0 else 0.15) * scale.span))

    return Cut(float(threshold - distance(-1)), float(threshold), float(threshold + distance(1)), is_in_valley)
