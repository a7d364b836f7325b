"""The peaks and valleys of one measurement, as far as they stand out from counting noise."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from vopo.arrays import Matrix, Vector

_BINS_PER_BANDWIDTH = 3
_MOST_BINS = 2_000
_EVENTS_FOR_FULL_RESOLUTION = 5_000
_SIGNIFICANT = 3.5
_SHALLOWEST_VALLEY = 0.8
_HALF_WIDTH_IN_DEVIATIONS = 1.177
_MAD_IN_DEVIATIONS = 0.6745


@dataclass(frozen=True)
class Peak:
    position: float
    share: float
    """Of the events, between the valleys on either side."""
    left: float
    """The standard deviation of a normal curve with this left flank."""
    right: float


@dataclass(frozen=True)
class Density:
    grid: Vector
    counts: Vector
    """The events near each point of the grid, weighted by a kernel whose top is 1."""
    bandwidth: float

    @classmethod
    def of(cls, values: Vector, resolution: float) -> "Density":
        """Smoothed over `resolution`, or more where there are few events."""
        bandwidth = resolution * max(1, _EVENTS_FOR_FULL_RESOLUTION / len(values)) ** 0.2
        low = float(values.min()) - 4 * bandwidth
        span = float(values.max()) + 4 * bandwidth - low
        step = max(bandwidth / _BINS_PER_BANDWIDTH, span / _MOST_BINS)
        histogram = np.bincount(((values - low) / step).astype(np.intp), minlength=int(span / step) + 1)
        offsets = np.arange(-3 * _BINS_PER_BANDWIDTH, 3 * _BINS_PER_BANDWIDTH + 1) / _BINS_PER_BANDWIDTH
        counts = np.convolve(histogram, np.exp(-(offsets**2) / 2), mode="same")
        return cls(low + (np.arange(len(counts)) + 0.5) * step, counts, step * _BINS_PER_BANDWIDTH)

    @cached_property
    def peaks(self) -> list[Peak]:
        """From left to right. The highest is always one of them."""
        counts = self.counts
        maxima = np.flatnonzero((counts[1:-1] > counts[:-2]) & (counts[1:-1] >= counts[2:])) + 1
        tops = [top for top in maxima.tolist() if top == counts.argmax() or stands_out(counts[top], self._saddle(top))]
        valleys = [left + counts[left:right].argmin() for left, right in pairwise(tops)]
        edges = [0, *valleys, len(counts)]
        return [
            Peak(
                position=float(self.grid[top]),
                share=float(counts[start:end].sum() / counts.sum()),
                left=self._flank(counts[start : top + 1][::-1]),
                right=self._flank(counts[top:end]),
            )
            for top, start, end in zip(tops, edges, edges[1:], strict=False)
        ]

    def floor(self, start: float, end: float) -> Vector:
        """The points between two peaks at which the density is as good as lowest."""
        between = (self.grid >= start) & (self.grid <= end)
        counts = self.counts[between]
        return self.grid[between][counts <= 1.1 * counts.min() + np.sqrt(counts.min()) + 0.5]

    def valley(self, start: float, end: float) -> float:
        return float(np.median(self.floor(start, end)))

    def _saddle(self, top: int) -> float:
        """How far one must descend from here to reach higher ground."""
        sides = (self.counts[:top][::-1], self.counts[top + 1 :])
        reaches = (sides[0] >= self.counts[top], sides[1] > self.counts[top])
        return max(
            (side[: higher.argmax() + 1].min() for side, higher in zip(sides, reaches, strict=True) if higher.any()),
            default=0.0,
        )

    def _flank(self, falling: Vector) -> float:
        is_low = falling <= falling[0] / 2
        bins = is_low.argmax() if is_low.any() else len(falling)
        smoothed = bins * self.bandwidth / _BINS_PER_BANDWIDTH / _HALF_WIDTH_IN_DEVIATIONS
        return float(np.sqrt(max(smoothed**2 - self.bandwidth**2, self.bandwidth**2 / 4)))


def stands_out(top: float, valley: float) -> bool:
    # The square root of a Poisson count has a variance of a quarter, and the kernel's weights take 30% off that.
    deviations = (np.sqrt(top) - np.sqrt(valley)) / np.sqrt(2 * 0.7 / 4)
    return bool(valley <= _SHALLOWEST_VALLEY * top and deviations >= _SIGNIFICANT)


def quantile(values: Matrix, shares: float | list[float]) -> Any:
    """Down the first axis, to the nearest value. A sort is several times as quick as `np.quantile`."""
    return np.sort(values, axis=0)[np.rint(np.multiply(shares, len(values) - 1)).astype(np.intp)]


def spread(values: Vector) -> float:
    """The standard deviation that the middle half of the values suggests."""
    return float(quantile(np.abs(values - quantile(values, 0.5)), 0.5) / _MAD_IN_DEVIATIONS)


def distances(first: Matrix, second: Matrix) -> Matrix:
    """From each row of one to each of the other, as a root mean square. SciPy's would cost every job its import."""
    squares = np.square(first).sum(axis=1)[:, None] + np.square(second).sum(axis=1) - 2 * first @ second.T
    return np.asarray(np.sqrt(np.maximum(squares, 0) / max(first.shape[1], 1)))
