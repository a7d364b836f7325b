"""Stretches of an acquisition in which the rate of events, or their signal, is unlike the rest's."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.cells.cleaning.density import quantile

_FEWEST_IN_A_BIN = 100
_FEWEST_BINS = 12
_MOST_BINS = 200
_MOST_RUNS = 20
_LONGEST_INTERVAL = 10  # in usual intervals; anything longer is a pause, or what an earlier clean-up took out
_STEADY_RATE = np.log(1.15)
_UNSTEADY_RATE = np.log(2.5)
_RANK_STEPS = [0.1, 0.3, 0.5, 0.7, 0.9]
_BLUR = 0.5
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_LEAST_SHIFT = 0.12  # in mean rank, which runs from 0 to 1
_SIGNIFICANT = 6
_NOTICEABLE = 3
_FEWEST_BINS_OF_A_SETTING = 4
_LEAST_SETTING = 0.15
_SHARE_AT_THE_ENDS = 0.25


@dataclass(frozen=True)
class Stability:
    is_unstable: Mask
    worst_signal: int
    """The column that shifted most."""


def judge_stability(time: Vector, signals: Matrix, *, is_mass: bool) -> Stability:
    """For evenly spaced events in the file's order. `signals` has a row for each, on a log or arcsinh scale.

    To save a copy, it is overwritten.
    """
    is_unstable = np.zeros(len(time), bool)
    ranks = _ranks(signals)
    for run in _runs(time):
        if len(time[run]) >= _FEWEST_BINS * _FEWEST_IN_A_BIN and np.ptp(time[run]) > 0:
            is_unstable[run] = _unstable_events(_intervals(time[run]), ranks[run], is_mass)
    if not is_unstable.any():
        return Stability(is_unstable, worst_signal=0)
    shifts = (is_unstable - is_unstable.mean()).astype(np.float32) @ ranks
    return Stability(is_unstable, int(np.abs(shifts).argmax()))


def _runs(time: Vector) -> list[Indices | slice]:
    """The events of each acquisition, in order. A clock that starts again means that files were joined."""
    steps = np.diff(time)
    if np.mean(steps < 0) > 0.05:  # a program has shuffled them
        return [np.argsort(time, kind="stable")]
    restarts = np.flatnonzero(steps < -0.25 * np.ptp(time)) + 1
    ends = [0, *(restarts if len(restarts) < _MOST_RUNS else []), len(time)]
    return [slice(start, end) for start, end in pairwise(ends)]


def _intervals(time: Vector) -> Vector:
    """The wait for each event, with a mean of 1. The events of one tick of the clock share it evenly."""
    steps = np.diff(time.astype(float))
    ticks = np.flatnonzero(steps)
    sizes = np.diff(ticks, prepend=-1)
    usual = np.median(np.abs(steps[ticks]))
    waits = np.where(steps[ticks] > 0, np.minimum(steps[ticks], _LONGEST_INTERVAL * usual), usual) / sizes
    waits[0] = waits[:2][-1]  # the first and the last tick are cut short, so their neighbours speak for them
    intervals = np.pad(np.repeat(waits, sizes), (0, len(time) - sizes.sum()), mode="edge")
    return np.asarray(intervals / intervals.mean())


def _ranks(signals: Matrix) -> Matrix:
    """Coarse ranks from 0 to 1, which make all channels alike whatever their shapes and tails.

    The values are blurred first, or a trifling shift in a very narrow peak would move every rank.
    """
    some = slice(None, None, len(signals) // 1_000 + 1)
    widest = np.ptp(quantile(signals[some], [0.1, 0.9]), axis=0).max()
    evenly_spread = np.arange(len(signals)) * _GOLDEN_RATIO % 1
    signals += (min(_BLUR, widest / 5) * evenly_spread).astype(np.float32)[:, None]
    steps = np.zeros(signals.shape, np.uint8)
    for step in quantile(signals[some], _RANK_STEPS):
        steps += signals > step
    return np.divide(steps, np.float32(len(_RANK_STEPS)), out=signals)


def _unstable_events(intervals: Vector, ranks: Matrix, is_mass: bool) -> Mask:
    bins = min(len(intervals) // _FEWEST_IN_A_BIN, _MOST_BINS)
    edges = np.linspace(0, len(intervals), bins + 1).astype(np.intp)
    size = len(intervals) / bins
    waits = np.add.reduceat(intervals, edges[:-1]) / np.diff(edges)
    means = np.array([np.einsum("ij->j", ranks[start:end]) for start, end in pairwise(edges)]) / np.diff(edges)[:, None]

    noise = ranks[:: bins // _FEWEST_BINS].std(axis=0) / np.sqrt(size)

    def compare(is_model: Mask) -> _Comparison:
        usual_wait = _usual_wait(waits[is_model], size)
        slowness = np.log(waits / usual_wait)
        is_off_rate = _off_rate_bins(slowness, size, is_mass)
        usual = _usual_signal(means[is_model & ~is_off_rate], noise)
        is_shifted = _shifted_bins(means, usual)
        if not is_mass:  # whose flow rate is fixed
            is_off_rate &= ~_other_settings(is_off_rate, is_shifted, slowness, size)
        return _Comparison(usual_wait, usual, is_off_rate, _without_islands(is_off_rate | is_shifted))

    usual_wait, usual, is_off_rate, is_bad = compare(np.ones(bins, bool))
    # A disturbance may hold most events. Then the usual state is the one that the acquisition began in and returned to.
    if (is_end := _like_ends(is_bad, waits, means)).any():
        usual_wait, usual, is_off_rate, is_bad = compare(is_end)

    def gains(first: int, last: int, like: int) -> Vector:
        """Over these bins, the running sum of each event's log odds of belonging with the bin `like`."""
        events = slice(edges[first], edges[last])
        odds = usual.log_odds(ranks[events], means[like], size)
        if is_off_rate[like]:
            odds += np.log(usual_wait / waits[like]) + intervals[events] * (1 / usual_wait - 1 / waits[like])
        return np.concatenate([[0], np.cumsum(odds)])

    is_unstable = np.zeros(len(intervals), bool)
    for first, last in [] if is_bad.all() else _stretches(is_bad):
        # A stretch seldom begins with a bin, so each end is moved to where the events themselves change. The bin that
        # shows what the stretch is like is the second, which is wholly in it; but at the file's ends the outermost.
        before = max(first - 1, 0)
        like_start = min(first + 1, last - 1) if first > 0 else 0
        like_end = max(last - 2, first) if last < bins else last - 1
        start = edges[before] + gains(before, first + 1, like_start).argmin()
        end = edges[last - 1] + gains(last - 1, min(last + 1, bins), like_end).argmax()
        is_unstable[start:end] = True
    return is_unstable


