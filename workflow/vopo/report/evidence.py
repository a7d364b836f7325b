"""The verdicts and the predictions, as tables."""

from collections.abc import Sequence

import pandas as pd

from vopo.report.records import AnalysisRecords

_HEADINGS = {"low": "5% of splits", "high": "95% of splits"}


def prediction_rows(analysis: AnalysisRecords) -> pd.DataFrame:
    table = analysis.evidence.predictions.assign(outcome=analysis.portrayal.sortable_labels())
    return table.rename(columns=lambda name: _HEADINGS.get(name, name.replace("probability_", "probability of ")))


def overview_rows(analyses: Sequence[AnalysisRecords]) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "analysis": analysis.name,
            "verdict": analysis.verdict,
            "metric": analysis.summary.leading_title,
            "score": analysis.summary.leading_score.value,
            "95% low": analysis.summary.leading_score.low,
            "95% high": analysis.summary.leading_score.high,
            "p": analysis.row.p_value,
            "Holm-adjusted p": analysis.row.adjusted_p_value,
            "samples": analysis.row.samples,
            "subjects": analysis.row.subjects,
        }
        for analysis in analyses
    )
    return table.astype({"p": float, "Holm-adjusted p": float})
