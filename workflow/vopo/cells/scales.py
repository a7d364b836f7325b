"""Whether values are raw or transformed already, judged per channel by quantiles that a few outliers cannot move."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from vopo.arrays import Mask, Matrix, Vector
from vopo.cells.header import Header
from vopo.cells.ions import Ions, weigh_ions
from vopo.cells.kinds import is_measured
from vopo.cells.names import is_mass_cytometry

FEWEST_EVENTS = 20
_FEWEST_FOR_TAILS = 100
TRANSFORMED_TOP = 15  # arcsinh(x / 5) of the largest 22-bit value is 14.3
_TRANSFORMED_COUNTS_TOP = 9  # arcsinh(x / 5) of 20,000 ions
DISPLAY_TOP = 4500  # display scales run to 256, 1,024 or 4,096, and overshoot a little
_SHORT_TAIL = 0.3  # a normal distribution's is 0.23, and an exponential one's 0.5
_LOW_RANGE_INSTRUMENT = re.compile("MACSQuant|Guava|Muse", re.IGNORECASE)  # their raw noise is below 1


class Scale(StrEnum):
    RAW = "raw"
    TRANSFORMED = "transformed"
    DISPLAY = "on a display scale"
    """Transformed, and then stretched over a plot's 256, 1,024 or 4,096 channels."""
    UNCLEAR = "unclear"


