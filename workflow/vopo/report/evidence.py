"""The verdicts, and the evidence for each."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from vopo.evaluation.scores import CHANCE
from vopo.evaluation.summary import prediction_table
from vopo.evaluation.validation import Validation
from vopo.evaluation.verdict import LEVEL
from vopo.figures.evidence import METRIC_NAMES, Summary, compared_scores, metric_of
from vopo.files import load
from vopo.project.design import Design


def evidence_section(
    design: Design, summary: Summary, adjusted_p_value: float | None, files: Mapping[str, Path]
) -> dict[str, Any]:
    metric, verdict = metric_of(summary), summary["verdict"] or "not tested"
    predictions = prediction_table(design, load(files["validation.npz"], Validation))
    if not design.classes:
        predictions["outcome"] = design.values
    headings = {"low": "5% of splits", "high": "95% of splits"}
    return {
        "verdict": verdict,
        "metric": metric,
        "metric_name": METRIC_NAMES[metric],
        "adjusted_p_value": adjusted_p_value,
        "cells_add": _cells_add_to_covariates(summary),
        "cautions": list(cautions(design, summary, adjusted_p_value)) if verdict == "signal" else [],
        "predictions": predictions.rename(
            columns=lambda name: headings.get(name, name.replace("probability_", "probability of "))
        ),
    }


def cautions(design: Design, summary: Summary, adjusted_p_value: float | None) -> Iterator[str]:
    """What a reader must hear in the same breath as `signal`."""
    if adjusted_p_value and adjusted_p_value > LEVEL:
        yield (
            f"Adjusted for the number of analyses, p = {adjusted_p_value:.2g}, which is above {LEVEL}. "
            "Unless this question was chosen beforehand as the main one, treat it as a lead."
        )
    beats_chance = {key: _beats_chance(scored) for key, (_, scored) in compared_scores(design, summary).items()}
    if beats_chance.get("cell_count"):
        yield f"The number of cells alone also predicts {design.outcome}. Check that the samples were handled alike."
    if beats_chance.get("batch"):
        yield f"The batch alone also predicts {design.outcome}. The p-value allows for that, but the score does not."
    if beats_chance.get("covariates") and not _cells_add_to_covariates(summary):
        yield f"The covariates alone also predict {design.outcome}, and the cells are not shown to add to them."
    if beats_chance.get("holdout") is False:
        yield "The holdout samples do not confirm it: their interval does not rise above chance."


def _beats_chance(scored: Summary) -> bool:
    metric = metric_of(scored)
    return scored[f"{metric}_ci"][0] > CHANCE[metric]


def _cells_add_to_covariates(summary: Summary) -> bool:
    both = summary["baselines"].get("cells_and_covariates")
    return bool(both) and both["gain_ci"][0] > 0 and _beats_chance(both)


def overview_table(rows: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(rows).astype({"p_value": float, "adjusted_p_value": float})
    table["metric"], table["verdict"] = table["metric"].map(METRIC_NAMES), table["verdict"].fillna("not tested")
    headings = {"low": "95% low", "high": "95% high", "p_value": "p", "adjusted_p_value": "adjusted p"}
    return table[["analysis", "verdict", "metric", "score", *headings, "samples", "subjects"]].rename(columns=headings)
