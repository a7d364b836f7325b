"""An analysis's findings as tables."""

import pandas as pd

from vopo.evaluation.findings import Overview, Significance, SourceScores
from vopo.outcomes.predictions import Predictions
from vopo.outcomes.scores import Estimate, Metric
from vopo.project.design import Design


def prediction_table(design: Design, predictions: Predictions) -> pd.DataFrame:
    """Each sample's cross-validated prediction, with the range that holds the middle 90% of its splits."""
    known = {"sample": design.samples, "subject": design.subjects, "outcome": design.outcomes.labels}
    return pd.DataFrame(known | design.outcomes.validation_columns(predictions))


def permutation_table(significance: Significance) -> pd.DataFrame:
    """The quick score of the true outcomes, as permutation 0, and of each permutation that counted."""
    tests = {"all": significance.test}
    if significance.unadjusted:
        deciding = "within_batches" if significance.is_within_strata else "adjusted"
        tests = {"all": significance.unadjusted, deciding: significance.test}
    return pd.DataFrame(
        {"scheme": scheme, "permutation": number, "score": score}
        for scheme, test in tests.items()
        for number, score in enumerate([test.observed, *test.permuted])
    )


def source_table(scores: SourceScores, metric: Metric) -> pd.DataFrame:
    def columns(name: str, estimate: Estimate | None) -> dict[str, float]:
        return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high} if estimate else {}

    key = f"adjusted_{metric.key}" if scores.is_adjusted else metric.key
    return pd.DataFrame(
        {"source": source.name, "samples": source.samples, "variables": source.variables, "weight": source.weight}
        | columns(key, source.alone)
        | {f"{key}_joined": scores.joined.value, f"{key}_without": source.without.value}
        | columns("loss", source.loss)
        for source in scores.sources
    )


def overview_table(overview: Overview) -> pd.DataFrame:
    return pd.DataFrame(vars(row) | {"cautions": " ".join(row.cautions)} for row in overview.analyses)
