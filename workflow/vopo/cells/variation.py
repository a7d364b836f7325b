"""Channels whose values show that they are no markers, whatever their names: a marker varies within files."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from vopo.arrays import Mask, Matrix, Vector
from vopo.cells.header import Channel
from vopo.cells.kinds import Kind, Kinds, is_known_marker, is_measured
from vopo.cells.names import fold, marker_of, metal_of
from vopo.cells.scales import FEWEST_EVENTS, Spread

# A rare marker can be zero in every cell of a small file. In this many, noise alone would move it.
_EVENTS_TO_VARY = 1000
_MOST_LABELS = 100
_COMPARED_EVENTS = 4000
_BARCODE_METAL = re.compile(r"(?:Pd|Cd|Pt|Te|Sn|In)\d+")
_ON_EVERY_CELL = ("cd45", "b2m", "cd298", "b2mcd298", "cd298b2m", "hlaabc", "cd29", "cd98")


def constant_columns(values: Matrix) -> Mask:
    """Those with one finite value, or none."""
    finite = np.where(np.isfinite(values), values, np.nan)
    return np.asarray(~(np.fmax.reduce(finite, axis=0) > np.fmin.reduce(finite, axis=0)))


def files_without_variation(is_constant: Sequence[bool], events: Sequence[int]) -> list[int]:
    """The files which show that a channel measures nothing: all of them, or any that is large."""
    telling = [file for file, count in enumerate(events) if count >= FEWEST_EVENTS]
    constant = [file for file in telling if is_constant[file]]
    return constant if constant == telling else [file for file in constant if events[file] >= _EVENTS_TO_VARY]


def kinds_by_values(channels: list[Channel], samples: list[Matrix]) -> Kinds:
    """The channels that are no stains after all. `samples` holds each file's first events in these channels."""
    constant = np.array([constant_columns(sample) for sample in samples])
    events = [len(sample) for sample in samples]
    kinds = {
        channel: Kind.CONSTANT
        for channel, is_constant in zip(channels, constant.T, strict=True)
        if files_without_variation(is_constant, events)
    }
    columns = [column for column, channel in enumerate(channels) if channel not in kinds]
    varying = [channels[column] for column in columns]
    finite = [sample[np.isfinite(sample[:, columns]).all(axis=1)][:, columns] for sample in samples]
    finite = [sample for sample in finite if len(sample) >= FEWEST_EVENTS]
    if not varying or not finite:
        return kinds
    # The 10th, 50th and 90th percentile, by file and channel.
    ranges = np.stack([np.quantile(sample, [0.1, 0.5, 0.9], axis=0) for sample in finite], axis=1)
    pooled = np.concatenate([sample[: _COMPARED_EVENTS // len(finite)] for sample in finite])
    kinds |= dict.fromkeys(_copies(varying, pooled), Kind.COPY)
    kinds |= dict.fromkeys(_barcodes(varying, ranges), Kind.BARCODE)
    has_fractions = (pooled != pooled.round()).any()
    for column, channel in enumerate(varying):
        if is_measured(channel) or is_known_marker(marker_of(channel)):
            continue
        if _codes_the_sample(*ranges[:, :, column]):
            kinds[channel] = Kind.SAMPLE_CODE
        elif all((np.diff(sample[:, column]) >= 0).all() for sample in finite):
            kinds[channel] = Kind.RECORD
        elif has_fractions and _holds_labels(pooled[:, column]):
            kinds[channel] = Kind.ANALYSIS
    return kinds


def _codes_the_sample(low: Vector, middle: Vector, high: Vector) -> bool:
    """A file's number with jitter added for plotting: narrow in each file, and on many levels that never meet."""
    order = np.argsort(middle)
    levels = 1 + np.count_nonzero(low[order][1:] > np.maximum.accumulate(high[order])[:-1])
    widest = np.max(high - low) / (np.ptp(middle) or np.nan)
    return bool(widest < 0.02 or (levels >= 4 and widest < 0.35))


def _holds_labels(values: Vector) -> bool:
    """A few whole numbers, as of clusters or flags."""
    return bool((values == values.round()).all()) and len(np.unique(values)) <= _MOST_LABELS


def _barcodes(channels: list[Channel], ranges: np.ndarray) -> Iterator[Channel]:
    """A barcode is on all of a file's cells or on none. So is CD34 among leukaemias, so that alone is not enough.

    It must also share its antibody with other channels, or form with them a code that gives each file as many tags.
    """
    switched = {
        channel: is_on
        for column, channel in enumerate(channels)
        if (is_on := _files_switched_on(*ranges[:, :, column])).any()
    }
    by_antibody = defaultdict(list)
    for channel in channels:
        by_antibody[fold(re.sub(r"[_ #(-]+(?:\d+|[a-z])\)?$", "", marker_of(channel)))].append(channel)
    by_antibody.pop("", None)
    for antibody, sharing in by_antibody.items():
        patterns = {switched[channel].tobytes() for channel in sharing if channel in switched}
        if len(patterns) > 1 or (antibody in _ON_EVERY_CELL and len(sharing) > 1):
            yield from (channel for channel in sharing if channel in switched)
        if antibody in _ON_EVERY_CELL and len(sharing) > 2:  # also the tags that all of these files have, or lack
            yield from filter(_has_barcode_metal, sharing)
    tags = [channel for channel in switched if _has_barcode_metal(channel) or not is_known_marker(marker_of(channel))]
    if _is_a_code(np.array([switched[channel] for channel in tags]).T):
        yield from tags


def _has_barcode_metal(channel: Channel) -> bool:
    return bool(_BARCODE_METAL.fullmatch(metal_of(channel)))


def _files_switched_on(low: Vector, middle: Vector, high: Vector) -> Mask:
    """The files above the widest gap that hardly a cell of any file falls in. None, if there is no such gap."""
    order = np.argsort(middle)
    below = np.maximum.accumulate(high[order])[:-1]
    above = np.minimum.accumulate(low[order][::-1])[::-1][1:]
    is_on = np.zeros(len(middle), bool)
    if (above > below).any():
        is_on[order[np.argmax(above - below) + 1 :]] = True
    return is_on


def _is_a_code(is_on: Mask) -> bool:
    """Whether every file (a row) has the same number of tags, at least two, in several combinations."""
    if not is_on.size:
        return False
    tags = np.count_nonzero(is_on, axis=1)
    return bool(tags.min() == tags.max() > 1) and len(np.unique(is_on, axis=0)) > 2


def _copies(channels: list[Channel], values: Matrix) -> Iterator[Channel]:
    """Of two channels that put the cells in the same order, the transformed one: it has the shorter upper tail."""
    ordered = np.sort(values, axis=0)
    columns = [column for column in range(len(channels)) if len(np.unique(ordered[:, column])) >= FEWEST_EVENTS]
    if len(columns) < 2:
        return
    ranks = [np.searchsorted(ordered[:, column], values[:, column]) for column in columns]
    is_alike = np.asarray(np.corrcoef(ranks) > 0.9)
    tails = Spread.of(values).tail
    for (row, first), (place, second) in combinations(enumerate(columns), 2):
        if is_alike[row, place]:
            order = np.lexsort((values[:, second], values[:, first]))
            if (np.diff(values[order, second]) >= 0).all():
                yield channels[first if tails[first] < tails[second] else second]
