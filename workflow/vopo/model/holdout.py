"""Samples that were kept out of everything, scored through the model."""

from collections.abc import Mapping

import pandas as pd

from vopo.clustering.centers import SampleCenters
from vopo.evaluation.findings import Headcount, HoldoutSummary
from vopo.model.model import Model
from vopo.model.protocol import Holdout
from vopo.model.sources import CellSource, Measured, Rows
from vopo.project.design import Design


def measure_holdout(model: Model, holdout: Holdout, centers: Mapping[str, SampleCenters]) -> Rows:
    """In order of name. `centers` are by sample."""
    measured: dict[str, dict[str, Measured]] = {row: {} for row in sorted(holdout.design.samples + holdout.unlabelled)}
    for label, source in model.sources.items():
        if isinstance(source, CellSource):
            own = source.measure_rows(holdout.parts[label], centers)
        else:
            own = source.measure(holdout.tables[label])
        for row, each in own.items():
            measured[row][label] = each
    return measured


def outcome_labels(design: Design) -> dict[str, str]:
    return dict(zip(design.samples, design.outcomes.labels, strict=True))


def holdout_table(model: Model, rows: Rows, design: Design) -> pd.DataFrame:
    labels = outcome_labels(design)
    known = pd.DataFrame({"sample": list(rows), "outcome": [labels.get(row, "") for row in rows]})
    return known.join(model.tabulate(rows))


def summarise_holdout(model: Model, rows: Rows, design: Design) -> HoldoutSummary:
    """Of the samples whose outcome is known."""
    outcomes = design.outcomes
    outside_cohort = sum(bool(model.unusual(row)) for row in rows.values())
    if not outcomes.can_be_scored():
        sentence = f"{len(rows)} holdout samples were predicted. Scoring them needs more than one outcome."
        return HoldoutSummary(Headcount.of(design), None, None, outside_cohort, sentence)
    predictions = model.predict({row: rows[row] for row in design.samples})
    score = outcomes.estimate(predictions.pooled(), inflation=1)
    sentence = f"On {len(outcomes)} holdout samples: {outcomes.metric.describe(score)}."
    return HoldoutSummary(Headcount.of(design), score, outcomes.accuracy(predictions), outside_cohort, sentence)
