"""How each type of outcome is shown: its colours, the charts of its predictions, and the words around them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from vopo.arrays import Indices, Matrix
from vopo.labels import class_label, shorten
from vopo.outcomes.base import Outcomes
from vopo.outcomes.charts import (
    ZERO_TO_ONE,
    Axis,
    Band,
    Chart,
    Colouring,
    Dots,
    Guide,
    Levels,
    Line,
    Lineup,
    Mark,
    Plot,
    Scale,
)
from vopo.outcomes.classes import POSITIVE, Classes
from vopo.outcomes.curves import BAND_AT, RocCurve, roc_curve
from vopo.outcomes.scores import Estimate


@dataclass(frozen=True)
class Portrayal(ABC):
    outcomes: Outcomes

    @abstractmethod
    def colouring(self) -> Colouring:
        """How samples are told apart on the atlas, on maps and among a population's dots."""

    @abstractmethod
    def charts(self, table: pd.DataFrame, predicted: Matrix, score: Estimate, *, seed: int) -> list[Chart]:
        """`table` is predictions.tsv, and `predicted` the samples x outputs that gave the score."""

    @abstractmethod
    def explain_score(self) -> str:
        """A sentence for the reader who doesn't know the metric."""

    @abstractmethod
    def describe_score(self) -> str:
        """The metric's full name, for the methods."""

    def explain_table(self) -> str:
        """A sentence on the table of predictions, if its headings leave something open."""
        return ""

    def sortable_labels(self) -> Sequence[str | float]:
        return self.outcomes.labels


class QuantityPortrayal(Portrayal):
    def colouring(self) -> Scale:
        return Scale(self.outcomes.name, self.outcomes.values)

    def charts(self, table: pd.DataFrame, predicted: Matrix, score: Estimate, *, seed: int) -> list[Chart]:
        observed = self.outcomes.values
        span = [observed.min(), observed.max()]
        name = shorten(self.outcomes.name)
        plot = Plot(
            x=Axis(f"Observed {name}"),
            y=Axis(f"Predicted {name}"),
            marks=[Guide(span, span), _dots(observed, table, "prediction", np.zeros(len(table), np.intp))],
            title=f"Correlation {with_interval(score)}",
        )
        caption = (
            "A dot is a sample's median prediction, and its line spans the middle 90% of the splits. The dashed line "
            "is a perfect prediction; a model with little to go on stays near the mean."
        )
        return [Chart("predictions", "Predicted against observed", caption, table, [plot])]

    def explain_score(self) -> str:
        return "The correlation is between predicted and observed values, and 0 is chance."

    def describe_score(self) -> str:
        return "Pearson's correlation"

    def sortable_labels(self) -> Sequence[float]:
        return self.outcomes.values.tolist()


class ClassPortrayal(Portrayal):
    outcomes: Classes

    def colouring(self) -> Levels:
        return Levels(self.outcomes.name, self.outcomes.classes, self.outcomes.values)

    def charts(self, table: pd.DataFrame, predicted: Matrix, score: Estimate, *, seed: int) -> list[Chart]:
        return [self._roc_chart(predicted, score, seed), self._probability_chart(table)]

    def explain_score(self) -> str:
        of_several = "" if self.outcomes.is_binary else "; it is the mean of each class against the rest"
        return f"An AUC of 0.5 is chance and 1 is perfect{of_several}."

    def describe_score(self) -> str:
        if self.outcomes.is_binary:
            return "the area under the ROC curve (AUC)"
        return "the mean area under the ROC curve (AUC) of each class against the rest"

    def explain_table(self) -> str:
        positive = class_label(self.outcomes.name, self.outcomes.classes[POSITIVE])
        shown = positive if self.outcomes.is_binary else "the sample's own class"
        return f"The probability is that of {shown}."

    def _roc_chart(self, predicted: Matrix, score: Estimate, seed: int) -> Chart:
        """Each class against the rest; of two classes, the positive one alone."""
        outcomes = self.outcomes
        plots = []
        tables = []
        for label in [POSITIVE] if outcomes.is_binary else np.unique(outcomes.values).tolist():
            name = outcomes.classes[label]
            curve = roc_curve(outcomes.values == label, predicted[:, label], outcomes.subjects, seed=seed)
            if outcomes.is_binary:
                question = f"{class_label(outcomes.name, name)} against {outcomes.classes[0]}"
                title = f"{shorten(question, 44)}\nAUC {with_interval(score)}"
            else:
                title = f"{shorten(class_label(outcomes.name, name), 28)}\nAUC {curve.auc:.2f} against the rest"
            plots.append(_roc_plot(curve, title, label))
            tables.append(_roc_table(name, curve))
        caption = "The band is a 95% interval for the sensitivity at each specificity. The dashed line is chance."
        return Chart("roc", "ROC curve", caption, pd.concat(tables), plots, outcomes.classes)

    def _probability_chart(self, table: pd.DataFrame) -> Chart:
        """Samples by class, and within each in order of probability."""
        classes = self.outcomes.classes
        outcome = self.outcomes.name
        order = np.lexsort([table["probability"], self.outcomes.values])
        table = table.iloc[order]
        labels = self.outcomes.values[order]
        shown = "own class"
        guide = None
        caption = (
            "A dot is the median over the splits that tested the sample, and its line spans the middle 90% of them."
        )
        if self.outcomes.is_binary:
            positive = class_label(outcome, classes[POSITIVE])
            shown = shorten(positive, 30)
            guide = labels.mean()
            caption += f" The dashed line is the share of samples with {positive}, about where the call changes."
        lineup = Lineup(
            names=table["sample"].tolist(),
            dots=_dots(np.arange(len(table)), table, "probability", labels),
            y=Axis(f"Probability of {shown}", ZERO_TO_ONE),
            headings=[class_label(outcome, name) for name in classes],
            guide=guide,
        )
        return Chart("predictions", "Each sample's probability", caption, table, [lineup], classes, wide=True)


def with_interval(score: Estimate) -> str:
    return f"{score.value:.2f} ({score.low:.2f} to {score.high:.2f})"


def _dots(places: Matrix, table: pd.DataFrame, middle: str, colours: Indices) -> Dots:
    return Dots(places, table[middle].to_numpy(), table["low"].to_numpy(), table["high"].to_numpy(), colours)


def _roc_plot(curve: RocCurve, title: str, colour: int) -> Plot:
    marks: list[Mark] = [
        Guide([0, 1], [0, 1]),
        Band(BAND_AT, curve.low, curve.high, colour),
        Line(curve.false_positive, curve.true_positive, colour),
    ]
    return Plot(
        Axis("1 − specificity", ZERO_TO_ONE),
        Axis("Sensitivity", ZERO_TO_ONE),
        marks,
        title,
        same_scales=True,
        group=colour,
    )


def _roc_table(name: str, curve: RocCurve) -> pd.DataFrame:
    lines = {
        "curve": (curve.false_positive, curve.true_positive),
        "low": (BAND_AT, curve.low),
        "high": (BAND_AT, curve.high),
    }
    return pd.concat(
        pd.DataFrame({"class": name, "line": line, "false_positive_rate": x, "true_positive_rate": y})
        for line, (x, y) in lines.items()
    )
