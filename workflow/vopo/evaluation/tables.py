"""An analysis's findings as tables."""

import pandas as pd

from vopo.evaluation.findings import Overview, Significance
from vopo.outcomes.predictions import Predictions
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


def overview_table(overview: Overview) -> pd.DataFrame:
    return pd.DataFrame(vars(row) | {"cautions": " ".join(row.cautions)} for row in overview.analyses)