def _like_ends(is_bad: Mask, waits: Vector, means: Matrix) -> Mask:
    """The bad stretches at a file's start and end, if they are long, and alike in rate and signal."""
    is_end = np.zeros_like(is_bad)
    if is_bad[0] and is_bad[-1] and not is_bad.all():
        start = slice(is_bad.argmin())
        end = slice(len(is_bad) - is_bad[::-1].argmin(), None)
        shift = np.abs(np.median(means[start], axis=0) - np.median(means[end], axis=0)).max()
        slowing = abs(np.log(np.median(waits[start]) / np.median(waits[end])))
        is_end[start] = is_end[end] = shift < _LEAST_SHIFT / 2 and slowing < _STEADY_RATE
    return is_end & (is_end.mean() >= _SHARE_AT_THE_ENDS)


def _other_settings(is_off_rate: Mask, is_shifted: Mask, slowness: Vector, size: float) -> Mask:
    """Where the operator had chosen another flow rate: level up to an end of the file, and with the usual signal."""
    is_setting = np.zeros_like(is_off_rate)
    for first, last in _stretches(is_off_rate):
        own = slowness[first:last]
        share = max(len(own) / len(slowness), np.exp(own).sum() / np.exp(slowness).sum())  # of the events, or the time
        if len(own) >= _FEWEST_BINS_OF_A_SETTING and share >= _LEAST_SETTING and (first == 0 or last == len(slowness)):
            is_level = _is_steady(own - np.median(own), size)
            is_setting[first:last] = np.mean(is_level) >= 0.75 and not is_shifted[first:last].any()
    return is_setting


def _is_steady(slowness: Vector, size: float) -> Mask:
    return np.asarray(np.abs(slowness) < _STEADY_RATE + 2 / np.sqrt(size))


