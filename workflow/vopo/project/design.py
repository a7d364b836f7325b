"""One analysis's samples and what is known of each."""

from collections.abc import Mapping, Sequence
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
    batch_columns: dict[str, list[str]] = field(default_factory=dict)
    """Each sample's level in every column of batches, whether it was named or found in the files."""
    covariates: dict[str, list[float | str | None]] = field(default_factory=dict)
    """A covariate is all numbers or all texts, with None where the sheet is blank."""
    orders: dict[str, list[float | None]] = field(default_factory=dict)
    """The days on which the samples, or their baselines, were acquired, if they go with the outcome."""
    unrelated: list[str] = field(default_factory=list)
    """What needs no allowing for: a constant column, or what the files say that does not go with the outcome."""
    baselines: list[str] = field(default_factory=list)
    """The sample whose features are subtracted from each sample's, where change from baseline is asked for."""
    left_out: dict[str, int] = field(default_factory=dict)
    """How many samples were left out, by reason."""
    too_small: dict[str, int] = field(default_factory=dict)
    """The cells of each sample, or baseline, that was left out for having too few."""
    telling_columns: list[str] = field(default_factory=list)
    """Other columns of the sheet, the batch aside, whose values each occur in one class only."""

    @property
    def outcome(self) -> str:
        """The name of the column that is predicted."""
        return self.outcomes.name

    @property
    def batch_name(self) -> str:
        return " and ".join(self.batch_columns)

    @property
    def batches(self) -> list[str]:
        """Each sample's levels in all columns of batches, as one text. Empty if there are none."""
        return [", ".join(levels) for levels in zip(*self.batch_columns.values(), strict=True)]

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
            batch_columns={name: taken(column) for name, column in self.batch_columns.items()},
            orders={name: taken(column) for name, column in self.orders.items()},
            covariates={name: taken(column) for name, column in self.covariates.items()},
            baselines=taken(self.baselines),
            left_out={},
        )

    def without_constants(self) -> Self:
        """A batch or a covariate that is the same for all these samples can explain nothing. A blank one is a slip."""
        columns: dict[str, Sequence[object]] = {**self.batch_columns, **self.covariates}
        constant = [name for name, entries in columns.items() if len(set(entries)) == 1 and None not in entries]
        return replace(
            self,
            batch_columns={name: column for name, column in self.batch_columns.items() if name not in constant},
            covariates={name: column for name, column in self.covariates.items() if name not in constant},
            unrelated=[*self.unrelated, *constant],
        )

    def describe_unrecorded(self) -> list[str]:
        """A sentence for each covariate that a whole class lacks, which looks like confounding and may not be."""
        labels = self.outcomes.labels
        sentences = []
        for name, column in self.covariates.items():
            recorded = {label for label, entry in zip(labels, column, strict=True) if entry is not None}
            if lacking := [label for label in self.outcomes.class_sizes() if label not in recorded]:
                sentences.append(
                    f"{name} is blank wherever {self.outcome} is {' or '.join(lacking)}, so no sample can be compared "
                    "with those at the same value. Fill it in, or remove it from `covariates`."
                )
        return sentences

    def describe_telling_columns(self) -> str:
        return (
            f"Each value of {' and of '.join(self.telling_columns)} occurs in only one class of {self.outcome}. "
            "If that reflects how the samples were handled, the result is confounded: name it as the analysis's batch."
        )


def describe_too_small(cells: Mapping[str, int]) -> str:
    named = ", ".join(f"{sample} ({count:,} {'cell' if count == 1 else 'cells'})" for sample, count in cells.items())
    return f"Left out for having fewer cells than cells.minimum: {named}."
