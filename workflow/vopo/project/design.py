"""One analysis's samples and what is known of each."""

from dataclasses import dataclass, field

import numpy as np

from vopo.outcomes.base import Outcomes
from vopo.outcomes.classes import Classes
from vopo.outcomes.levels import number_levels
from vopo.outcomes.quantity import Quantity


@dataclass(frozen=True)
class Design:
    """Every list has one entry per sample, in order of sample name. It survives a trip through JSON."""

    outcome: str
    samples: list[str]
    subjects: list[str]
    classes: list[str]
    """Empty for a continuous outcome. Of two classes, the second is the positive one."""
    values: list[float]
    """Each sample's position in `classes`, or its quantity."""
    batch_name: str = ""
    batches: list[str] = field(default_factory=list)
    covariates: dict[str, list[float | str | None]] = field(default_factory=dict)
    """A covariate is all numbers or all texts, with None where the sheet is blank."""
    baselines: list[str] = field(default_factory=list)
    """The sample whose features are subtracted from each sample's, where change from baseline is asked for."""
    left_out: dict[str, int] = field(default_factory=dict)
    """How many samples were left out, by reason."""
    telling_columns: list[str] = field(default_factory=list)
    """Other columns of the sheet, the batch aside, whose values each occur in one class only."""

    @property
    def outcomes(self) -> Outcomes:
        subjects = number_levels(self.subjects)
        if self.classes:
            return Classes(self.outcome, np.array(self.values, dtype=np.intp), subjects, self.classes)
        return Quantity(self.outcome, np.array(self.values, dtype=np.float64), subjects)

    @property
    def labels(self) -> list[str]:
        return self.outcomes.labels

    def describe_telling_columns(self) -> str:
        return (
            f"Each value of {' and of '.join(self.telling_columns)} occurs in only one class of {self.outcome}. "
            "If that reflects how the samples were handled, the result is confounded: name it as the analysis's batch."
        )
