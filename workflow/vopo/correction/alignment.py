"""Aligning batches as CytoNorm does (Van Gassen et al.): within each broad cell type, every marker's quantiles are
moved to those of the average batch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector, random_stream
from vopo.correction.broad_types import MOST_STRETCH, BroadTypes, LocatedTypes, find_types, locate_types
from vopo.correction.curves import fit_shifts
from vopo.correction.kernels import shifted

QUANTILES = 20
CELLS_PER_BATCH = 50_000
_FEWEST_CELLS = 10
_CELLS_PER_QUANTILE = 5
# However many cells a sample has, it says no more of its batch than this many would: aliquots differ, and donors more.
_WORTH_OF_REFERENCE = 2000
_WORTH_OF_OWN_SAMPLE = 100
_PROBABILITIES = (np.arange(QUANTILES) + 0.5) / QUANTILES


@dataclass(frozen=True)
class Yardstick:
    """The cells that a batch is aligned by."""

    cells: Matrix
    samples: int

    @classmethod
    def of(cls, samples: Sequence[Matrix], seed: int) -> Self:
        return cls.of_drawn([cells.take(draw_cells(len(cells), len(samples), seed), axis=0) for cells in samples])

    @classmethod
    def of_drawn(cls, samples: Sequence[Matrix]) -> Self:
        """From each sample's cells as `draw_cells` gives them. No large sample may speak for the whole batch."""
        most = 2 * int(np.median([len(cells) for cells in samples]))
        return cls(np.concatenate([cells[:most] for cells in samples]), len(samples))


@dataclass(frozen=True)
class Goal:
    """The average batch, which is all that aligning a further one needs."""

    types: BroadTypes
    quantiles: Matrix
    """Types x markers x quantiles."""
    from_references: bool


@dataclass(frozen=True)
class Alignment:
    """Of one batch."""

    centers: Matrix
    """Types x markers: where the broad types lie in the batch's uncorrected values."""
    relevance: Vector
    low: Vector
    high: Vector
    shifts: Matrix
    """Types x markers x nodes: what is added to a value, at even steps from `low` to `high`, and level beyond."""

    def apply(self, cells: Matrix) -> Matrix:
        return shifted(cells, self.centers, self.relevance, self.low, self.high, self.shifts)


@dataclass(frozen=True)
class Correction:
    goal: Goal
    alignments: dict[str, Alignment]
    """By batch."""

    def only(self, batches: Sequence[str]) -> Self:
        return replace(self, alignments={batch: self.alignments[batch] for batch in batches})

    def with_batch(self, batch: str, yardstick: Yardstick) -> Self:
        """Align one more batch. The goal, and so every other batch, stays as it is."""
        return replace(self, alignments=self.alignments | {batch: align_batch(self.goal, yardstick)})


@dataclass(frozen=True)
class _Profile:
    located: LocatedTypes
    quantiles: Matrix
    worth: Vector
    """For each type, the number of independent cells that its quantiles are as good as."""
    low: Vector
    high: Vector
    ends: Matrix
    """2 x markers: the dimmest quantile and the brightest."""


