"""t-SNE (van der Maaten and Hinton 2008), with the repulsion between all cells worked out on a grid.

The descent follows openTSNE's rule and settings, and the tests and the benchmark compare the maps with openTSNE's.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy import fft, sparse

from vopo.arrays import Indices, Matrix, Vector
from vopo.clustering.neighbours import nearest_neighbours
from vopo.compiled import kernel, reordering_kernel, subroutine

PERPLEXITY = 20
NEIGHBOURS = 3 * PERPLEXITY
EXAGGERATION = 12
EXAGGERATED_STEPS = 100
PLAIN_STEPS = 300

# Weaker links are most of the work and little of the force. Every cell has a stronger one, of at least 1 / NEIGHBOURS.
_WEAKEST_LINK = 0.01
_MOMENTUM = 0.8
_LONGEST_STEP = 5
_SPACING = 0.7  # of the grid, in the map's units, in which similarity halves at a distance of 1
_NARROW = 0.1  # in a map narrower than this every similarity is within 2% of 1
_FEWEST_INTERVALS = 32
_MOST_INTERVALS = 1000


def tsne(cells: Matrix, start: Matrix, *, seed: int) -> Matrix:
    """A place for each cell, from a first map of any scale."""
    neighbours, distances = nearest_neighbours(cells, min(NEIGHBOURS, len(cells) - 1), seed=seed)
    affinities = joint_affinities(neighbours, distances)
    places = np.ascontiguousarray(start * 1e-4 / start[:, 0].std(), np.float32)
    _descend(places, affinities, exaggeration=EXAGGERATION, steps=EXAGGERATED_STEPS)
    _descend(places, affinities, exaggeration=1, steps=PLAIN_STEPS)
    return places


def joint_affinities(neighbours: Indices, squared_distances: Matrix) -> sparse.csr_array:
    """Cells x cells, symmetric and summing to 1."""
    cells, count = neighbours.shape
    conditional = _conditional_affinities(squared_distances, perplexity=count * PERPLEXITY / NEIGHBOURS)
    starts = np.arange(cells + 1, dtype=np.int32) * count
    directed = sparse.csr_array((conditional.ravel(), neighbours.ravel(), starts), shape=(cells, cells))
    joint = directed + directed.T
    joint.data[joint.data < _WEAKEST_LINK] = 0
    joint.eliminate_zeros()
    joint.data /= joint.data.sum()
    return joint


def _conditional_affinities(squared_distances: Matrix, *, perplexity: float) -> Matrix:
    """A Gaussian around each cell, whose width is found by bisection so that it has this perplexity."""
    gaps = squared_distances - squared_distances.min(axis=1, keepdims=True)
    gaps /= gaps.max(axis=1, keepdims=True).clip(np.finfo(np.float32).tiny)
    log_precision = np.full(len(gaps), 8, np.float32)
    for halving in range(14):
        exponents = np.minimum(np.exp(log_precision)[:, None] * gaps, 40)  # beyond which products would underflow
        weights = np.exp(-exponents)
        totals = np.einsum("ij->i", weights)
        entropy = np.log(totals) + np.einsum("ij,ij->i", weights, exponents) / totals
        log_precision += np.sign(entropy - np.log(perplexity)) * 8 / 2**halving
    return weights / totals[:, None]


def _descend(places: Matrix, affinities: sparse.csr_array, *, exaggeration: float, steps: int) -> None:
    """Gradient descent with momentum, and a gain for each coordinate that grows while its direction holds."""
    learning_rate = len(places) / exaggeration
    velocity = np.zeros_like(places)
    gains = np.ones_like(places)
    for _ in range(steps):
        slopes = np.float32(exaggeration) * attraction(places, affinities) - repulsion(places)
        _step(places, slopes, learning_rate, velocity, gains)


def attraction(places: Matrix, affinities: sparse.csr_array) -> Matrix:
    """The sum over neighbours of affinity x similarity x offset, where similarity is 1 / (1 + squared distance)."""
    forces = np.empty_like(places)
    neighbours = affinities.indices.astype(np.int32, copy=False).view(np.uint32)  # unsigned indices are faster
    _attract(places, affinities.indptr.astype(np.uint32), neighbours, affinities.data, forces)
    return forces


def repulsion(places: Matrix) -> Matrix:
    """The sum over all cells of similarity² x offset, divided by the total similarity of all pairs.

    That sum is half the downward slope of the summed similarities, which are a convolution: cells are spread on a
    grid, convolved by FFT, and read back.
    """
    corner = places.min()
    width = float(places.max() - corner)
    if width < _NARROW:
        return (places - places.mean(axis=0)) / (len(places) - 1)
    spacing = _grid_spacing(width)
    on_grid = (places - corner) / np.float32(spacing)
    side = int(on_grid.max()) + 4
    padded = 2 * fft.next_fast_len(side, real=True)  # or the far edges would repel each other

    density = np.zeros((side, side), np.float32)
    _spread(on_grid, density)
    spectrum = fft.fft(fft.rfft(density, padded), padded, axis=0)
    spectrum *= _similarity_spectrum(padded, spacing)
    field = np.ascontiguousarray(fft.irfft(fft.ifft(spectrum, axis=0, overwrite_x=True)[:side])[:, :side])

    slopes = np.empty_like(places)
    _read_slopes(on_grid, field, slopes)
    total = (density * field).sum(dtype=np.float64) - len(places)  # less each cell's similarity to itself
    return slopes * np.float32(-0.5 / spacing / total)


def _grid_spacing(width: float) -> float:
    """Finer for a small map and coarser for a vast one, by whole factors of 2 so that one spectrum serves for long."""
    wanted = np.clip(_SPACING, width / _MOST_INTERVALS, width / _FEWEST_INTERVALS)
    return float(_SPACING * 2 ** np.floor(np.log2(wanted / _SPACING)))


@lru_cache(maxsize=2)
def _similarity_spectrum(size: int, spacing: float) -> Matrix:
    """The similarity's Fourier transform, sharpened to undo the blur of spreading and of reading back."""
    frequencies = fft.fftfreq(size)
    squares = (frequencies * size * spacing) ** 2
    spectrum = fft.rfft2(1 / (1 + squares[:, None] + squares)).real
    blur = ((2 + np.cos(2 * np.pi * frequencies)) / 3) ** 2
    return (spectrum / blur[:, None] / blur[: size // 2 + 1]).astype(np.float32)


@reordering_kernel
def _attract(places: Matrix, starts: Indices, neighbours: Indices, affinities: Vector, forces: Matrix) -> None:
    for cell in range(len(places)):
        across = up = np.float32(0)
        for edge in range(starts[cell], starts[cell + 1]):
            other = neighbours[edge]
            gap_across = places[cell, 0] - places[other, 0]
            gap_up = places[cell, 1] - places[other, 1]
            pull = affinities[edge] / (np.float32(1) + gap_across * gap_across + gap_up * gap_up)
            across += pull * gap_across
            up += pull * gap_up
        forces[cell, 0] = across
        forces[cell, 1] = up


@subroutine
def _spline(position: float) -> Any:
    """The first of the four grid lines among which a cubic B-spline shares a position, their shares, and the slopes."""
    first = np.uint32(position)
    past = np.float64(position) - first
    short = 1 - past
    shares = (
        short * short * short / 6,
        2 / 3 - past * past * (1 - past / 2),
        2 / 3 - short * short * (1 - short / 2),
        past * past * past / 6,
    )
    slopes = (-short * short / 2, past * (1.5 * past - 2), short * (2 - 1.5 * short), past * past / 2)
    return first, shares, slopes


@reordering_kernel
def _spread(on_grid: Matrix, density: Matrix) -> None:
    for cell in range(len(on_grid)):
        row, row_shares, _ = _spline(on_grid[cell, 0])
        column, column_shares, _ = _spline(on_grid[cell, 1])
        for i in range(4):
            for j in range(4):
                density[row + i, column + j] += np.float32(row_shares[i]) * np.float32(column_shares[j])


@reordering_kernel
def _read_slopes(on_grid: Matrix, field: Matrix, slopes: Matrix) -> None:
    for cell in range(len(on_grid)):
        row, row_shares, row_slopes = _spline(on_grid[cell, 0])
        column, column_shares, column_slopes = _spline(on_grid[cell, 1])
        across = up = 0.0
        for i in range(4):
            for j in range(4):
                across += field[row + i, column + j] * row_slopes[i] * column_shares[j]
                up += field[row + i, column + j] * row_shares[i] * column_slopes[j]
        slopes[cell, 0] = across
        slopes[cell, 1] = up


@kernel
def _step(places: Matrix, slopes: Matrix, learning_rate: float, velocity: Matrix, gains: Matrix) -> None:
    for cell in range(len(places)):
        squared_speed = 0.0
        for axis in range(2):
            is_downhill = velocity[cell, axis] * slopes[cell, axis] <= 0
            gain = gains[cell, axis] + 0.2 if is_downhill else gains[cell, axis] * 0.8 + 0.01
            gains[cell, axis] = gain
            velocity[cell, axis] = _MOMENTUM * velocity[cell, axis] - learning_rate * gain * slopes[cell, axis]
            squared_speed += velocity[cell, axis] * velocity[cell, axis]
        for axis in range(2):
            if squared_speed > _LONGEST_STEP**2:
                velocity[cell, axis] *= _LONGEST_STEP / np.sqrt(squared_speed)
            places[cell, axis] += velocity[cell, axis]