@dataclass(frozen=True)
class Spread:
    """Each channel's percentiles."""

    p1: Vector
    p25: Vector
    p50: Vector
    p90: Vector
    p99: Vector

    @classmethod
    def of(cls, values: Matrix) -> "Spread":
        # Rounded inwards, so that even among few events the most extreme one never counts.
        last = len(values) - 1
        rows = [-(-last // 100), last // 4, last // 2, last * 9 // 10, last * 99 // 100]
        return cls(*np.sort(values, axis=0)[rows].astype(float))

    @property
    def top(self) -> Vector:
        return np.maximum(self.p99, -self.p1)

    @property
    def tail(self) -> Vector:
        """The share of the range that the brightest tenth of the cells take. A transform shortens it."""
        width = self.p99 - self.p1
        return np.divide(self.p99 - self.p90, width, out=np.ones_like(width), where=width > 0)


@dataclass(frozen=True)
class FileScale:
    scale: Scale
    """That of most of its channels."""
    is_transformed: Mask
    """Per channel."""
    top: float
    """How high its brighter channels reach."""


def judge_scale(header: Header, columns: Sequence[int], events: Matrix) -> FileScale | None:
    """Judge these columns of some of the file's events. None, if they are too few to tell."""
    values = events[:, columns]
    if not np.isfinite(values).all():
        values = values[np.isfinite(values).all(axis=1)]
    if len(values) < FEWEST_EVENTS or not values.size:
        return None
    spread = Spread.of(values)
    is_whole = (values == values.round()).all(axis=0)
    is_small = spread.top <= TRANSFORMED_TOP

    def uniformly(scale: Scale) -> FileScale:
        is_transformed = np.full(len(columns), scale in (Scale.TRANSFORMED, Scale.DISPLAY))
        return FileScale(scale, is_transformed, top=float(np.sort(spread.top)[len(columns) * 4 // 5]))

    if _is_stored_raw(header, columns, spread):
        return uniformly(Scale.RAW)
    if is_small.all():
        is_plain = _look_transformed(spread, is_small) and not is_whole.all()
        return uniformly(Scale.TRANSFORMED if is_plain else Scale.UNCLEAR)
    if len(values) >= _FEWEST_FOR_TAILS or is_small.mean() >= 0.8:
        ions = Ions(np.zeros_like(is_small), np.zeros_like(is_small))
        if is_small.any() and (is_mass_cytometry(header.channels) or looks_like_ion_counts(header, columns, events)):
            ions = weigh_ions(values, is_raw=~is_small)
        is_transformed = _transformed_among_raw(header, spread, is_small & ~is_whole, ions)
        if is_transformed.any() and (ions.are_shrunk.any() or _look_transformed(spread, is_transformed)):
            if 2 * is_transformed.sum() >= len(columns):
                return FileScale(Scale.TRANSFORMED, is_transformed, float(spread.top[is_transformed].max()))
            return replace(uniformly(Scale.RAW), is_transformed=is_transformed)
        if is_transformed.any() or _stop_short(spread, is_small):
            return uniformly(Scale.UNCLEAR)
    return uniformly(_scale_of_large_values(header, spread, ~is_small, bool(is_whole.all())))


def cohort_scale(files: Sequence[FileScale]) -> Scale:
    """The commonest among the files that show one, if a third of them do. Raw, where no file has enough events."""
    clear: Counter[Scale] = Counter(file.scale for file in files if file.scale is not Scale.UNCLEAR)
    if 3 * clear.total() < len(files):
        return Scale.UNCLEAR
    return max(Scale, key=lambda scale: clear[scale])


def transformed_channels(files: Sequence[FileScale]) -> Mask:
    """Those that are so in most of the files that show a scale."""
    clear = [file for file in files if file.scale is not Scale.UNCLEAR] or files
    return np.asarray(np.mean([file.is_transformed for file in clear], axis=0) > 0.5)


def are_far_apart(top: float, other: float) -> bool:
    """Whether values that reach these two heights cannot be on one scale."""
    lower, higher = sorted((top, other))
    if lower <= TRANSFORMED_TOP < higher:
        return higher > 4 * lower
    return higher > 10 * lower or (lower <= DISPLAY_TOP and higher > 2 * DISPLAY_TOP)


def looks_like_ion_counts(header: Header, columns: Sequence[int], events: Matrix) -> bool:
    """For files whose names hide the instrument. Many cells have no ion, and randomising takes few below -1."""
    if any(is_measured(header.channels[column]) for column in columns):
        return False
    values = events[:, columns]
    return bool(np.mean(values <= 0) > 0.1 and np.mean(values < -1.5) < 0.01)


def _is_stored_raw(header: Header, columns: Sequence[int], spread: Spread) -> bool:
    if not set(getattr(header.store, "logarithmic", ())).isdisjoint(columns):
        return True
    if spread.top.max() <= TRANSFORMED_TOP and all(map(header.is_integer, columns)):
        return True
    if not _LOW_RANGE_INSTRUMENT.search(header.keywords.get("cyt", "")):
        return False
    # Small values say nothing here. flowCore adds this keyword, so without it the file is the instrument's own.
    is_unstained = "transformation" not in header.keywords and _median(spread.p90) < 1
    return is_unstained or bool(spread.top.max() > TRANSFORMED_TOP)


def _look_transformed(spread: Spread, is_small: Mask) -> bool:
    """Imaging's mean counts per pixel are as small as transformed values, but positive, and with long upper tails."""
    has_negatives = np.mean((spread.p1 < -0.02 * spread.top)[is_small]) > 0.2
    return bool(has_negatives or np.mean(spread.tail[is_small] < _SHORT_TAIL) >= 0.1)


def _transformed_among_raw(header: Header, spread: Spread, is_small: Mask, ions: Ions) -> Mask:
    """Which of the small channels are transformed, and not just dim."""
    if not is_small.any():
        return is_small
    is_large = spread.top > TRANSFORMED_TOP
    # A digital detector's noise alone is larger than any transformed value, so here no raw channel is small.
    lowest = spread.p1[is_large]
    is_digital = np.mean(lowest < -TRANSFORMED_TOP) > 0.1 or (lowest.min() < -2 and _median(spread.p25[is_large]) > 100)
    if is_digital and not is_mass_cytometry(header.channels):
        return is_small
    # Counts spread by at least their square root, and log amplifiers more. A transform packs the cells closer.
    excess = (spread.p99 - spread.p90) / np.sqrt(np.abs(spread.p90) + 1)
    is_open = is_small & ~ions.are_whole
    is_sure = is_open & (ions.are_shrunk | ((spread.p90 > 2) & (excess < 0.45)))
    # A dim channel can be so by chance, and counts only in company. Then a rare marker, which never shows, is one too.
    is_packed = is_sure | (is_open & (spread.p1 <= 0) & (spread.p99 > 0.3) & (excess < 0.65))
    are_many = is_packed.sum() >= max(2, 0.2 * is_small.sum())
    return is_sure | (is_open & (spread.top <= _TRANSFORMED_COUNTS_TOP)) if are_many else is_sure


def _stop_short(spread: Spread, is_small: Mask) -> bool:
    """Whether many channels all end where transformed counts would. Dim raw ones have no reason to."""
    return bool(
        is_small.sum() >= 8 and is_small.mean() >= 0.5 and spread.top[is_small].max() <= _TRANSFORMED_COUNTS_TOP
    )


def _scale_of_large_values(header: Header, spread: Spread, is_large: Mask, is_whole: bool) -> Scale:
    """On a linear scale the dim cells crowd around zero. A display scale lifts them, and shortens the upper tail."""
    tops = spread.top[is_large]
    if not 100 < tops.max() <= DISPLAY_TOP or is_large.mean() < 0.8:
        return Scale.RAW
    lower_quartile = _median(spread.p25[is_large] / tops)
    middle = _median(spread.p50[is_large] / tops)
    is_channel_numbers = is_whole and spread.p1.min() >= 0 and tops.max() <= 1023
    if middle < 0.12 or (lower_quartile < 0.08 and middle < 0.2 and not is_channel_numbers):
        return Scale.RAW
    if lower_quartile > 0.1 and _has_lifted_zero(spread):
        return Scale.DISPLAY
    if is_mass_cytometry(header.channels) and not is_channel_numbers:
        return Scale.UNCLEAR if lower_quartile > 0.15 and _median(spread.tail) < _SHORT_TAIL else Scale.RAW
    if is_channel_numbers or (lower_quartile >= 0.08 and _median(spread.tail[is_large]) < 0.35):
        return Scale.DISPLAY
    return Scale.UNCLEAR


def _has_lifted_zero(spread: Spread) -> bool:
    """Unstained cells gather where the display puts zero: in a pile, or at one height in channels that end at many."""
    if _median(spread.p25 - 1.2 * spread.p1) < 0:
        return True
    dim, bright = (_median(np.abs(each - _median(each))) / _median(each) for each in (spread.p25, spread.top))
    return len(spread.top) >= 8 and bright > max(0.08, 3 * dim)


def _median(values: Vector) -> float:
    """NumPy's takes ten times as long on so few values, and this runs for every file."""
    return float(np.sort(values)[len(values) // 2])
