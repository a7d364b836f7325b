"""A time to an event that some subjects were not seen to have, scored by Harrell's concordance."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.outcomes.base import Outcomes, Shortage, TableColumns, middle_of_splits
from vopo.outcomes.predictions import Predictions
from vopo.outcomes.scores import TRUTHS, Metric, auc_variance, effective_subjects, plausible_truths

if TYPE_CHECKING:
    from vopo.outcomes.contrasts import Contrast
    from vopo.outcomes.portrayals import Portrayal

FEWEST_SUBJECTS = 6
FEWEST_EVENTS = 4
_EVENTS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Survival(Outcomes):
    """Each row is a time, and 1 if the event came then or 0 if follow-up ended. A subject's rows are all the same.

    The one output is a risk: the higher, the sooner the event is expected.
    """

    event: str
    """What counts as the event, such as "status is dead"."""
    censoring: str = ""
    """The other values of that column, so that the user can see a slip among them."""

    metric = Metric("concordance", "concordance", chance=0.5, lowest=0.0)

    @property
    def times(self) -> Vector:
        return self.values[:, 0]

    @property
    def events(self) -> Mask:
        return self.values[:, 1] == 1

    @property
    def labels(self) -> list[str]:
        """A censored time ends in +, as is usual."""
        return [f"{time:.10g}{'' if seen else '+'}" for time, seen in self.values]

    def targets(self) -> Matrix:
        """Martingale residuals: the event, less the Nelson-Aalen hazard that these subjects had met by that time.

        Their mean is 0 however long a subject could be followed, so predicting the follow-up gains nothing.
        """
        weights = 1 / np.bincount(self.subjects)[self.subjects]
        steps = np.unique(self.times, return_inverse=True)[1]
        at_risk = np.bincount(steps, weights)[::-1].cumsum()[::-1]
        hazard = np.cumsum(np.bincount(steps, weights * self.events) / at_risk)
        return (self.events - hazard[steps])[:, None]

    def score(self, predicted: Matrix) -> float:
        """Of the pairs in which one is known to have had the event first, the share where it has the higher risk."""
        turns = self._turns()
        risk = predicted[:, 0]
        events = np.flatnonzero(self.events)
        pairs = 0
        halves = 0
        for start in range(0, len(events), _EVENTS_AT_ONCE):
            first = events[start : start + _EVENTS_AT_ONCE, None]
            outlived = turns > turns[first]
            pairs += int(np.count_nonzero(outlived))
            halves += int(np.count_nonzero(outlived & (risk < risk[first])))
            halves += int(np.count_nonzero(outlived & (risk <= risk[first])))
        return float(halves / (2 * pairs)) if pairs else self.metric.chance

    def interval(self, score: float, inflation: float) -> tuple[float, float]:
        """As the AUC's, with its variance scaled so that at chance it is the concordance's."""
        if not self.can_be_scored():
            return 0.0, 1.0
        half = effective_subjects(self.subjects) / 2
        variance = self.variance_at_chance() * auc_variance(TRUTHS, half, half) / auc_variance(0.5, half, half)
        return plausible_truths(score, inflation * variance)

    def variance_at_chance(self) -> float:
        """Of the concordance of random risks, where a subject's samples share one. It is Kendall's, with censoring."""
        turns = self._turns()

        def later(weights: Vector) -> Vector:
            return self.events * (weights.sum() - np.bincount(turns, weights).cumsum()[turns])

        outlived_by = later(np.ones(len(self)))
        events_in_turn = np.bincount(turns, self.events)
        outlives = (events_in_turn.cumsum() - events_in_turn)[turns]
        leads = np.bincount(self.subjects, outlived_by - outlives)
        sizes = np.bincount(self.subjects)[self.subjects]
        return float((leads @ leads + sizes @ later(sizes)) / (12 * outlived_by.sum() ** 2))

    def can_be_scored(self) -> bool:
        turns = self._turns()
        return bool((turns[self.events] < turns.max(initial=0)).any())

    def validation_columns(self, predictions: Predictions) -> TableColumns:
        groups = np.where(self.is_high_risk(predictions.pooled()), "high", "low")
        return middle_of_splits("risk", predictions.values[..., 0]) | {"risk_group": groups[self.subjects]}

    def prediction_columns(self, predictions: Predictions) -> TableColumns:
        return {"risk": predictions.pooled()[:, 0]}

    def explain_prediction(self) -> str:
        return f"The higher the risk, the sooner the event ({self.event}) is expected; 0 is the training cohort's mean."

    def describe(self) -> str:
        times, events = self.by_subject()
        censoring = f" ({self.censoring})" if self.censoring else ""
        return (
            f"Outcome {self.name}, a time to an event ({self.event}): {events.sum():,} subjects had it and "
            f"{(~events).sum():,} were censored{censoring}, at {times.min():,.10g} to {times.max():,.10g}"
        )

    def shortage(self) -> Shortage | None:
        _, events = self.by_subject()
        if len(events) >= FEWEST_SUBJECTS and events.sum() >= FEWEST_EVENTS and self.can_be_scored():
            return None
        reason = (
            f"{len(events)} have a value of {self.name}, and {events.sum()} of them the event ({self.event}). Survival "
            f"needs at least {FEWEST_SUBJECTS} subjects and {FEWEST_EVENTS} events, and times that differ."
        )
        return Shortage(reason, rows=np.empty(0, np.intp))

    def contrast(self) -> "Contrast":
        from vopo.outcomes.hazards import SurvivalContrast

        return SurvivalContrast(self)

    def portrayal(self) -> "Portrayal":
        from vopo.outcomes.risk_groups import SurvivalPortrayal

        return SurvivalPortrayal(self)

    def by_subject(self) -> tuple[Vector, Mask]:
        """Each subject's time and event."""
        first = self.first_samples()
        return self.times[first], self.events[first]

    def subject_means(self, values: Matrix) -> Matrix:
        """From samples x columns."""
        sums = np.zeros((self.subjects.max() + 1, values.shape[1]))
        np.add.at(sums, self.subjects, values)
        return sums / np.bincount(self.subjects)[:, None]

    def is_high_risk(self, predicted: Matrix) -> Mask:
        """For each subject, whether its mean risk is above the median subject's."""
        risk = self.subject_means(predicted)[:, 0]
        return risk > np.median(risk)

    def _turns(self) -> Indices:
        """The order in which samples leave the study. One censored at the time of an event outlived it."""
        return 2 * np.unique(self.times, return_inverse=True)[1] + ~self.events