def _off_rate_bins(slowness: Vector, size: float, is_mass: bool) -> Mask:
    is_steady = _is_steady(slowness, size)
    is_far_off = np.abs(slowness) > _UNSTEADY_RATE
    is_off = _grown(is_far_off, into=~is_steady)
    if is_mass:
        # Its rate waxes and wanes with each push of the syringe and does not alter the signal. A clog is a break.
        stretches = _stretches(is_off)
        are_sudden = all(np.sum(~is_far_off[first:last]) <= 2 for first, last in stretches)
        is_lull = any(is_far_off[first:last].sum() < 3 and slowness[first:last].mean() > 0 for first, last in stretches)
        if not are_sudden or is_lull or len(stretches) > 2 or np.mean(is_steady[~is_off]) < 0.95:
            return np.zeros_like(is_off)
    return is_off


def _usual_wait(waits: Vector, size: float) -> float:
    """That of the rate which most events share. Failing one, a surge has many events too, so time counts as well."""
    logs = np.log(waits)
    is_near = np.abs(logs[:, None] - logs) < _STEADY_RATE / 2 + 1.5 / np.sqrt(size)
    support = is_near.mean(axis=1)
    if support.max() < 0.45:
        support *= np.clip(waits / np.median(waits), 0.7, 1.4)
    return float(np.median(waits[is_near[support.argmax()]]))


@dataclass(frozen=True)
class _UsualSignal:
    mean: Vector
    deviation: Vector
    """Between bins: counting noise, and any slow drift."""

    def log_odds(self, ranks: Matrix, shifted: Vector, size: float) -> Vector:
        """That each event is from a bin with the `shifted` means, and not from a usual one."""
        shift = shifted - self.mean
        weights = np.where(np.abs(shift) > _NOTICEABLE * self.deviation, shift / (self.deviation**2 * size), 0)
        return np.asarray((ranks - self.mean - shift / 2) @ weights)


class _Comparison(NamedTuple):
    """Of all bins with some of them."""

    usual_wait: float
    usual: _UsualSignal
    is_off_rate: Mask
    is_bad: Mask


def _usual_signal(means: Matrix, noise: Vector) -> _UsualSignal:
    """From the closest half of the bins, so that a long disturbance does not pass for the usual scatter."""
    ordered = np.sort(means, axis=0)
    half = len(means) // 2
    widths = ordered[half:] - ordered[: len(means) - half]
    mean = ordered[widths.argmin(axis=0) + half // 2, np.arange(means.shape[1])]
    deviation = np.maximum(widths.min(axis=0) / 1.349, np.maximum(noise, 1e-3))
    is_near = np.abs(means - mean) <= _NOTICEABLE * deviation
    return _UsualSignal(means.mean(axis=0, where=is_near), np.maximum(means.std(axis=0, where=is_near), deviation))


def _shifted_bins(means: Matrix, usual: _UsualSignal) -> Mask:
    shifts = means - usual.mean
    deviations = np.abs(shifts) / usual.deviation
    is_seed = (deviations > _SIGNIFICANT) & (np.abs(shifts) > _LEAST_SHIFT)
    # A shift too slight for one bin is sure if three in a row have it.
    is_suspect = (deviations > _NOTICEABLE + 1) & (np.abs(shifts) > _LEAST_SHIFT)
    is_seed[1:-1] |= is_suspect[:-2] & is_suspect[1:-1] & is_suspect[2:]
    is_shifted = np.zeros(len(means), bool)
    for column in np.flatnonzero(is_seed.any(axis=0)):
        is_moved = (deviations[:, column] > _NOTICEABLE) & (np.abs(shifts[:, column]) > _LEAST_SHIFT / 2)
        is_shifted |= _grown(is_seed[:, column], into=is_moved)
    return is_shifted


def _grown(seeds: Mask, into: Mask) -> Mask:
    """The seeds, with the stretches of `into` that touch them."""
    grown = seeds.copy()
    for first, last in _stretches(seeds | into):
        grown[first:last] = seeds[first:last].any()
    return grown


def _without_islands(is_bad: Mask) -> Mask:
    """One quiet bin within a disturbance is chance."""
    filled = is_bad.copy()
    filled[1:-1] |= is_bad[:-2] & is_bad[2:]
    return filled


def _stretches(mask: Mask) -> list[list[int]]:
    """The start and the end of each run of true values."""
    return list(np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).tolist())