def draw_cells(cells: int, samples: int, seed: int) -> Indices:
    """Which of a sample's cells stand for a batch of so many samples, in random order."""
    return random_stream(seed, "yardstick").choice(cells, min(cells, CELLS_PER_BATCH // samples + 1), replace=False)


def fit_correction(
    yardsticks: Mapping[str, Yardstick], *, from_references: bool, defining: Sequence[int], seed: int
) -> Correction:
    """Align these batches to their average. `defining` are the markers that tell cell types apart."""
    types = find_types([yardstick.cells for yardstick in yardsticks.values()], defining, seed)
    profiles = {batch: _profile(types, yardstick, from_references) for batch, yardstick in yardsticks.items()}
    goal = Goal(types, _average_quantiles(list(profiles.values())), from_references)
    return Correction(goal, {batch: _align(goal, profile) for batch, profile in profiles.items()})


def align_batch(goal: Goal, yardstick: Yardstick) -> Alignment:
    return _align(goal, _profile(goal.types, yardstick, goal.from_references))


def _profile(types: BroadTypes, yardstick: Yardstick, from_references: bool) -> _Profile:
    cells = yardstick.cells
    located = locate_types(types, cells)
    labels = located.of(cells)
    counts = np.bincount(labels, minlength=len(types.shares))
    quantiles = np.zeros((len(counts), cells.shape[1], QUANTILES))
    tails = []
    window = min(_CELLS_PER_QUANTILE, int(counts.max()))
    for kind in np.flatnonzero(counts >= window):
        ordered = cells.compress(labels == kind, axis=0).T.copy()
        ordered.sort(axis=1)
        # a mean of neighbours, because models keep these, and one cell may have the same rank in every marker
        places = (_PROBABILITIES * counts[kind]).astype(np.intp)
        firsts = np.clip(places - window // 2, 0, counts[kind] - window)
        quantiles[kind] = ordered[:, firsts[:, None] + np.arange(window)].mean(axis=2)
        tails.append(quantiles[kind][:, [0, -1]])
    usable = np.where(counts >= _FEWEST_CELLS, counts, 0)
    most = yardstick.samples * (_WORTH_OF_REFERENCE if from_references else _WORTH_OF_OWN_SAMPLE)
    ends = _ends(np.array(tails))
    low = ends[0]
    high = np.maximum(ends[1], low + types.deviation)
    return _Profile(located, quantiles, usable * most / (usable + most), low, high, ends)


def _ends(quantiles: Matrix) -> Matrix:
    return np.array([quantiles.min(axis=(0, 2)), quantiles.max(axis=(0, 2))])


def _is_beyond_repair(ends: Matrix, usual: Matrix) -> Mask:
    """The markers in which one side has only background: a stain has failed, or its cells were gated away.

    To align those would make populations of one side's noise, and dim the other's real ones.
    """

    def is_unlit(ends: Matrix, other: Matrix) -> Mask:
        return np.asarray(MOST_STRETCH * (ends[1] - np.minimum(ends[0], other[0])) < other[1] - other[0])

    return is_unlit(ends, usual) | is_unlit(usual, ends)


def _average_quantiles(profiles: Sequence[_Profile]) -> Matrix:
    """Batches count alike unless they have few cells of a type. A type that none has is NaN."""
    weights = np.array([profile.worth / (profile.worth + _FEWEST_CELLS) for profile in profiles])
    usual = np.quantile([profile.ends for profile in profiles], 0.5, axis=0, method="higher")
    is_left_out = [_is_beyond_repair(profile.ends, usual) for profile in profiles]
    weights = weights[:, :, None] * np.where(is_left_out, 1e-9, 1)[:, None]
    totals = weights.sum(axis=0)
    weights /= np.where(totals > 0, totals, np.nan)
    return np.einsum("btm,btmq->tmq", weights, [profile.quantiles for profile in profiles])


def _align(goal: Goal, profile: _Profile) -> Alignment:
    is_known = np.isfinite(goal.quantiles).all(axis=(1, 2))
    worth = np.where(is_known, profile.worth, 0)[:, None, None] + 1e-9
    span = (profile.high - profile.low)[:, None]
    places = (profile.quantiles - profile.low[:, None]) / span
    wanted = (np.nan_to_num(goal.quantiles) - profile.low[:, None]) / span

    # A quantile is the less certain the fewer cells lie near it. The floor is for ties, such as ion counts of 0.
    spreads = np.sqrt((places.var(axis=2, keepdims=True) + wanted.var(axis=2, keepdims=True)) / 2) + 0.01
    sparseness = QUANTILES * np.maximum(np.gradient(places, axis=2), np.gradient(wanted, axis=2))
    variances = (_PROBABILITIES * (1 - _PROBABILITIES) * sparseness**2 + spreads**2) / worth
    # neighbouring quantiles err together, so all of them are worth about two independent ones
    shifts = fit_shifts(places, wanted - places, variances * QUANTILES / 2, spreads) * span
    if (is_shared := is_known & (profile.worth > 0)).any():
        # Such a marker is only moved, all cells alike, so that it parts the batches as little as it can.
        is_rigid = _is_beyond_repair(profile.ends, _ends(goal.quantiles[is_known]))
        gaps = np.median((goal.quantiles - profile.quantiles)[is_shared], axis=(0, 2))
        shifts[:, is_rigid] = gaps[is_rigid, None]
    return Alignment(
        centers=profile.located.centers,
        relevance=profile.located.relevance,
        low=profile.low,
        high=profile.high,
        shifts=shifts.astype(np.float32),
    )
