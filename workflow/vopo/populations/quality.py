"""How alike the samples are, judged without their outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import eigh
from scipy.ndimage import gaussian_filter1d
from scipy.stats import median_abs_deviation

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.cells.cleaning.steps import Step
from vopo.clustering.centers import FileRecord
from vopo.clustering.pool import Pool
from vopo.populations.profiles import center_shares

BINS = 48
NEIGHBOURS = 5
MOST_INSPECTED = 6
OUTLYING_DEVIATIONS = 3.5
# In a very uniform cohort a trifle is many deviations, so an outlier must also be this far out.
LEAST_REMOTENESS = 1.5
LEAST_SHIFT = 1.0
LEAST_TELLING_SHIFT = 0.25
"""A marker that has moved less is not what sets a sample apart."""


@dataclass(frozen=True)
class EventCounts:
    """What became of each sample's events, holdout samples included."""

    samples: list[str]
    cells: Vector
    outside_population: Vector
    gated_out: Vector
    non_finite: Vector
    removed: Matrix
    """Samples x steps of the clean-up."""

    @property
    def share_removed(self) -> Vector:
        """By the clean-up, of the events that reached it."""
        removed = self.removed.sum(axis=1)
        return np.asarray(removed / (self.cells + removed))

    def to_inspect(self) -> list[int]:
        """The samples that lost most, and then for comparison the middle one of the others."""
        order = np.argsort(-self.share_removed, kind="stable").tolist()
        others = order[MOST_INSPECTED:]
        return [*order[:MOST_INSPECTED], *others[len(others) // 2 :][:1]]

    def table(self) -> pd.DataFrame:
        """Each event is counted once, under the first reason for which it was removed."""
        reasons = {
            "outside_population": self.outside_population,
            "non_finite": self.non_finite,
            "gated_out": self.gated_out,
        }
        reasons |= {step.value: counts for step, counts in zip(Step, self.removed.T, strict=True)}
        events = self.cells + sum(reasons.values())
        return pd.DataFrame({"sample": self.samples, "events": events, "cells": self.cells, **reasons})


@dataclass(frozen=True)
class Quality:
    samples: list[str]
    ranges: Matrix
    """Markers x 2: the span that each marker's bins divide evenly."""
    distributions: Matrix
    """Samples x markers x bins: the share of the sample's cells, lightly smoothed."""
    coordinates: Matrix
    """Samples x 2: principal components of the square roots of the frequencies."""
    explained: Vector
    remoteness: Vector
    """Each sample's distance from its nearest others, as a multiple of the median sample's."""
    outliers: Mask
    odd_markers: Indices
    """For each sample, the marker that made it an outlier, or else that in which it differs most from its nearest."""
    odd_shifts: Vector
    """Its mean less those samples', in deviations of the marker between cells."""

    @property
    def outlying_samples(self) -> list[str]:
        """The most remote first."""
        return [self.samples[row] for row in np.argsort(-self.remoteness, kind="stable") if self.outliers[row]]

    def has_telling_marker(self, sample: int) -> bool:
        return bool(abs(self.odd_shifts[sample]) >= LEAST_TELLING_SHIFT)


def count_events(samples: list[str], files: Sequence[FileRecord]) -> EventCounts:
    return EventCounts(
        samples=samples,
        cells=np.array([file.counts.sum() for file in files]),
        outside_population=np.array([file.outside_population for file in files]),
        gated_out=np.array([file.gated_out for file in files]),
        non_finite=np.array([file.non_finite for file in files]),
        removed=np.array([file.removed for file in files]),
    )


def assess_quality(pool: Pool, frequency: Matrix, samples: list[str]) -> Quality:
    ranges, distributions = marker_distributions(pool)
    # between square roots of shares, Euclidean distance is Hellinger's, which the biggest populations don't dominate
    centred = np.sqrt(frequency, dtype=np.float64)
    centred -= centred.mean(axis=0)
    products = centred @ centred.T
    # few neighbours, so that a group which differs as a whole is not a group of outliers
    neighbours = int(np.clip(len(frequency) // 4, 1, NEIGHBOURS))
    nearest, remoteness = _nearest_samples(products, neighbours)
    levels = (pool.means - np.median(pool.means, axis=0)) / _spread_between_cells(pool)
    strays = _stray_markers(levels, neighbours)
    has_stray = strays.any(axis=1)
    # from samples like it, or what a whole batch shares would be blamed for each of its outliers
    shifts = levels - np.median(levels[nearest], axis=1)
    odd_markers = np.where(has_stray, strays.argmax(axis=1), np.abs(shifts).argmax(axis=1))
    coordinates, explained = _components(products)
    return Quality(
        samples=samples,
        ranges=ranges,
        distributions=distributions,
        coordinates=coordinates,
        explained=explained,
        remoteness=remoteness,
        outliers=_stands_out(remoteness, LEAST_REMOTENESS) | has_stray,
        odd_markers=odd_markers,
        odd_shifts=shifts[np.arange(len(shifts)), odd_markers],
    )


def marker_distributions(pool: Pool) -> tuple[Matrix, Matrix]:
    """From one random cell per center, weighted by the center's count. The extremes go into the end bins."""
    samples, markers = pool.means.shape
    shares = center_shares(pool)
    ranges = np.empty((markers, 2))
    distributions = np.empty((samples, markers, BINS), dtype=np.float32)
    for marker, values in enumerate(pool.examples.T):
        low, high = np.quantile(values, [0.001, 0.999], weights=shares, method="inverted_cdf")
        margin = 0.05 * (high - low) or 0.5
        low -= margin
        high += margin
        ranges[marker] = (low, high)
        bins = np.clip((values - low) / (high - low) * BINS, 0, BINS - 1).astype(np.intp)
        distributions[:, marker] = np.bincount(pool.owners * BINS + bins, shares, samples * BINS).reshape(-1, BINS)
    return ranges, gaussian_filter1d(distributions, sigma=1, axis=2)


def _stands_out(distances: Vector, least: float) -> Mask:
    spread = median_abs_deviation(distances, scale="normal")
    return distances > max(np.median(distances) + OUTLYING_DEVIATIONS * spread, least)


def _spread_between_cells(pool: Pool) -> Vector:
    """At least half the usual marker's, because in a near-empty channel a trifle is many of its own deviations."""
    spreads = np.sqrt(np.mean(pool.deviations**2, axis=0))
    return np.maximum(spreads, np.median(spreads) / 2)


def _stray_markers(levels: Matrix, neighbours: int) -> Matrix:
    """How far each mean is from the last of its nearest others, or 0. A failed stain may hardly move the frequencies.

    Among dozens of markers, most tumours have one that few others share. So a sample's furthest marker is judged beside
    the other samples' furthest, and a lost one beside their lost ones, which are rarer.
    """
    reaches = np.column_stack([np.sort(np.abs(each[:, None] - each))[:, neighbours] for each in levels.T])
    sides = [reaches * (levels < 0), reaches * (levels > 0)]
    return np.maximum(*(side * _stands_out(side.max(axis=1), LEAST_SHIFT)[:, None] for side in sides))


def _nearest_samples(products: Matrix, neighbours: int) -> tuple[Indices, Vector]:
    """Each sample's nearest others, and its remoteness from the last of them."""
    lengths = np.diag(products)
    distances = np.sqrt(np.maximum(lengths[:, None] + lengths - 2 * products, 0))
    np.fill_diagonal(distances, np.inf)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :neighbours]
    reach = distances[np.arange(len(nearest)), nearest[:, -1]]
    return nearest, reach / (np.median(reach) or 1)


def _components(products: Matrix) -> tuple[Matrix, Vector]:
    variances, vectors = eigh(products, subset_by_index=(len(products) - 2, len(products) - 1))
    variances = np.maximum(variances[::-1], 0)
    vectors = vectors[:, ::-1]
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), [0, 1]])  # an eigenvector's own sign is arbitrary
    return vectors * signs * np.sqrt(variances), variances / (np.trace(products) or 1)
