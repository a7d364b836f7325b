"""A model of one analysis, trained on all its samples, that predicts samples it has never seen."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from vopo.arrays import Indices, Matrix, Vector, random_stream
from vopo.explanation.contributions import contribute
from vopo.explanation.drivers import Drivers
from vopo.explanation.reasons import FEW, Reasons, explained_outputs, give_reasons
from vopo.learners.chain import Chain
from vopo.learners.joined import JoinedChain
from vopo.model.calibration import Calibration
from vopo.model.fingerprints import fingerprints_of
from vopo.model.protocol import SheetColumns
from vopo.model.sources import CellSource, Measured, Rows, Source
from vopo.outcomes.base import Outcomes
from vopo.outcomes.predictions import Predictions

_REASONS_IN_A_ROW = 3


@dataclass(frozen=True)
class Question:
    outcomes: Outcomes
    """Of no sample: just the outcome's type, name and any classes."""
    prior: Vector
    """The training samples' mean target. For classes, their shares set the threshold for calling each."""
    from_baseline: bool


@dataclass(frozen=True)
class Model:
    """Each source makes its variables of a sample, and the chain predicts from them all."""

    sources: dict[str, Source]
    chain: Chain | JoinedChain
    question: Question
    calibration: Calibration | None = None
    """Only classes have one. A model of format 1 lacks it, and all the fields below."""
    drivers: Drivers | None = None
    spread: Matrix | None = None
    """Of the drivers among the training samples."""
    sheet: SheetColumns | None = None
    fingerprints: Indices = field(default_factory=lambda: np.arange(0))
    """Of the training samples, in each source."""

    @property
    def needs_sheet(self) -> bool:
        """Whether cells are joined with others, or with tables."""
        is_joined = self.sheet is not None and bool(self.sheet.joining.tube or self.sheet.joining.join)
        return self.has_cells and (is_joined or len(self.sources) > 1)

    @property
    def sheet_columns(self) -> list[str]:
        """Those that a sheet of new samples must have."""
        assert self.sheet
        joining = self.sheet.joining
        pairing = [joining.subject, *joining.baseline] if joining.baseline else []
        names = ["file" if self.has_cells else "", *joining.specimen, joining.tube, *joining.join, *pairing]
        return [name for name in dict.fromkeys(names) if name not in ("", "sample")]

    @property
    def has_cells(self) -> bool:
        return any(isinstance(source, CellSource) for source in self.sources.values())

    def values(self, rows: Rows) -> Matrix:
        widths = {label: source.width for label, source in self.sources.items()}
        return _side_by_side(rows, widths, lambda measured: measured.values)

    def measures(self, rows: Rows) -> Matrix:
        widths = {label: source.measures for label, source in self.sources.items()}
        return _side_by_side(rows, widths, lambda measured: measured.measures)

    def predict(self, rows: Rows) -> Predictions:
        predicted = self.chain.predict(self.values(rows))
        if self.calibration:
            predicted = self.calibration.apply(predicted)
        return Predictions(predicted[None], self.question.prior[None])

    def explain(self, rows: Rows, known: dict[str, str] | None = None, most: int | None = FEW) -> Reasons:
        """`known` has any outcomes that are to be shown beside the reasons."""
        assert self.drivers and self.spread is not None
        values = self.values(rows)
        contributions = contribute(self.chain, values, self.drivers.groups, random_stream(0, "contributions"))
        outcomes = self.question.outcomes
        return give_reasons(
            list(rows),
            contributions.through(self.calibration.apply) if self.calibration else contributions,
            explained_outputs(outcomes, self.predict(rows)),
            measures=self.measures(rows),
            drivers=self.drivers,
            spread=self.spread,
            outcomes=outcomes,
            known=known or {},
            most=most,
        )

    def was_trained_on(self, row: Mapping[str, Measured]) -> bool:
        return bool(np.isin(fingerprints_of(each.values for each in row.values()), self.fingerprints).any())

    def unusual(self, row: Mapping[str, Measured]) -> str:
        """What lies outside the cohort's range."""
        is_joined = len(self.sources) > 1
        return ", ".join(
            f"{name} ({label})" if is_joined else name for label, each in row.items() for name in each.novelty.unusual
        )

    def tabulate(self, rows: Rows) -> pd.DataFrame:
        """Each row's prediction, whether it is like those that the model knows, and the main reasons for it."""
        table = pd.DataFrame(self.question.outcomes.prediction_columns(self.predict(rows)))
        if self.has_cells:
            table["cells"] = [sum(each.cells for each in row.values()) for row in rows.values()]
        unusual = list(map(self.unusual, rows.values()))
        table["distance"] = [
            max((each.novelty.distance for each in row.values()), default=np.nan) for row in rows.values()
        ]
        table["outside_cohort"] = ["yes" if names else "no" for names in unusual]
        table["unusual"] = unusual
        if len(self.sources) > 1:
            table["lacks"] = ["; ".join(label for label in self.sources if label not in row) for row in rows.values()]
        if self.drivers:
            table["why"] = [each.in_short(_REASONS_IN_A_ROW) for each in self.explain(rows).samples]
        return table


def _side_by_side(rows: Rows, widths: Mapping[str, int], take: Callable[[Measured], Vector]) -> Matrix:
    """With gaps for the sources that a row lacks."""
    gaps = {label: np.full(width, np.nan, np.float32) for label, width in widths.items()}
    parts = ([take(row[label]) if label in row else gaps[label] for label in gaps] for row in rows.values())
    return np.array(list(map(np.concatenate, parts)))
