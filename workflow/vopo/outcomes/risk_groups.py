"""How survival is shown: Kaplan-Meier curves of the risk groups, and each sample's risk against its time."""

import warnings

import numpy as np
import pandas as pd
from scipy.stats import CensoredData, ecdf

from vopo.arrays import Mask, Matrix, Vector
from vopo.labels import shorten
from vopo.outcomes.charts import (
    ZERO_TO_ONE,
    Axis,
    Band,
    Chart,
    Counts,
    CountTable,
    Dots,
    Guide,
    Levels,
    Line,
    Mark,
    Notches,
    Plot,
)
from vopo.outcomes.portrayals import Portrayal, with_interval
from vopo.outcomes.scores import Estimate
from vopo.outcomes.survival import Survival

_MOST_TICKS = 6


class SurvivalPortrayal(Portrayal):
    outcomes: Survival

    def colouring(self) -> Levels:
        return fates(self.outcomes)

    def charts(self, table: pd.DataFrame, predicted: Matrix, score: Estimate, *, seed: int) -> list[Chart]:
        return [self._curves_chart(predicted, score), self._risk_chart(table)]

    def explain_score(self) -> str:
        _, events = self.outcomes.by_subject()
        return (
            f"Of the {len(events):,} subjects, {events.sum():,} had the event ({self.outcomes.event}). The concordance "
            "is how often, of two, the one who had it first was given the higher risk: 0.5 is chance and 1 is perfect."
        )

    def describe_score(self) -> str:
        return (
            f"Harrell's concordance with the censored time to the event ({self.outcomes.event}), having been learnt "
            "from each training half's Nelson-Aalen martingale residuals"
        )

    def explain_table(self) -> str:
        return "A time with + is censored. The higher the risk, the sooner the event is expected; 0 is the mean."

    def _curves_chart(self, predicted: Matrix, score: Estimate) -> Chart:
        times, events = self.outcomes.by_subject()
        is_high = self.outcomes.is_high_risk(predicted)
        groups = {"Low risk": ~is_high, "High risk": is_high}
        ticks = _round_times(times.max())
        marks: list[Mark] = []
        counts = []
        tables = []
        for colour, (group, members) in enumerate(groups.items()):
            if members.any():
                curve = kaplan_meier(times[members], events[members])
                marks += _curve_marks(curve, colour, group)
                counts.append(Counts(group, [int(np.sum(times[members] >= tick)) for tick in ticks], colour))
                tables.append(curve.assign(group=group)[["group", *curve.columns]])
        plot = Plot(
            x=Axis(shorten(self.outcomes.name), (-0.05 * times.max(), 1.03 * times.max())),
            y=Axis("Share without the event", ZERO_TO_ONE),
            marks=marks,
            title=f"Concordance {with_interval(score)}",
            tally=CountTable("Number at risk", ticks.tolist(), counts),
        )
        caption = (
            "Kaplan-Meier curves of the subjects above and below the median cross-validated risk, with 95% bands. A "
            "notch is a censored subject. A log-rank test is not valid for cross-validated groups: quote the p above."
        )
        return Chart("kaplan_meier", "Survival by predicted risk", caption, pd.concat(tables), [plot], list(groups))

    def _risk_chart(self, table: pd.DataFrame) -> Chart:
        times = self.outcomes.times
        risk, low, high = (table[column].to_numpy() for column in ("risk", "low", "high"))
        marks: list[Mark] = [
            Guide([0, times.max()], [0, 0]),
            Dots(times, risk, low, high, self.outcomes.events.astype(np.intp)),
            Line(np.empty(0), np.empty(0), colour=1, label="Event"),
            Line(np.empty(0), np.empty(0), colour=0, label="Censored"),
        ]
        plot = Plot(Axis(shorten(self.outcomes.name)), Axis("Predicted risk"), marks)
        caption = (
            "A dot is a sample's median risk, and its line spans the middle 90% of the splits. A good model puts early "
            "events above the dashed line, and long times below it."
        )
        return Chart("predictions", "Each sample's risk", caption, table, [plot], ["Censored", "Event"], wide=True)


def fates(outcomes: Survival) -> Levels:
    """Who had the event by one time and who was followed beyond it, at the time that sets the most against the most."""
    times, events = outcomes.by_subject()
    event_times = np.sort(times[events])
    had_it = np.searchsorted(event_times, event_times, "right")
    beyond = len(times) - np.searchsorted(np.sort(times), event_times, "right")
    landmark = event_times[np.argmax(had_it * beyond)]
    codes = np.select([outcomes.times > landmark, outcomes.events], [0, 1], 2)
    names = [f"none by {landmark:.5g}", f"event by {landmark:.5g}", "censored earlier"]
    return Levels(outcomes.name, names[: max(codes.max(), 1) + 1], codes)


def kaplan_meier(times: Vector, events: Mask) -> pd.DataFrame:
    """A row per distinct time, with Greenwood's 95% interval on the log-log scale. At 0 and 1 there is none."""
    survival = ecdf(CensoredData.right_censored(times, ~events)).sf
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        interval = survival.confidence_interval(method="log-log")
    distinct, steps = np.unique(times, return_inverse=True)
    return pd.DataFrame(
        {
            "time": distinct,
            "at_risk": np.bincount(steps)[::-1].cumsum()[::-1],
            "events": np.bincount(steps, events).astype(int),
            "censored": np.bincount(steps, ~events).astype(int),
            "survival": survival.evaluate(distinct),
            "low": interval.low.probabilities,
            "high": interval.high.probabilities,
        }
    )


def _curve_marks(curve: pd.DataFrame, colour: int, label: str) -> list[Mark]:
    def stairs(column: str) -> Vector:
        return np.concatenate([[1], curve[column].fillna(curve["survival"])]).repeat(2)[:-1]

    corners = np.concatenate([[0], curve["time"].repeat(2)])
    censored = curve[curve["censored"] > 0]
    return [
        Band(corners, stairs("low"), stairs("high"), colour),
        Line(corners, stairs("survival"), colour, label),
        Notches(censored["time"].to_numpy(), censored["survival"].to_numpy(), colour),
    ]


def _round_times(longest: float) -> Vector:
    """From 0, in steps of 1, 2 or 5 times a power of ten."""
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(longest / _MOST_TICKS))
    step = steps[longest / steps < _MOST_TICKS][0]
    return step * np.arange(longest // step + 1)
