"""Finding again the cells that the user named under vopo 0.1.0, from their medians and shares."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from vopo.arrays import Indices, Mask, Matrix
from vopo.clustering.pool import Pool
from vopo.populations.profiles import center_shares, cross, median_profiles
from vopo.populations.records import Landmarks
from vopo.project.earlier_populations import EarlierPopulations

LEAST_AGREEMENT = 0.5
"""The Jaccard index between a population as found among the centers, and among their example cells."""
SAME_CELLS = 0.9
"""The Jaccard index at which a present population takes the name."""

_MOST_SHIFT = 1.0  # of any marker's median, in deviations of the centers
_MOST_FOLD = 1.5  # of its share
_FRINGE = 0.1
_ROUNDS = 60
_FEWEST_CENTERS = 3
_MOST_CENTERS = 30_000


@dataclass(frozen=True)
class Recovered:
    """The drafted populations, followed by those that are cut out of them to keep a name."""

    landmarks: Landmarks
    table: Matrix
    """Drafted populations x landmarks: the population of the centers that are in both."""
    keys: list[str]
    names: list[str]
    aliases: dict[str, str]
    """The drafted key that an earlier one stands for."""
    lost: dict[str, int]
    """The landmark of each named population that cannot be told from its neighbours."""


def recover(
    pool: Pool,
    markers: Sequence[str],
    drafted: Indices,
    keys: Sequence[str],
    names: Sequence[str],
    earlier: EarlierPopulations | None,
) -> Recovered:
    """`drafted` has each center's population, of these `keys` and `names`."""
    table = np.arange(len(keys))[:, None]
    if not earlier or earlier.medians.keys().isdisjoint(markers):
        return Recovered(Landmarks.single(len(markers)), table, list(keys), list(names), {}, {})

    landmarks = _fit_landmarks(pool, markers, earlier)
    labels = landmarks.nearest(pool.centers)
    shared = cross(drafted, labels, (len(keys), len(earlier.keys)), center_shares(pool))
    is_sure = _are_sure(pool, landmarks, labels, earlier) & (earlier.medians.keys() <= set(markers))
    named = {key: earlier.keys.index(key) for key in earlier.named}
    overlaps = jaccard(shared)
    aliases = {}
    own = []
    for key, each in named.items():
        if is_sure[each] and overlaps[:, each].max() >= SAME_CELLS:
            aliases[key] = keys[int(overlaps[:, each].argmax())]
        elif is_sure[each]:
            own.append(each)
    return Recovered(
        landmarks,
        _cut_out(shared, own),
        [*keys, *(earlier.keys[each] for each in own)],
        [*names, *(earlier.drafted_names[each] for each in own)],
        aliases,
        {key: each for key, each in named.items() if not is_sure[each]},
    )


def jaccard(shared: Matrix) -> Matrix:
    """Of each row with each column of a cross table."""
    either = shared.sum(axis=0) + shared.sum(axis=1, keepdims=True) - shared
    return shared / np.where(either > 0, either, 1)


def _fit_landmarks(pool: Pool, markers: Sequence[str], earlier: EarlierPopulations) -> Landmarks:
    """Each median's reach is widened or narrowed until it holds the share that it had."""
    drawn = slice(None, None, len(pool.counts) // _MOST_CENTERS + 1)
    centers = pool.centers[drawn].astype(float)
    weights = center_shares(pool)[drawn]
    deviations = centers.std(axis=0)
    scales = np.isin(markers, list(earlier.medians)) / np.where(deviations > 0, deviations, np.inf)
    medians = np.array([earlier.medians.get(marker, [0.0] * len(earlier.keys)) for marker in markers]).T
    distances = cdist(centers * scales, medians * scales, "sqeuclidean")
    step = 0.08 * np.median(distances.min(axis=1))
    reaches = np.zeros(len(medians))
    for _ in range(_ROUNDS):
        held = np.bincount((distances - reaches).argmin(axis=1), weights, len(medians)) / weights.sum()
        reaches += step * np.log(earlier.shares / np.maximum(held, 1e-4))
    # the median of very few centers may be one cell, which a saved model must not hold
    is_tiny = np.bincount((distances - reaches).argmin(axis=1), minlength=len(medians)) < _FEWEST_CENTERS
    return Landmarks(np.where(is_tiny[:, None], 0, medians), scales, np.where(is_tiny, -np.inf, reaches))


def _are_sure(pool: Pool, landmarks: Landmarks, labels: Indices, earlier: EarlierPopulations) -> Mask:
    """Those that look as they did, and whose borders are clear enough for a center's cells to fall on its side."""
    count = len(earlier.keys)
    shared = cross(labels, landmarks.nearest(pool.examples), (count, count), center_shares(pool))
    folds = shared.sum(axis=1) / shared.sum() / earlier.shares
    shifts = np.abs(median_profiles(pool, labels, count, draws=1001) - landmarks.medians) * landmarks.scales
    is_alike = (shifts.max(axis=1) < _MOST_SHIFT) & (folds > 1 / _MOST_FOLD) & (folds < _MOST_FOLD)
    return is_alike & (np.diag(jaccard(shared)) >= LEAST_AGREEMENT)


def _cut_out(shared: Matrix, own: list[int]) -> Matrix:
    """A mere fringe of a drafted population is not taken from it, and is not left of it either."""
    table = np.indices(shared.shape)[0]
    for number, each in enumerate(own, start=len(shared)):
        given = shared[:, each]
        table[(given >= _FRINGE * given.max()) | (given > shared.sum(axis=1) / 2), each] = number
    for drafted, (heirs, sizes) in enumerate(zip(table, shared, strict=True)):
        if sizes[heirs == drafted].sum() < _FRINGE * sizes.sum():
            heirs[heirs == drafted] = np.bincount(heirs, sizes * (heirs != drafted)).argmax()
    return table
