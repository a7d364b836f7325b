"""The reasons for a prediction, as the places of their marks. The report and `vopo predict` draw them alike."""

from dataclasses import dataclass

import numpy as np

from vopo.explanation.reasons import Explained, Reason

WIDTH = 200
_INSET = 6


@dataclass(frozen=True)
class Strip:
    """A sample among the cohort, in units of which the strip has WIDTH."""

    sample: float
    boxes: dict[int, list[float]]
    """The quantiles of each class that has any."""


def strip_of(reason: Reason) -> Strip:
    spread = np.array(reason.spread)
    ends = np.append(spread, reason.value)
    low, high = np.nanmin(ends), np.nanmax(ends)
    places = np.interp(ends, [low, high], [_INSET, WIDTH - _INSET]).round(1)
    boxes = places[:-1].reshape(spread.shape)
    return Strip(places[-1], {label: box.tolist() for label, box in enumerate(boxes) if not np.isnan(box).any()})


def largest_step(explained: Explained) -> float:
    return max(abs(step) for step in [explained.rest, *(reason.contribution for reason in explained.reasons)]) or 1.0


def decimals_for(*samples: Explained) -> int:
    """Enough for two figures of the largest step, and for a probability."""
    wanted = 1 - int(np.floor(np.log10(max(map(largest_step, samples)))))
    least, most = (2, 4) if all(0 <= each.start <= 1 for each in samples) else (0, 6)
    return min(max(wanted, least), most)
