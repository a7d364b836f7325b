"""What became of each sample's events, and which samples stand apart."""

import numpy as np
import pandas as pd

from vopo.report.records import CohortRecords


def sample_rows(cohort: CohortRecords, references: list[str]) -> pd.DataFrame:
    """The most remote first."""
    counts = cohort.counts
    quality = cohort.quality
    losses = {
        "cleaned out (%)": 100 * counts.share_removed,
        "gated out": counts.gated_out,
        "not finite": counts.non_finite,
    }
    counted = {"cells": counts.cells} | {reason: lost for reason, lost in losses.items() if lost.any()}
    compared = {
        "remoteness": quality.remoteness,
        "outlier": np.where(quality.outliers, "yes", "no"),
        "most unusual marker": [cohort.populations.markers[column] for column in quality.odd_markers],
        "its shift": quality.odd_shifts,
    }
    table = pd.DataFrame(counted, counts.samples).join(pd.DataFrame(compared, cohort.populations.samples))
    table.loc[references, "outlier"] = "reference"
    table = table.fillna({"outlier": "held out"}).sort_values("remoteness", ascending=False, kind="stable")
    return table.reset_index(names="sample")
