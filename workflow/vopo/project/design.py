"""One analysis's samples and what is known of each."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

import numpy as np

from vopo.outcomes.base import Outcomes

Entry = TypeVar("Entry")


@dataclass(frozen=True)
class Design:
    """What is known of each sample is in order of sample name."""

    samples: list[str]
    subjects: list[str]
    outcomes: Outcomes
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
    def outcome(self) -> str:
        """The name of the column that is predicted."""
        return self.outcomes.name

    @property
    def used_samples(self) -> list[str]:
        """Those that are predicted, and their baselines."""
        return sorted({*self.samples, *self.baselines})

    def take(self, rows: Sequence[int]) -> Self:
        """The design of these samples alone."""

        def taken(entries: list[Entry]) -> list[Entry]:
            return [entries[row] for row in rows] if entries else []

        return replace(
            self,
            samples=taken(self.samples),
            subjects=taken(self.subjects),
            outcomes=self.outcomes.take(np.array(rows, dtype=np.intp)),
            batches=taken(self.batches),
            covariates={name: taken(column) for name, column in self.covariates.items()},
            baselines=taken(self.baselines),
            left_out={},
        )

    def describe_telling_columns(self) -> str:
        return (
            f"Each value of {' and of '.join(self.telling_columns)} occurs in only one class of {self.outcome}. "
            "If that reflects how the samples were handled, the result is confounded: name it as the analysis's batch."
        )
