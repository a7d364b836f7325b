"""Cox's proportional hazards model, with Efron's handling of ties.

An analysis fits about a thousand small ones, for which a library's overhead would be most of its time.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector

# Too weak to move an estimate that exists. A batch without events has none, and this keeps its slope finite.
_RIDGE = 1e-6
_MOST_STEPS = 60
_SETTLED = 1e-7


@dataclass(frozen=True)
class CoxFit:
    slopes: Vector
    """Each column's log hazard ratio."""
    errors: Vector
    residuals: Vector
    """Each subject's event, less the number that the model expects of it."""


@dataclass(frozen=True)
class _Likelihood:
    log: float
    residuals: Vector
    information: Matrix


@dataclass(frozen=True)
class RiskSets:
    """Who could still have the event at each time. It is the same for every model of one outcome."""

    steps: Indices
    """The rank of each subject's time among the distinct times."""
    events: Mask
    event_steps: Indices
    """In order, with an entry per event."""
    gone: Vector
    """For each of those, the share of the events tied with it that is taken to have come before."""

    @classmethod
    def of(cls, times: Vector, events: Mask) -> Self:
        steps = np.unique(times, return_inverse=True)[1]
        event_steps = np.sort(steps[events])
        earlier_ties = np.arange(len(event_steps)) - np.searchsorted(event_steps, event_steps)
        return cls(steps, events, event_steps, earlier_ties / np.bincount(event_steps)[event_steps])

    def fit(self, columns: Matrix) -> CoxFit:
        """By Newton's method, from subjects x standardised columns. There may be none."""
        slopes = np.zeros(columns.shape[1])
        here = self._likelihood(columns, slopes)
        stride = 1.0
        for _ in range(_MOST_STEPS):
            step = stride * np.linalg.solve(here.information, columns.T @ here.residuals - _RIDGE * slopes)
            if np.abs(step).max(initial=0) < _SETTLED:
                break
            there = self._likelihood(columns, slopes + step)
            if np.isfinite(there.information).all() and there.log >= here.log:
                slopes = slopes + step
                here = there
                stride = 1.0
            else:
                stride /= 2
        return CoxFit(slopes, np.sqrt(np.abs(np.diag(np.linalg.inv(here.information)))), here.residuals)

    @np.errstate(all="ignore")  # a step too far overflows, and is then halved
    def _likelihood(self, columns: Matrix, slopes: Vector) -> _Likelihood:
        log_hazards = columns @ slopes
        log_hazards -= log_hazards.max()
        hazards = np.exp(log_hazards)
        sums = self._sum_at_risk(hazards[:, None] * np.column_stack([np.ones(len(hazards)), columns]))
        totals = sums[:, 0]
        means = sums[:, 1:] / totals[:, None]

        count = self.steps.max() + 1
        met = np.bincount(self.event_steps, 1 / totals, count).cumsum()[self.steps]
        spared_by_ties = np.bincount(self.event_steps, self.gone / totals, count)[self.steps]
        expected = hazards * (met - self.events * spared_by_ties)
        return _Likelihood(
            log=log_hazards[self.events].sum() - np.log(totals).sum() - _RIDGE * slopes @ slopes / 2,
            residuals=self.events - expected,
            information=(columns.T * expected) @ columns - means.T @ means + _RIDGE * np.eye(len(slopes)),
        )

    def _sum_at_risk(self, values: Matrix) -> Matrix:
        """From subjects x columns to events x columns."""
        leaving = np.zeros((self.steps.max() + 1, values.shape[1]))
        tied = np.zeros_like(leaving)
        np.add.at(leaving, self.steps, values)
        np.add.at(tied, self.steps[self.events], values[self.events])
        return leaving[::-1].cumsum(axis=0)[::-1][self.event_steps] - self.gone[:, None] * tied[self.event_steps]
