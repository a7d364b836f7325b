"""An outcome that is a number, scored by Pearson's correlation."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from vopo.arrays import Matrix
from vopo.outcomes.base import Outcomes, Shortage
from vopo.outcomes.linear import normal_scores, partial_correlation
from vopo.outcomes.scores import Z95, Metric, effective_subjects

if TYPE_CHECKING:
    from vopo.outcomes.contrasts import Contrast
    from vopo.outcomes.portrayals import Portrayal

FEWEST_SUBJECTS = 6


@dataclass(frozen=True, eq=False)
class Quantity(Outcomes):
    """Each value is the number itself, and so is the one output."""

    metric = Metric("correlation", "correlation", chance=0.0, lowest=-1.0)

    @property
    def labels(self) -> list[str]:
        return [f"{value:.10g}" for value in self.values]

    def targets(self) -> Matrix:
        return self.values[:, None]

    def score(self, predicted: Matrix) -> float:
        if np.ptp(self.values) == 0 or np.ptp(predicted) == 0:
            return 0.0
        return float(np.corrcoef(self.values, predicted[:, 0])[0, 1])

    def score_beyond(self, predicted: Matrix, basis: Matrix) -> float:
        return partial_correlation(self.targets() / self.values.std(), predicted / self.values.std(), basis)

    def ranked(self) -> Self:
        return replace(self, values=normal_scores(self.targets())[:, 0])

    def interval(self, score: float, inflation: float) -> tuple[float, float]:
        """By Fisher's z."""
        centre = np.arctanh(np.clip(score, -0.9999, 0.9999))
        margin = Z95 * np.sqrt(inflation / max(effective_subjects(self.subjects) - 3, 0.5))
        return float(np.tanh(centre - margin)), float(np.tanh(centre + margin))

    def describe(self) -> str:
        low, middle, high = (f"{value:,.10g}" for value in np.quantile(self.values, [0, 0.5, 1]))
        return f"Outcome {self.name}, a quantity: {low} to {high} (median {middle})"

    def shortage(self) -> Shortage | None:
        subjects = len(np.unique(self.subjects))
        if subjects >= FEWEST_SUBJECTS:
            return None
        reason = f"{subjects} have a value of {self.name}, and a quantity needs at least {FEWEST_SUBJECTS}."
        return Shortage(reason, rows=np.empty(0, np.intp))

    def contrast(self) -> "Contrast":
        from vopo.outcomes.contrasts import QuantityContrast

        return QuantityContrast(self)

    def portrayal(self) -> "Portrayal":
        from vopo.outcomes.portrayals import QuantityPortrayal

        return QuantityPortrayal(self)
